"""`select` as a person runs it: where it looks, what it prints, and what it leaves behind."""

import os
import shutil
import sys

import pytest

from support.repository import Repository

RETRY = "def buy_label(send):\n    # retry a carrier timeout\n    return send(attempts=3)\n"
FOCUS = ("select", "--focus", "retry carrier timeout")


def paths(data):
    return [chunk["path"] for chunk in data["chunks"]]


def test_text_is_ready_to_paste_and_the_summary_is_kept_out_of_it(repo):
    repo.commit({"src/retry.py": RETRY, ".env": "A=1\n"})
    done = repo.uptake(*FOCUS)
    assert done.stdout == f"## src/retry.py:1-3 buy_label\n```py\n{RETRY}```\n\n"
    assert "1 chunk, an estimated" in done.stderr
    assert "Scanned 2 files; ignored 1 (1 sensitive)." in done.stderr
    assert repo.git("status", "--porcelain", "--ignored") == ""


def test_debug_gives_reasons_for_what_was_kept_and_dropped(repo):
    repo.commit({"a.py": RETRY, "b.py": "def wait(carrier, timeout, retry):\n    return carrier.poll()\n"})
    args = (*FOCUS, "--max-chunks", "1", "--min-score", "0")
    assert "Suppressed 1 (1 max chunks). --debug lists them." in repo.uptake(*args).stderr
    data, told = repo.data(*args, "--debug"), repo.uptake(*args, "--debug").stderr
    assert data["chunks"][0]["reasons"][0] in told
    assert f"dropped  {data['dropped'][0]['chunk']}: max chunks" in told


def test_an_empty_selection_says_why(repo):
    repo.commit({"retry.py": RETRY})
    unmatched, tight = repo.uptake("select", "--focus", "zebra"), repo.uptake(*FOCUS, "--budget", "5")
    assert (unmatched.returncode, unmatched.stdout, tight.stdout) == (0, "", "")
    assert "Nothing matches" in unmatched.stderr
    assert "Raise --budget" in tight.stderr


@pytest.mark.parametrize("args", [(), ("--focus", " "), ("--focus", "-", "--input", "-")])
def test_a_missing_or_ambiguous_task_is_a_usage_error(repo, args):
    assert repo.uptake("select", *args).returncode == 2


@pytest.mark.parametrize("in_git", [True, False])
def test_nested_gitignore_files_hold_with_or_without_git(repo, in_git):
    if not in_git:
        shutil.rmtree(repo.root / ".git")
    repo.write(".gitignore", "\ufeff*.log\r\n!\r\nbad\\\r\n/scratch/\r\n")
    repo.write("src/.gitignore", "!kept.log\n/local.py\n")
    for number, path in enumerate(
        ("a.log", "scratch/a.py", "src/local.py", "src/kept.log", "src/b/local.py")
    ):
        repo.write(path, f"retry_{'abcde'[number] * 5} = carrier.timeout\n")
    before = sorted(os.listdir(repo.root))
    assert sorted(paths(repo.data(*FOCUS, "--min-score", "0"))) == ["src/b/local.py", "src/kept.log"]
    assert sorted(os.listdir(repo.root)) == before


def test_a_subfolder_or_worktree_sees_its_whole_work_tree(repo):
    repo.commit({"src/retry.py": RETRY, "docs/other.md": "Other\n"})
    side = repo.worktree()
    side.git("mv", "src/retry.py", "src/moved.py")
    assert paths(repo.data(*FOCUS, cwd="docs")) == ["src/retry.py"]
    assert paths(side.data(*FOCUS, cwd="docs")) == ["src/moved.py"]
    assert paths(repo.data(*FOCUS, "--workspace", "src")) == ["retry.py"]


def test_changed_files_may_be_typed_from_here_or_from_the_root(repo):
    repo.commit({"src/retry.py": RETRY, "src/a,b.py": "def price():\n    return 1\n"})
    for name in ("retry.py", "src/retry.py", "src\\retry.py", repo.root / "src/retry.py"):
        assert paths(repo.data("select", "--changed-files", name, cwd="src"))[0] == "src/retry.py"
    assert paths(repo.data("select", "--changed-files", "src/a,b.py"))[0] == "src/a,b.py"


def test_a_changed_file_that_was_not_read_is_named(repo):
    repo.commit({"retry.py": RETRY, ".env": "A=1\n"})
    assert repo.json(*FOCUS, "--changed-files", ".env, rerty.py")["warnings"] == [
        "The changed file .env was not read: sensitive.",
        "The changed file rerty.py was not read: missing.",
    ]


def test_a_read_only_repository_is_indexed_in_the_cache(repo, home):
    repo.commit({"retry.py": RETRY})
    powerless = ("unshare", "--user") if os.geteuid() == 0 else ()  # root may write anywhere
    if powerless and (not shutil.which("unshare") or repo.run(*powerless, "true").returncode):
        pytest.skip("root cannot give up its rights here")
    repo.run("chmod", "-R", "a-w", ".")
    try:
        done = repo.run(*powerless, sys.executable, "-I", "-m", "uptake", *FOCUS)
    finally:
        repo.run("chmod", "-R", "u+w", ".")
    assert "buy_label" in done.stdout, done.stderr
    assert list(home.rglob("index/*.db"))


def test_lessons_join_a_selection_unless_declined_or_unreadable(repo):
    repo.commit({"retry.py": RETRY})
    lesson = repo.remember("Retry a carrier timeout only with an idempotency key.")
    assert sorted(paths(repo.data(*FOCUS))) == ["retry.py", f"uptake:{lesson}"]
    assert paths(repo.data(*FOCUS, "--no-recall")) == ["retry.py"]
    (repo.private / "record.db").write_bytes(b"not a database" * 100)
    result = repo.json(*FOCUS)
    assert result["degraded"]
    assert "retry.py" in paths(result["data"])


def test_defaults_come_from_settings_and_flags_win(repo):
    repo.commit({"src/retry.py": RETRY})
    repo.configure({"select.workspace": "src", "select.budget": 500})
    data = repo.data(*FOCUS)
    assert (paths(data), data["budget"]) == (["retry.py"], 500)
    data = repo.data(*FOCUS, "--workspace", ".", "--budget", "600")
    assert (paths(data), data["budget"]) == (["src/retry.py"], 600)


def test_a_pulled_default_workspace_cannot_lead_outside(repo, tmp_path):
    Repository(tmp_path / "elsewhere").write("retry.py", RETRY)
    (repo.root / "link").symlink_to(tmp_path / "elsewhere")
    repo.write(".uptake/config.toml", 'select.workspace = "link"\n')
    assert repo.json(*FOCUS)["error"]["code"] == "bad_workspace"
