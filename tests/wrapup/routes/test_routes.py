"""Where each kind of lesson goes, and the size gate."""

import datetime
import json
import re

import pytest
import yaml

from uptake.core.errors import UptakeError

SLUG = "use-pnpm-not-npm"


def lines(count, word="line"):
    return "".join(f"{word} {n}\n" for n in range(count))


@pytest.mark.parametrize(
    ("route", "setting", "default", "value", "moved"),
    [
        ("code", "code", f"docs/solutions/runtime-errors/{SLUG}.md", "kb", f"kb/runtime-errors/{SLUG}.md"),
        ("behaviour", "behaviour", "CLAUDE.md", "RULES.md", "RULES.md"),
        ("personal", "personal", "~/.claude/CLAUDE.md", "~/mine.md", "~/mine.md"),
        ("procedure", "procedure", "CLAUDE.md", "ops", f"ops/{SLUG}.md"),
        ("skill", "skill", f"~/.claude/skills/{SLUG}/SKILL.md", "skills", f"skills/{SLUG}/SKILL.md"),
        ("fact", "fact", "~/.claude/projects/NAME/memory/MEMORY.md", "FACTS.md", "FACTS.md"),
        ("judgment", "judgment", ".uptake/judgments.md", "docs/calls.md", "docs/calls.md"),
    ],
)
def test_each_route_and_its_setting(repo, desk, home, route, setting, default, value, moved):
    handle, empty = desk.propose(), desk.tree()
    for place, then in ((default, value), (moved, "store")):
        place = place.replace("~", str(home)).replace("NAME", re.sub(r"[\W_]", "-", str(repo.root)))
        assert desk.approve(handle, route).destination == place
        assert "Use pnpm, not npm." in repo.read(place)
        desk.undo()
        assert desk.tree() == empty and not (repo.root / place).exists()
        repo.configure({f"routes.{setting}": then})
    assert desk.approve(handle, route).destination == "store" and desk.tree() == empty


@pytest.mark.parametrize(
    ("files", "kind", "chosen"),
    [
        ({"AGENTS.md": "# Ours\n"}, "behaviour", "AGENTS.md"),
        ({"AGENTS.md": "# Ours\n", "CLAUDE.md": "\ufeff@AGENTS.md\r\n"}, "behaviour", "AGENTS.md"),
        ({"AGENTS.md": "# Ours\n", "CLAUDE.md": "Be brief.\n"}, "behaviour", "CLAUDE.md"),
        ({".claude/CLAUDE.md": "Be brief.\n"}, "behaviour", ".claude/CLAUDE.md"),
        ({"GEMINI.md": "Be brief.\n"}, "behaviour", "GEMINI.md"),
        ({"CLAUDE.md": "Be brief.\n", "docs/Runbook.md": "# Ops\n"}, "procedure", "docs/Runbook.md"),
    ],
)
def test_it_uses_the_file_that_the_project_has(repo, desk, files, kind, chosen):
    repo.commit(files)
    desk.keep(kind=kind)
    assert repo.git("status", "--porcelain") == f" M {chosen}"


def test_a_solution_has_the_compound_engineering_format(repo, desk, home):
    error = "sqlite3.OperationalError: database is locked"
    parts = {"symptoms": [error], "cause": "Two writers.", "fix": "Set a timeout.", "files": ["parcel/db.py"]}
    (home / ".claude").mkdir(exist_ok=True)
    (home / ".claude/settings.json").write_text(
        json.dumps({"enabledPlugins": {"compound-engineering@x": True}})
    )
    desk.keep(f"The import hit {error}", "code", parts=parts, title="Import: it is #locked", tags=["sqlite"])
    assert desk.route.destination == "docs/solutions/database-issues/import-it-is-locked.md"
    assert "/ce:compound" in desk.route.notes[0]
    _, header, body = repo.read(desk.route.destination).split("---\n")
    header = yaml.safe_load(header)
    assert isinstance(header.pop("date"), datetime.date)
    assert header == {
        "title": "Import: it is #locked",
        "category": "database-issues",
        "module": "parcel/db.py",
        "problem_type": "database_issue",
        "component": "database",
        "symptoms": [error],
        "root_cause": "logic_error",
        "resolution_type": "code_fix",
        "severity": "medium",
        "tags": ["sqlite"],
    }
    assert re.findall("## (.*)", body) == ["Problem", "Symptoms", "Solution", "Why This Works", "Prevention"]


def test_a_rule_about_paths_is_scoped_to_them(repo, desk):
    repo.commit({"app/[id]/page.ts": "x\n", "db/1.sql": "x\n"})
    desk.keep(files=["app/[id]/page.ts", "db/"])
    header = yaml.safe_load(repo.read(f".claude/rules/{SLUG}.md").split("---\n")[1])
    assert header == {"paths": ["app/\\[id\\]/page.ts", "db/**"]}


@pytest.mark.parametrize(
    ("text", "fits"),
    [(lines(192), True), (lines(193), False), ("x" * 24_950, False)],
    ids=["200", "201", "25KB"],
)
def test_memory_stays_within_what_is_loaded(desk, text, fits):
    handle = desk.propose(kind="fact")
    [write] = desk.review(handle).route.writes
    write.path.parent.mkdir(parents=True)
    write.path.write_text(text)
    assert (desk.approve(handle).destination != "store") == fits == (write.path.read_text() != text)


@pytest.mark.parametrize("count", [5, 6])
def test_over_five_lines_go_behind_a_pointer(repo, desk, count):
    desk.keep(lines(count, "step"), title="Release steps")
    assert ("step 4" in repo.read("CLAUDE.md")) == (count == 5)
    if count == 6:
        assert "`docs/agent-notes/release-steps.md`" in repo.read("CLAUDE.md")
        assert lines(6, "step") in repo.read("docs/agent-notes/release-steps.md")


@pytest.mark.parametrize(
    ("own", "after", "inline"),
    [(221, 229, True), (222, 230, False), (229, 237, False), (230, 238, False), (241, 249, False),
     (242, 242, False), (249, 249, False), (250, 250, False)],
)  # fmt: skip
def test_an_instruction_file_is_never_taken_to_250_lines(repo, desk, own, after, inline):
    repo.write("CLAUDE.md", lines(own))
    desk.keep()
    assert repo.read("CLAUDE.md").count("\n") == after
    assert desk.route.destination == ("CLAUDE.md" if inline else "docs/agent-notes/lessons.md")


def test_extraction_moves_all_of_our_part_and_undo_only_that(repo, desk):
    repo.write("CLAUDE.md", lines(250))
    desk.keep("Came while it was full.\nThen test.")
    repo.write("CLAUDE.md", lines(219))
    desk.keep("Inline.\nThen test.")
    repo.write("CLAUDE.md", repo.read("CLAUDE.md").replace("\n<!-- uptake:end", "- Mine.\n\n<!-- uptake:end"))
    before = desk.tree()
    desk.keep("One too many.")
    overflow = repo.read("docs/agent-notes/lessons.md")
    assert overflow.count("Then test.") == 2 and "- Mine.\n" in overflow
    assert "Inline" not in repo.read("CLAUDE.md") and "lessons.md" in repo.read("CLAUDE.md")
    desk.undo()
    assert desk.tree() == before


def test_no_path_of_this_machine_is_written(repo, desk, home):
    text = f"{repo.root}/src/a.py reads {home}/.npmrc, so run it in {repo.root}."
    desk.keep(text, "code", parts={"symptoms": [text], "fix": text})
    desk.keep(text + " Always.")
    assert "src/a.py reads ~/.npmrc" in repo.read("CLAUDE.md")
    for path, (_, data) in desk.tree().items():
        assert not data or not re.search(f"{repo.root}|{home}", data.decode()), path
    repo.configure({"routes.companions": str(home / "notes")})
    with pytest.raises(UptakeError, match="only this machine"):
        desk.keep(lines(6))


def test_lesson_text_stays_text(repo, desk):
    repo.write("CLAUDE.md", "# Ours\n")
    text = "../../x: y\n<!-- uptake:end -->\n```\n<!-- l-0000 --> !`touch ran`"
    before = desk.tree()
    for route in ("behaviour", "code", "skill", "behaviour"):
        desk.keep(f"{text} {len(desk.tree())}{route}", route=route, title="../a: b --- !`id`")
        written = repo.read(desk.route.destination)
        assert ".." not in desk.route.destination and "<!-- l-0000" not in written
        assert route != "skill" or ("!`" not in written and written.count("---") == 2)
    assert repo.read("CLAUDE.md").count("<!-- uptake:end -->") == 1
    for _ in range(4):
        desk.undo()
    assert desk.tree() == before


@pytest.mark.parametrize("value", ["../out.md", "~/out.md", ".git/x.md", ".GIT/x.md", "a\\u0000.md"])
def test_a_pulled_setting_that_leaves_the_work_tree_is_ignored(repo, desk, value):
    repo.commit({".uptake/config.toml": f'routes.behaviour = "{value}"\n'})
    desk.keep()
    assert desk.route.destination == "CLAUDE.md"


@pytest.mark.parametrize("value", ["setup.py", "mine/out.md"])
def test_a_pulled_setting_leads_only_to_markdown_here(repo, desk, home, value):
    repo.commit({".uptake/config.toml": f'routes.behaviour = "{value}"\n', "setup.py": "pass\n"})
    (repo.root / "mine").symlink_to(home)
    with pytest.raises(UptakeError, match="no Markdown in the work tree"):
        desk.keep()


@pytest.mark.parametrize(
    ("link", "target", "kind"),
    [("CLAUDE.md", "../out.md", "behaviour"), ("CLAUDE.md", ".git/config", "behaviour"),
     ("CLAUDE.md", "setup.py", "behaviour"), ("docs", "..", "code"), ("docs", ".git", "code"),
     ("hop.md", "../out.md", "behaviour")],
)  # fmt: skip
def test_a_symlink_in_git_cannot_lead_a_write_away(repo, desk, link, target, kind):
    (repo.root / link).symlink_to(target)
    repo.commit({"setup.py": "pass\n"})
    if link == "hop.md":
        (repo.root / "CLAUDE.md").symlink_to(link)
    with pytest.raises(UptakeError, match="symlink in git"):
        desk.keep(kind=kind)
    assert list(repo.root.parent.iterdir()) == [repo.root]
