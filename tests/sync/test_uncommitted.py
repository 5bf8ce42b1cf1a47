"""Words that are withdrawn before a commit has their file cannot get into one."""

import pytest

FOLDER = ".uptake/lessons"
WITHDRAWALS = [
    ("forget",),
    ("forget", "--purge"),
    ("edit", "Invoices are rounded per line."),
    ("edit", "--scope=personal"),
]


@pytest.mark.parametrize("words", WITHDRAWALS, ids=" ".join)
@pytest.mark.parametrize("staged", [True, False])
def test_the_next_commit_lacks_them(repo, words, staged):
    repo.commit_sample()
    id = repo.remember("Quokka invoices are rounded per line.")
    repo.remember("The staging queue drops jobs.")
    repo.data("sync", "git")
    if staged:
        repo.git("add", FOLDER)
    assert repo.json(words[0], id, *words[1:])["warnings"] == []
    assert bool(repo.git("diff", "--cached")) == staged
    if not staged:
        repo.git("add", FOLDER)
    repo.git("commit", "-m", "Share")
    history = repo.git("log", "-p")
    assert "quokka" not in history.lower() and "staging queue" in history
    assert ("rounded" in history) == words[-1].startswith("Invoices")
    again = repo.data("sync", "git")
    assert again["written"] == again["removed"] == []


def test_a_file_in_another_work_tree_goes_too(repo):
    repo.commit_sample()
    side, id = repo.worktree(), repo.remember("Quokka invoices are rounded per line.")
    side.data("sync", "git")
    repo.data("forget", id)
    assert not list(side.root.glob(f"{FOLDER}/*.md"))


def test_a_committed_file_waits_for_a_sync(repo):
    id = repo.remember("Invoices are rounded per line.")
    repo.data("sync", "git")
    repo.commit()
    repo.data("forget", id)
    assert repo.git("status", "--porcelain") == ""
