import json

import pytest

from uptake.code.repo_view import RepoView
from uptake.core import git, git_authors, git_files, git_history, git_patches, git_refs
from uptake.core.errors import UptakeError

BODY = "".join(f"line {n}\n" for n in range(10))


def test_a_repository_with_no_commit_has_an_empty_past(repo):
    root = str(repo.root)
    assert git_refs.commit_named(root, "HEAD") is None
    assert git_history.log(root, "HEAD") == []
    assert git_history.first_commit(root, "HEAD") is None
    assert git_history.edits_under(root, "notes", ["HEAD"]) == []
    assert git_refs.tips(root) == git_refs.stashes(root) == []


def test_commits_and_their_edits_are_read_whatever_the_names(repo):
    root, odd = str(repo.root), ":a b\t.py"
    first = repo.commit({odd: BODY, "logo.png": b"\0"}, "First\n\nIts body")
    (repo.root / odd).unlink()
    second = repo.commit({"new.py": f"{BODY}more\n", "z.py": "1\n2\n"}, "Second")

    found = git_history.log(root, "HEAD")
    assert [(c.id, c.parent, c.subject) for c in found] == [(second, first, "Second"), (first, None, "First")]
    assert found[1].message == "First\n\nIts body\n"
    assert [c.id for c in git_history.log(root, "HEAD", paths=[odd], deleting=True)] == [second]
    assert [c.id for c in git_history.log(root, "HEAD", mentioning=["ITS BODY"])] == [first]
    counted = git_history.counted_edits(root, [first, second])
    assert [[(*edit[:3], edit.added) for edit in edits] for edits in counted.values()] == [
        [("A", odd, odd, 10), ("A", "logo.png", "logo.png", 0)],
        [("R", odd, "new.py", 1), ("A", "z.py", "z.py", 2)],
    ]
    assert git_history.changed_together(root, second, ["z.py"], 5) == [[odd, "new.py", "z.py"]]
    assert git_history.changed_paths(root, first, second, containing="more") == ["new.py"]
    assert [entry.commit for entry in git_history.reflog(root, 5)] == [second, first]
    assert git.contents(root, f"HEAD^:./{odd}") == BODY.encode()
    for name in ("HEAD^:./z.py", "HEAD^^:./z.py", "1" * 40):
        with pytest.raises(UptakeError):
            git.contents(root, name)
    with pytest.raises(UptakeError):
        git_history.log(root, "1" * 40)
    assert git_history.log(root, "HEAD", f"^{'1' * 40}") == found
    assert git_files.ids_at(root, [first, second], "z.py") == [None, *git_files.ids_now(root, ["z.py"])]


@pytest.mark.parametrize("name", ["nothing", "@{u}", "HEAD@{99}", "HEAD~9", "HEAD:../x", "--all", "1" * 40])
def test_a_name_that_is_no_commit_is_no_failure(repo, name):
    repo.commit()
    assert git_refs.commit_named(str(repo.root), name) is None


def test_a_tracked_file_is_not_ignored(repo):
    repo.commit({"kept.log": "a"})
    repo.write(".gitignore", "*.log\n")
    asked = ("kept.log", "new.log", "new.py", str(repo.root / "new.log"))
    assert [git.is_ignored(str(repo.root), path) for path in asked] == [False, True, False, True]


@pytest.mark.parametrize(
    "ask",
    [
        lambda root: git.contents(root, "HEAD:a.py"),
        lambda root: git.is_ignored(root, "a.py"),
        lambda root: git.uncommitted(root, ["a.py"]),
        lambda root: git_files.files_with_word(root, None, "line", []),
        lambda root: git_authors.line_origins(root, "a.py"),
        lambda root: git_history.log(root, "HEAD"),
        lambda root: git_refs.commit_named(root, "HEAD"),
        lambda root: git_refs.commit_named(root, "@{u}"),
        lambda root: git_refs.merge_base(root, "HEAD", "HEAD"),
    ],
)
def test_a_failure_of_git_is_not_an_empty_answer(repo, ask):
    repo.commit({"a.py": BODY})
    repo.write(".git/config", "[broken")
    with pytest.raises(UptakeError, match="bad config"):
        ask(str(repo.root))


def test_a_partial_clone_gives_no_part_for_the_whole(repo, tmp_path):
    first = repo.commit({"a.py": BODY})
    second = repo.commit({"a.py": f"{BODY}more\n"})
    repo.git("config", "uploadpack.allowFilter", "true")
    clone = str(tmp_path / "partial")
    repo.git("clone", "-q", "--filter=blob:none", repo.root.as_uri(), clone)

    with pytest.raises(git.Unreadable):
        git_history.counted_edits(clone, [second])
    view = RepoView(clone, [])
    assert view.read(["a.py", "b.py"], first) == {"a.py": None} and view.gaps


def test_the_patch_of_a_notebook_holds_its_cells_and_not_its_outputs(repo):
    def notebook(source, output):
        return json.dumps({"cells": [{"cell_type": "code", "source": source, "outputs": [output]}]}, indent=1)

    repo.commit({"n.ipynb": notebook("rate = 1", "first run")})
    edit = repo.commit({"n.ipynb": notebook("rate = 2", "second run"), "a.py": "x = 1\n"})
    rerun = repo.commit({"n.ipynb": notebook("rate = 2", "third run")})
    found = git_patches.patches(str(repo.root), [edit, rerun])
    assert found == {edit: [("a.py", "", "x = 1"), ("n.ipynb", "rate = 1", "rate = 2")], rerun: []}
