"""Every other byte is kept, through approvals, edits by hand, kills and `undo`."""

import random
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from uptake.core.errors import UptakeError

START, END = "<!-- uptake:start -->\n", "<!-- uptake:end -->\n"
SAVED = {
    "plain": b"# Ours\n",
    "empty": b"",
    "bom": b"\xef\xbb\xbf# Ours\n",
    "crlf": b"# Ours\r\n\r\nBe brief.\r\n",
    "mixed": b"# Ours\r\nBe brief.\n",
    "no final newline": b"# Ours",
    "blank lines": b"# Ours\n\n\n",
    "latin-1": b"caf\xe9\n",
    "quoted marks": f"```md\n{START}{END}```\n\n    {START}\nUse `{END.strip()}`.\n".encode(),
    "fence in a list": b"- ```sh\n  make\n  ```\n\n```x``` is code.\n",
    "their own empty block": f"\ufeff{START}{END}Below".encode(),
    "an emptied block": f"Above\n\n{START}## Lessons\n\n{END}\nBelow\n".encode(),
}
# Ends the process at the nth step that changes a file or the store.
KILLER = """
import os, sys
from uptake.store.database import Store
left = int(sys.argv.pop(1))
def counted(function):
    def call(*args):
        global left
        left -= 1
        return function(*args) if left else os._exit(9)
    return call
os.replace, Store.writing = counted(os.replace), counted(Store.writing)
import runpy; runpy.run_module("uptake", run_name="__main__")
"""


@pytest.mark.parametrize("data", SAVED.values(), ids=SAVED)
def test_only_our_lines_are_added_and_undo_restores_the_bytes(repo, desk, data):
    file = repo.write("CLAUDE.md", data)
    file.chmod(0o640)
    before, handle = desk.tree(), desk.keep()
    entry = f"- Use pnpm, not npm. <!-- {handle} -->".encode() + (b"\r\n" if b"\r\n" in data else b"\n")
    assert entry in file.read_bytes() and file.stat().st_mode & 0o777 == 0o640
    assert file.read_bytes().startswith(data) or file.read_bytes().replace(entry, b"") == data
    desk.undo()
    assert desk.tree() == before


@pytest.mark.parametrize("text", [None, "# Ours", "x\n" * 224], ids=["new", "no final newline", "full"])
def test_the_diff_shown_is_what_is_written(repo, desk, text):
    repo.commit({"CLAUDE.md": text} if text else {})
    handle = desk.propose("Release:\n" + "step\n" * 6)
    diff = desk.review(handle).route.diff
    assert repo.git("status", "--porcelain") == ""
    done = repo.run("git", "apply", "-p0", stdin=diff + "\n")
    assert done.returncode == 0, done.stderr
    patched = desk.tree()
    repo.git("clean", "-fdq")
    if text:
        repo.write("CLAUDE.md", text)
    desk.approve(handle)
    assert desk.tree() == patched


@pytest.mark.parametrize("exists", [True, False])
def test_it_writes_through_the_persons_symlink(repo, desk, home, exists):
    target = home / "dotfile.md"
    if exists:
        target.write_text("Mine\n")
    (repo.root / "CLAUDE.md").symlink_to(target)
    desk.keep()
    assert "pnpm" in target.read_text()
    desk.undo()
    assert (repo.root / "CLAUDE.md").is_symlink()
    assert target.read_text() == "Mine\n" if exists else not target.exists()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (START, "out of order"),
        (END + START, "out of order"),
        (2 * (START + END), "out of order"),
        (f"{START}<<<<<<< HEAD\n- a\n=======\n>>>>>>> side\n{END}", "merge conflict"),
        ("```\nopen", "code fence"),
        ("# Ours\n".encode("utf-16"), "UTF-16"),
    ],
)
def test_a_file_that_cannot_be_read_surely_is_named_and_left(repo, desk, data, cause):
    repo.write("CLAUDE.md", data)
    before = desk.tree()
    with pytest.raises(UptakeError, match=f"CLAUDE.md .*{cause}"):
        desk.keep()
    assert desk.tree() == before and not repo.rows("SELECT 1 FROM lesson WHERE status = 'active'")


@pytest.mark.parametrize(
    ("old", "new"), [("pnpm", "bun"), (" -->\n\n<!-- uptake:end", " -->\n\n  Why.\n\n<!-- uptake:end")]
)
def test_an_edit_by_hand_is_noticed_and_kept(repo, desk, old, new):
    handle = desk.keep()
    repo.write("CLAUDE.md", repo.read("CLAUDE.md").replace(old, new))
    edited = desk.tree()
    desk.keep("Lint first.")
    assert desk.warnings == [f"{handle} was edited by hand in CLAUDE.md. Your version is kept."]
    assert [desk.undo(), desk.undo()] == [[], ["CLAUDE.md"]]
    assert desk.tree() == edited


def test_what_an_editor_does_to_line_ends_is_no_edit(repo, desk):
    desk.keep("Lint.\nThen test.")
    repo.write("CLAUDE.md", repo.read("CLAUDE.md").replace("\n", " \r\n"))
    assert not desk.undo() and desk.tree() == {}


@pytest.mark.parametrize("seed", range(12))
def test_any_sequence_of_approvals_is_undone_exactly(repo, desk, seed):
    chance = random.Random(seed)
    start = list(SAVED.values())[seed]
    repo.write(
        "CLAUDE.md", start + b"\nline" * chance.choice([0, 212, 218, 245]) + chance.choice([b"", b"\n"])
    )
    (repo.root / "docs").mkdir()
    history = []
    for step in range(30):
        if history and chance.random() < 0.35:
            assert not desk.undo() and desk.tree() == history.pop()
            continue
        history.append(desk.tree())
        text = "\n".join(
            [f"Rule {step}", *chance.choices(["```", "- a", "é @b", END], k=chance.randrange(7))]
        )
        desk.keep(
            text,
            chance.choice(["behaviour"] * 4 + ["code", "judgment"]),
            title=chance.choice(["Twins", None]),
        )
    while history:
        assert not desk.undo() and desk.tree() == history.pop()


def test_a_kill_at_any_step_leaves_files_whole_and_a_rerun_finishes(repo, desk):
    repo.write("CLAUDE.md", "line\n" * 221)
    desk.keep()
    before, handle = desk.tree(), desk.propose("Release:\n" + "step\n" * 6)
    desk.approve(handle)
    after = desk.tree()
    for step in range(1, 30):
        desk.undo()
        assert desk.tree() == before
        done = repo.run(sys.executable, "-I", "-c", KILLER, step, "approve", handle)
        for path, found in desk.tree().items():
            assert found in (before.get(path), after.get(path)) or path.suffix == ".uptake-draft"
        desk.approve(handle)
        assert desk.tree() == after
        if done.returncode != 9:
            break
    assert step > 5 and done.returncode == 0, done.stderr


def test_approvals_at_once_all_land(repo, make_repo, desk, home):
    other = type(desk)(make_repo("other"))
    jobs = [(each.repo, each.propose(f"Rule {n}.")) for n, each in enumerate([desk, other] * 2)]
    with ThreadPoolExecutor(5) as pool:
        list(pool.map(lambda job: job[0].data("approve", job[1], "--route", "personal"), [*jobs, jobs[0]]))
    assert [(home / ".claude/CLAUDE.md").read_text().count(f"Rule {n}.") for n in range(4)] == [1] * 4


def test_work_trees(repo, desk):
    repo.commit({"CLAUDE.md": "# Ours\n"})
    side = type(desk)(repo.worktree())
    side.keep("Prefer boring tools.", "judgment")
    assert "boring" in repo.read(".uptake/judgments.md") and not (side.repo.root / ".uptake").exists()
    handle = side.keep()
    assert "pnpm" in side.repo.read("CLAUDE.md") and repo.read("CLAUDE.md") == "# Ours\n"
    with pytest.raises(UptakeError, match="another work tree"):
        desk.undo()
    assert str(side.repo.root / "CLAUDE.md") in repo.json("forget", handle)["warnings"][0]
    side.repo.data("forget", handle)
    assert side.repo.git("status", "--porcelain") == ""
