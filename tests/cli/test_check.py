"""`uptake check`, on real repositories."""

import shlex
import sys

import pytest

from support.repository import Repository

DEBUG = "def f():\n    breakpoint()\n"


def enforce(repo, content, *options):
    handle = repo.remember(content)
    repo.data("enforce", handle, *options)
    return handle


def places(repo, *args, **how):
    result = repo.json("check", *args, **how)
    found = [(each["path"], each["line"]) for each in result["data"]["breaches"]]
    assert result["status"] == ("error" if found else "ok")
    return found


@pytest.fixture
def checked(repo):
    repo.commit({"old.py": DEBUG, "generated/api.txt": "one\ntwo\n"})
    enforce(repo, "Leave no debugger calls behind.", "--adds", "breakpoint(", "--in", "*.{py,md}")
    enforce(repo, "Never edit the generated client.", "--path", "generated/")
    return repo


def test_uncommitted_work_with_untracked_files(checked):
    assert checked.uptake("check").returncode == 0
    checked.write("src/né w.py", b"\xef\xbb\xbf" + DEBUG.replace("\n", "\r\n").encode())
    checked.write("generated/api.txt", "one\n2\n")
    checked.write("notes.txt", DEBUG)
    assert places(checked, cwd="src") == [("generated/api.txt", 2), ("src/né w.py", 2)]
    done = checked.uptake("check")
    assert done.returncode == 1
    assert "src/né w.py:2: adding `breakpoint(`" in done.stdout and "Leave no debugger" in done.stdout


def test_text_that_was_there_or_was_moved_does_not_count(checked):
    checked.write("old.py", "import os\n" + DEBUG.replace("()\n", "()  # why\n"))
    assert places(checked) == []
    (checked.root / "old.py").unlink()
    checked.write("a.py", "if True:\n        breakpoint()\n")
    assert places(checked) == []
    checked.write("b.py", DEBUG)
    assert places(checked) == [("b.py", 2)]


def test_stating_the_rule_is_no_breach(checked):
    rule = "Never add `breakpoint()`.\n"
    for path in ("AGENTS.md", "web/CLAUDE.md", ".claude/rules/debug.md", ".uptake/lessons/debug.md"):
        checked.write(path, rule)
    checked.write("guide.md", f"<!-- uptake:start -->\n{rule}<!-- uptake:end -->\nCall breakpoint()\n")
    assert places(checked) == [("guide.md", 4)]


def test_a_range_is_what_the_branch_adds(checked):
    checked.git("checkout", "-qb", "side")
    (checked.root / "generated/api.txt").unlink()
    checked.commit({"side.py": DEBUG})
    checked.write("later.py", DEBUG)
    committed = [("generated/api.txt", None), ("side.py", 2)]
    assert places(checked, "main..HEAD") == places(checked, "HEAD") == committed
    checked.write("generated/api.txt", "one\ntwo\n")
    assert places(checked, "main..") == [("later.py", 2), ("side.py", 2)]
    assert checked.json("check", "nowhere..HEAD")["error"]["code"] == "bad_revision"


def test_staged_reads_the_index(checked):
    checked.write("a.py", DEBUG)
    checked.git("add", "a.py")
    checked.write("a.py", "")
    checked.write("b.py", DEBUG)
    assert places(checked, "--staged") == [("a.py", 2)]


def test_a_git_hook_sees_what_commit_a_stages(checked):
    script = f"#!/bin/sh\nexec {shlex.quote(sys.executable)} -I -m uptake check --staged\n"
    checked.write(".git/hooks/pre-commit", script).chmod(0o755)
    checked.write("old.py", DEBUG * 2)
    done = checked.run("git", "commit", "-am", "Debug")
    assert done.returncode == 1 and "old.py:4" in done.stderr


def test_what_a_merge_brings_does_not_count(checked):
    checked.git("checkout", "-qb", "side")
    checked.commit({"side.py": DEBUG, "generated/api.txt": "new\n"})
    checked.git("checkout", "-q", "main")
    checked.git("merge", "--no-ff", "--no-commit", "side")
    checked.write("mine.py", DEBUG)
    checked.git("add", "-A")
    assert places(checked, "--staged") == [("mine.py", 2)]


def test_it_says_what_it_did_not_read(checked):
    checked.configure({"privacy.ignore": ["vault/"]})
    for path in ("vault/a.py", "generated/vault/b.txt"):
        checked.write(path, DEBUG)
    checked.write("big.py", DEBUG + "#" * 1_000_000)
    checked.write(".uptake/lessons/bad.md", "---\nid: nonsense\n---\nA lesson.\n")
    result = checked.json("check")
    assert [(each["path"], each["line"]) for each in result["data"]["breaches"]] == [
        ("generated/vault/b.txt", None)
    ]
    assert result["data"]["not_read"] == [
        {"path": "big.py", "reason": "too_large_or_not_text"},
        {"path": "vault/a.py", "reason": "private"},
    ]
    assert any("bad.md was not read" in warning for warning in result["warnings"])


def test_a_fresh_clone_needs_no_set_up(checked, tmp_path):
    checked.data("sync", "git")
    checked.commit()
    checked.commit({"new.py": DEBUG})
    for name, options in (("full", []), ("shallow", ["--depth=1"])):
        checked.git("clone", "-q", *options, checked.root.as_uri(), tmp_path / name)
    clone = Repository(tmp_path / "full")
    clone.git("checkout", "-q", "--detach")
    assert places(clone, "HEAD~2..HEAD") == [("new.py", 2)]
    assert clone.git("status", "--porcelain") == ""
    assert Repository(tmp_path / "shallow").json("check", "HEAD")["error"]["code"] == "shallow"


def test_a_clone_without_the_default_branch_applies_other_peoples_checks(checked, make_repo):
    checked.data("sync", "git")
    checked.git("add", "-A")
    checked.git("commit", "-qm", "Share lessons", "--author=Other <other@example.com>")
    checked.commit({"new.py": DEBUG})
    clone = make_repo("ci")
    clone.git("fetch", "-q", "--depth=3", checked.root.as_uri(), "main")
    clone.git("checkout", "-q", "--detach", "FETCH_HEAD")
    [breach] = clone.json("check", "HEAD")["data"]["breaches"]
    assert (breach["path"], breach["line"], breach["content"]) == ("new.py", 2, "")
    assert (clone.root / breach["lesson"]).is_file()


def test_with_no_checks_it_says_so_and_starts_no_record(repo):
    repo.write("a.py", DEBUG)
    done = repo.uptake("check")
    assert done.returncode == 0 and "No lesson has" in done.stdout
    assert not (repo.private / "record.db").exists()


def test_a_walk_lists_breaches(checked):
    checked.write("new.py", DEBUG)
    assert [(each["path"], each["line"]) for each in checked.data("walk")["breaches"]] == [("new.py", 2)]
    assert "new.py:2: adding" in checked.uptake("walk").stdout
