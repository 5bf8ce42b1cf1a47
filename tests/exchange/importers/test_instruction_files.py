"""Agents' instruction files come in as rules, and reach only the clients that do not load them."""

import pytest

from support.conversation import Conversation
from support.lessons import LOCKFILE, LOCKFILE_PROMPT, MIGRATIONS
from uptake.exchange.importers.rules import rules_in
from uptake.lessons.already_loaded import is_loaded
from uptake.project import Project

CENTS = "Keep prices as integer cents."
GUIDE = """# Parcel

<!-- A remark for people. -->
Parcel tracks shipments.

## Tests

Run them like this:
```sh
make test  # - not a bullet
```

Before you push:
- Run the linter
  - and fix what it says
* [ ] Update the changelog

| Command | Does |
|---|---|
| `make` | builds |

## Never commit to main
## Style
1. Use `<!-- this -->` sparingly.

<!-- uptake:start -->
- Ours. <!-- l-7f3a -->
<!-- uptake:end -->
"""


def contents(repo):
    return {each["content"]: each for each in repo.data("recall", "--limit", "999")["lessons"]}


def loaders(repo, content):
    handle = repo.rows("SELECT handle FROM lesson WHERE content = ?", content)[0]["handle"]
    with Project.at(repo.root) as project:
        names = ("claude", "codex", "gemini")
        return [name for name in names if is_loaded(project.store, handle, project.root, name)]


def test_each_bullet_is_a_rule_and_no_prose_is_lost():
    assert [rule[1:] for rule in rules_in(GUIDE).rules] == [
        ("Parcel tracks shipments.", "Parcel"),
        ("Run them like this:\n```sh\nmake test  # - not a bullet\n```", "Parcel > Tests"),
        ("Run the linter\n- and fix what it says", "Parcel > Tests > Before you push:"),
        ("Update the changelog", "Parcel > Tests > Before you push:"),
        ("| Command | Does |\n|---|---|\n| `make` | builds |", "Parcel > Tests"),
        ("Never commit to main", "Parcel"),
        ("Use `<!-- this -->` sparingly.", "Parcel > Style"),
    ]


def test_a_private_span_may_cover_several_bullets():
    assert "Friday" not in repr(rules_in("- Ship <private>on\n- Friday\n- or</private> soon.\n"))


@pytest.mark.parametrize(
    ("header", "globs"),
    [
        ("globs: **/*.ts, *.{js,jsx}\ndescription: Money: cents", ["**/*.ts", "*.{js,jsx}"]),
        ('globs: ["src/*.ts", "api/"]', ["src/*.ts", "api/**"]),
        ("globs: [*.ts, *.js]", ["*.ts", "*.js"]),
        ('paths:\n  - "src/**"\n  - *.go', ["src/**", "*.go"]),
        ("applyTo: '**/*.py,./lib/*.rb'", ["**/*.py", "lib/*.rb"]),
        ('applyTo: "**"', []),
        ("globs: *.ts\nalwaysApply: true", []),
        ("globs:\ndescription:", []),
        ("globs: ../other/*.ts", []),
    ],
)
def test_globs_as_each_client_writes_them(header, globs):
    found = rules_in(f"---\n{header}\n---\n{CENTS}\n")
    assert (found.globs, [rule.text for rule in found.rules], found.fault) == (globs, [CENTS], "")


def test_each_file_is_known_to_the_clients_that_load_it(repo):
    files = {
        "AGENTS.md": ["codex"],
        "CLAUDE.md": ["claude"],
        "GEMINI.md": ["gemini"],
        "api/CLAUDE.md": ["claude"],
        "api/AGENTS.md": [],
        ".claude/rules/deep/style.md": ["claude"],
        ".cursor/rules/money.mdc": [],
        ".cursorrules": [],
        ".github/copilot-instructions.md": [],
        ".github/instructions/api.instructions.md": [],
    }
    others = ("deps/lib/AGENTS.md", "node_modules/a/CLAUDE.md", "testdata/AGENTS.md")
    repo.commit({path: f"- Obey {path} here.\n" for path in (*files, *others)})
    assert {"AGENTS.md", "Cursor's rules"} < set(repo.init("--backend=builtin")["importable"])
    assert repo.data("import")["imported"]["lessons"] == len(files)
    assert {path: loaders(repo, f"Obey {path} here.") for path in files} == files
    assert repo.data("import")["imported"]["lessons"] == 0
    assert repo.data("deliveries")["loaded"] == {"claude": 3}
    assert "Claude Code loads 3 lessons" in repo.uptake("deliveries").stdout


def test_imports_are_followed_once_and_only_inside_the_repository(repo, tmp_path):
    (tmp_path / "outside.md").write_text("- Outside.\n")
    repo.write("CLAUDE.md", f"@CLAUDE.md\n@docs/a.md\n@../outside.md @{tmp_path}/outside.md @link.md\n")
    repo.write("docs/a.md", "- First.\n\n@b.md @../clients/x.md\n\n```\n@c.md\n```\n")
    repo.write("docs/b.md", "- Second, unlike `@c.md`.\n\n@a.md\n")
    repo.write("docs/c.md", "- Only an example.\n")
    repo.write("clients/x.md", "- Private.\n")
    (repo.root / "link.md").symlink_to(tmp_path / "outside.md")
    repo.configure({"privacy.ignore": ["clients/"]})
    reasons = [each["reason"] for each in repo.data("import")["skipped"]]
    assert set(contents(repo)) == {"First.", "Second, unlike `@c.md`.", "```\n@c.md\n```"}
    assert sum("outside the repository" in each for each in reasons) == 3
    assert loaders(repo, "Second, unlike `@c.md`.") == ["claude"]


def test_twins_count_once(repo):
    repo.write("AGENTS.md", f"- {CENTS}\n")
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    repo.write("GEMINI.md", f"# Money\n\n{CENTS}\n")
    assert repo.data("import")["imported"]["lessons"] == 1
    assert loaders(repo, CENTS) == ["claude", "codex", "gemini"]


def test_a_rule_past_what_codex_reads_is_not_loaded(repo):
    repo.write("AGENTS.md", f"- {CENTS}\n- {'padding ' * 4200}\n- {MIGRATIONS}\n")
    repo.data("import")
    assert (loaders(repo, CENTS), loaders(repo, MIGRATIONS)) == (["claude", "codex"], ["claude"])


@pytest.mark.parametrize(("path", "is_given"), [("CLAUDE.md", False), ("GEMINI.md", True)])
def test_a_hook_gives_only_what_the_client_does_not_load(repo, path, is_given):
    repo.commit({path: f"- {LOCKFILE}\n- {MIGRATIONS}\n"})
    repo.init("--backend=builtin")
    repo.data("import")
    talk = Conversation(repo)
    assert not talk.start().agent
    assert (LOCKFILE in (talk.prompt(LOCKFILE_PROMPT).agent or "")) == is_given


def test_a_rule_comes_with_the_files_of_its_globs(repo):
    rule = f"---\nglobs: src/**/*.{{ts,tsx}}\n---\n{CENTS}\n"
    repo.commit({".cursor/rules/money.mdc": rule, "src/cart/sum.ts": "1\n", "src/cart/sum.css": "1\n"})
    repo.init("--backend=builtin")
    repo.data("import")
    talk = Conversation(repo)
    talk.start()
    talk.settle()
    assert not talk.read("src/cart/sum.css").agent
    assert CENTS in talk.read("src/cart/sum.ts").agent


def test_rules_are_not_shared_again_nor_made_cards_nor_archived(repo):
    repo.commit({"CLAUDE.md": f"- {CENTS}\n"})
    repo.init("--backend=builtin")
    repo.data("import")
    repo.data("sync", "git")
    assert not any(CENTS in path.read_text() for path in (repo.root / ".uptake").rglob("*.md"))
    repo.data("review")
    assert not repo.rows("SELECT * FROM question")
    with Project.at(repo.root) as project:
        from uptake.lessons.curation.standing import is_standing
        from uptake.store import followed

        assert [is_standing(project.store, each) for each in followed.rules(project.store)] == [True]


def test_a_bullet_under_a_prohibition_says_so():
    found = rules_in("**Do NOT:**\n- Mock the store\n\n## Don'ts\n- Skip tests\n\n## Notes\n- Be brief\n")
    assert [rule.text for rule in found.rules] == [
        "Do NOT:\nMock the store",
        "Don'ts:\nSkip tests",
        "Be brief",
    ]


def test_gemini_loads_the_files_that_its_settings_name(repo):
    repo.write("AGENTS.md", f"- {CENTS}\n")
    repo.data("import")
    repo.write(".gemini/settings.json", '// Ours\n{"context": {"fileName": ["AGENTS.md", "GEMINI.md"]}}')
    repo.data("recall")
    assert loaders(repo, CENTS) == ["claude", "codex", "gemini"]


def test_curation_compares_rules_only_with_other_lessons(repo):
    always, never = "Always retry a failed payment.", "Never retry a failed payment."
    repo.write("AGENTS.md", f"## Cards\n- {always}\n\n## Transfers\n- {never}\n")
    repo.data("import")
    assert not repo.data("curate", "--dry-run")["conflicts"]
    repo.remember("Never retry a failed payment at all.")
    assert repo.data("curate", "--dry-run")["conflicts"]


def test_a_known_rule_is_not_proposed_as_a_new_one(repo):
    repo.commit({"CLAUDE.md": f"- {MIGRATIONS}\n"})
    repo.init("--backend=builtin")
    repo.data("import")
    repo.data("note", MIGRATIONS)
    repo.data("wrap-up", "--dry-run")
    assert all(row["repeats"] for row in repo.rows("SELECT repeats FROM proposal"))
    assert list(contents(repo)) == [MIGRATIONS]
