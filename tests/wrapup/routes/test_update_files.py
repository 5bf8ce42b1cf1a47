"""A lesson's text follows its changes, and hooks deliver only what the client does not load."""

import pytest

import uptake
from support.conversation import Conversation
from support.lessons import LOCKFILE, LOCKFILE_PROMPT


def delivered(repo):
    return Conversation(repo).prompt(LOCKFILE_PROMPT).lessons


def test_edit_topic_forget_restore_and_purge(repo, desk):
    repo.write("CLAUDE.md", "# Ours\r\n")
    clean = desk.tree()
    first, second = desk.keep(topic="installer"), desk.keep("Lint first.")
    text = repo.read("CLAUDE.md")
    assert repo.data("edit", first, "Use bun, not npm.")["written"] == ["CLAUDE.md"]
    assert repo.read("CLAUDE.md") == text.replace("pnpm", "bun")
    repo.remember("Use yarn, not npm.", "--topic", "installer")
    assert repo.read("CLAUDE.md") == text.replace("pnpm", "yarn")
    repo.data("forget", first)
    assert "yarn" not in repo.read("CLAUDE.md")
    repo.data("restore", first)
    assert "yarn" in repo.read("CLAUDE.md")
    repo.data("forget", second, "--purge")
    repo.data("edit", first, "--scope", "personal")
    assert desk.tree() == clean


def test_an_edit_passes_the_size_gate_again_and_a_page_keeps_its_name(repo, desk):
    handle = desk.keep()
    short = desk.tree()
    repo.data("edit", handle, "Release:\n" + "step\n" * 6)
    repo.data("edit", handle, "Shipping:\n" + "stage\n" * 6)
    assert "stage" in repo.read("docs/agent-notes/release.md") and "stage" not in repo.read("CLAUDE.md")
    repo.data("edit", handle, "Use pnpm, not npm.")
    assert desk.tree() == short


def test_the_pointer_goes_with_the_last_lesson_of_the_overflow_file(repo, desk):
    repo.write("CLAUDE.md", "line\n" * 223)
    clean = desk.tree()
    first, second = desk.keep(), desk.keep("Lint first.")
    repo.data("edit", first, "Use bun.")
    assert "Use bun." in repo.read("docs/agent-notes/lessons.md")
    repo.data("forget", second)
    repo.data("forget", first)
    assert desk.tree() == clean


@pytest.mark.parametrize(
    ("old", "new", "said"), [("pnpm", "bun", "your own"), ("uptake:end", "x", "out of order")]
)
def test_it_says_where_text_remains(repo, desk, old, new, said):
    handle = desk.keep()
    repo.write("CLAUDE.md", repo.read("CLAUDE.md").replace(old, new))
    edited = desk.tree()
    for args in (("edit", handle, "Use yarn."), ("forget", handle, "--purge")):
        result = repo.json(*args)
        assert result["status"] == "ok" and desk.tree() == edited
        assert any("CLAUDE.md" in warning and said in warning for warning in result["warnings"])


def test_text_that_was_deleted_by_hand_is_not_put_back(repo, desk):
    handle = desk.keep()
    repo.write("CLAUDE.md", "# Ours\n")
    repo.data("edit", handle, "Use yarn.")
    assert repo.read("CLAUDE.md") == "# Ours\n"


def test_a_hook_delivers_a_rule_only_while_the_client_does_not_load_it(repo, desk):
    repo.commit({"AGENTS.md": "line\n" * 221})
    repo.init("--backend=builtin")
    handle = desk.keep(LOCKFILE)
    assert delivered(repo) == [] and repo.rows("SELECT used_at FROM lesson")[0]["used_at"]
    claude = repo.write("CLAUDE.md", "This switches AGENTS.md off.\n")
    assert delivered(repo) == [handle]
    claude.write_text("Be brief.\n\n@AGENTS.md\n")
    assert delivered(repo) == []
    claude.unlink()
    desk.keep("One too many.")
    assert delivered(repo) == [handle]
    desk.undo()
    assert delivered(repo) == []
    repo.write("AGENTS.md", "Deleted by hand.\n")
    assert delivered(repo) == [handle]


def test_a_fact_that_is_pushed_past_the_limit_of_memory_is_delivered(repo, desk):
    repo.init("--backend=builtin")
    handle = desk.keep(LOCKFILE, "fact")
    assert delivered(repo) == []
    repo.write(desk.route.destination, "note\n" * 200 + repo.read(desk.route.destination))
    assert delivered(repo) == [handle]


def test_forty_folders_and_no_approval_leave_git_clean(repo):
    paths = [f"part{n}/notes.txt" for n in range(40)]
    repo.commit(dict.fromkeys(paths, "x\n"))
    repo.init("--backend=builtin")
    chat = Conversation(repo)
    chat.start()
    chat.prompt("Look around.")
    for path in paths:
        chat.read(path)
    repo.data("note", "Always use pnpm in part1/, never npm.")
    chat.stop()
    chat.end()
    assert repo.data("wrap-up", "--dry-run", "--all")["proposals"][0]["diff"]
    repo.settle()
    assert repo.git("status", "--porcelain") == ""


def test_merge_settle_curate_and_the_api(repo, desk):
    keeper, twin, rival = (desk.keep(text, topic=text) for text in ("Use pnpm.", "Prefer pnpm.", "Use bun."))
    repo.data("merge", keeper, twin)
    repo.data("settle", keeper, rival, "--keep", keeper)
    assert repo.read("CLAUDE.md").count("<!-- l-") == 1
    repo.data("restore", twin)
    uptake.open_project(repo.root).remember("Use pnpm 9.", topic="Use pnpm.")
    assert "Prefer pnpm." in repo.read("CLAUDE.md") and "Use pnpm 9." in repo.read("CLAUDE.md")
    repo.rows("UPDATE lesson SET status = 'archived' WHERE handle = ?", twin)
    repo.data("curate", "--dry-run")
    assert "Prefer pnpm." in repo.read("CLAUDE.md")
    repo.data("curate")
    assert "Prefer pnpm." not in repo.read("CLAUDE.md") and "Use pnpm 9." in repo.read("CLAUDE.md")
