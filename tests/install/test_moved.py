"""A repository that is moved or copied, with hooks in the user's folder that name where it was."""

import shutil

import pytest

from support.repository import Repository
from uptake.core.clients import CLIENTS

AGENTS = [name for name in CLIENTS if name != "claude"]  # whose hooks stay in the repository


def files_in(home):
    folders = (home / CLIENTS[agent].folder for agent in AGENTS)
    return {path: path.read_text() for folder in folders for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def old(repo, home):
    repo.commit_sample()
    repo.worktree()
    repo.init("--backend=builtin", *(f"--agent={agent}" for agent in AGENTS))
    repo.settle()
    assert naming(home, repo) == len(AGENTS)
    return repo


def naming(home, repo):
    return sum(f"{repo.root}/.git" in text for text in files_in(home).values())


@pytest.mark.parametrize("is_set_up_again", [True, False])
def test_nothing_is_left_for_the_old_place(old, home, is_set_up_again):
    moved = Repository(old.root.rename(old.root.with_name("moved")))
    if is_set_up_again:
        moved.init()
        assert (naming(home, old), naming(home, moved)) == (0, len(AGENTS))
        moved.settle()
    moved.data("uninstall")
    assert files_in(home) == {}


def test_a_copy_takes_nothing_from_its_original(old, home):
    before = files_in(home)
    copy = Repository(shutil.copytree(old.root, old.root.with_name("copy")))
    copy.init()
    copy.settle()
    copy.data("uninstall")
    assert files_in(home) == before
