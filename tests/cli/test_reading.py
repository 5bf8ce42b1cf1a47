"""A command that only reads creates nothing."""

from pathlib import Path

import pytest

from support import sample
from support.repository import Repository
from uptake.project import user_data_folder

READERS = [
    *"status stats timeline recall deliveries coverage review metrics audit doctor resume undo".split(),
    *("show q-1234", "forget l-1234", "skip q-1234", "config list", "config get model.backend", "uninstall"),
    *("recall retries", "quiz --dry-run", "curate --dry-run", "extract --dry-run", "sync git --dry-run"),
    *("export --to jsonl", "select --focus retries", "import --dry-run", "report", "quiz --goal --dry-run"),
]


@pytest.mark.parametrize("command", READERS)
def test_in_a_repository_with_no_store(repo, home, command):
    repo.commit_sample()
    done = repo.uptake(*command.split())
    assert "bug" not in done.stderr and done.returncode in (0, 1), done.stderr
    assert not repo.private.exists() and not Path(user_data_folder()).exists()
    assert not list((home / "tmp").iterdir()) and not repo.git("status", "--porcelain")


@pytest.mark.parametrize("command", [["status"], ["remember", "The parser is generated."]])
def test_the_lessons_of_a_parent_still_arrive_in_its_submodule(chat, repo, make_repo, command):
    library = make_repo("library")
    library.commit({sample.PATH: sample.SOURCE})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.root, "library")
    handle = repo.remember("Run the migrations with the flag --atomic, or they half apply.")
    inner = Repository(repo.root / "library")
    inner.data(*command)
    assert (repo.root / ".git/modules/library/uptake").exists() == (command != ["status"])
    reply = chat.fire("UserPromptSubmit", prompt="Run the migrations", cwd=str(inner.root))
    assert handle in reply.lessons


def test_a_shared_lesson_that_is_forgotten_before_init_stays_so(repo, make_repo):
    handle = repo.remember("Run the migrations with the flag --atomic.")
    repo.data("sync", "git")
    repo.commit()
    other = Repository(repo.root.with_name("other"))
    repo.git("clone", "-q", ".", other.root)
    other.data("status")
    assert not other.private.exists()
    other.data("forget", handle)
    assert other.recall("migrations") == []
