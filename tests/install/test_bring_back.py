"""The record outlives its clone."""

import os
import shutil
import signal

import pytest
from filelock import FileLock

from support import sample
from support.repository import Repository
from support.rich_record import make_rich_record
from uptake.project import user_data_folder
from uptake.project.clones import clones, plain_remote

LESSON = "Quote every glob that is passed to the linter."


def publish(repo, name="origin.git"):
    remote = repo.root.with_name(name)
    repo.git("clone", "-q", "--bare", ".", remote)
    return remote


def clone(remote, name, *options):
    Repository(remote).git("clone", "-q", *options, f"file://{remote}", remote.with_name(name))
    return Repository(remote.with_name(name))


def contents(repo):
    return [lesson["content"] for lesson in repo.data("recall")["lessons"]]


@pytest.fixture
def remote(repo):
    repo.commit({"a.txt": "a"})
    repo.commit_sample()
    return publish(repo)


@pytest.fixture
def first(remote):
    """A clone with one lesson."""
    first = clone(remote, "first")
    first.init("--backend=builtin")
    first.remember(LESSON)
    first.settle()
    return first


@pytest.mark.parametrize("name", ["repo", "elsewhere"])
def test_the_whole_record_is_back_in_a_new_clone(repo, model, name):
    make_rich_record(repo, model)
    repo.settle()
    tables = "lesson revision question attempt grade signal proposal delivery change card tag".split()
    before = {table: repo.rows(f"SELECT * FROM {table}") for table in tables}
    remote = publish(repo)
    shutil.rmtree(repo.root)

    again = clone(remote, name)
    assert again.init()["restored"]["gone"]
    assert {table: again.rows(f"SELECT * FROM {table}") for table in tables} == before
    assert [each.path for each in clones(user_data_folder())] == [str(again.root)]


def test_an_answer_typed_just_before_is_back_and_gets_its_grade(chat, repo, model):
    handle = chat.turn().handle
    repo.settle()
    remote = publish(repo)
    with FileLock(repo.private / "worker.lock"):  # so that no worker runs
        chat.prompt(f"/uptake:answer {handle} {sample.ANSWER}")
        for pid in repo.workers():
            os.kill(pid, signal.SIGKILL)
        shutil.rmtree(repo.root)
    again = clone(remote, "again")
    again.init()
    again.settle()
    assert [row["answer"] for row in again.rows("SELECT answer FROM attempt")] == [sample.ANSWER]
    assert [row["score"] for row in again.rows("SELECT score FROM grade")] == [3]


def test_an_answer_that_waits_in_the_inbox_is_back(chat, repo):
    handle = chat.turn().handle
    repo.settle()
    remote = publish(repo)
    (repo.private / "record.db").write_bytes(b"")
    assert "saved" in chat.prompt(f"/uptake:answer {handle} {sample.ANSWER}").person
    shutil.rmtree(repo.root)
    again = clone(remote, "again")
    again.init()
    again.settle()
    assert [row["answer"] for row in again.rows("SELECT answer FROM attempt")] == [sample.ANSWER]


def test_privacy_rules_and_the_back_end_come_back_but_no_command(first, remote):
    first.data("config", "set", "privacy.ignore", "clients/", "--scope", "project")
    first.data("config", "set", "privacy.ignore", "notes/", "--scope", "local")
    first.data("config", "set", "tests.command", "make test")
    shutil.rmtree(first.root)
    again = clone(remote, "again")
    assert "tests.command" in again.uptake("init").stdout
    get = lambda key: again.data("config", "get", key)["value"]  # noqa: E731
    assert sorted(get("privacy.ignore")) == ["clients/", "notes/"]
    assert (get("model.backend"), get("tests.command")) == ("builtin", "")
    assert len(again.recall("glob linter")) == 1


@pytest.mark.parametrize("kind", ["live", "fork", "shallow", "fork in its place"])
def test_in_doubt_nothing_is_taken_until_it_is_named(first, remote, repo, kind):
    if kind != "live":
        shutil.rmtree(first.root)
    source = publish(repo, "fork.git") if "fork" in kind else remote
    name = "first" if "place" in kind else "second"
    second = clone(source, name, *(["--depth=1"] if kind == "shallow" else []))
    done = second.init("--backend=builtin")
    [earlier] = done["earlier_records"]
    assert not done["restored"] and contents(second) == []

    second.remember("Pin the compiler's version in every image.")
    second.init("--restore-from", earlier["id"])
    assert LESSON in contents(second) and len(contents(second)) == 2
    if kind == "live":
        assert contents(first) == [LESSON]


def test_a_repository_that_had_no_commit_is_asked_about(repo):
    repo.init("--backend=builtin")
    repo.remember(LESSON)
    repo.commit_sample()
    remote = publish(repo)
    shutil.rmtree(repo.root)
    assert "--restore-from" in clone(remote, "repo").uptake("init").stdout


def test_another_project_is_not_offered(first, make_repo):
    shutil.rmtree(first.root)
    other = make_repo("first")
    other.commit({"other.txt": "b"})
    done = other.init("--backend=builtin")
    assert (done["restored"], done["earlier_records"]) == (None, [])
    other.data("delete-data", "--yes")
    assert len(list(clones(user_data_folder()))) == 2


def test_a_lesson_kept_before_init_joins_the_earlier_record(first, remote):
    shutil.rmtree(first.root)
    again = clone(remote, "first")
    again.remember("Pin the compiler's version in every image.")
    assert again.init()["restored"] and len(contents(again)) == 2


def test_a_moved_folder_is_the_same_clone_and_a_copied_one_is_not(first):
    moved = Repository(first.root.rename(first.root.with_name("moved")))
    copied = Repository(first.root.with_name("copied"))
    moved.remember("Pin the compiler's version in every image.")
    shutil.copytree(moved.root, copied.root)
    copied.data("delete-data", "--yes")
    assert sorted(each.path for each in clones(user_data_folder())) == [str(copied.root), str(moved.root)]
    (moved.private / "record.db").write_bytes(b"")
    shutil.rmtree(moved.private / "backups")
    moved.uptake("doctor", "--restore")
    assert len(contents(moved)) == 2


def test_deleted_data_does_not_come_back(first, remote):
    first.data("delete-data", "--yes")
    shutil.rmtree(first.root)
    again = clone(remote, "again")
    again.init()
    assert contents(again) == []


@pytest.mark.parametrize(
    "url",
    [
        "git@example.com:Team/app.git",
        "https://me:token@example.com/team/app/",
        "ssh://git@example.com:22/team/app",
    ],
)
def test_a_remote_is_the_same_however_it_is_written(url):
    assert plain_remote(url, "/") == "example.com/team/app"


def test_a_merged_record_ties_no_file_to_the_wrong_lesson(remote):
    first, second = clone(remote, "first"), clone(remote, "second")
    first.init("--backend=builtin")
    first.remember(named := f"The limit in {sample.PATH} is shared with the billing service.")
    second.init("--backend=builtin", "--restore-from=none")
    second.remember(LESSON)
    sql = "SELECT content FROM mention JOIN lesson ON n = mention.lesson"
    first.recall("limit")
    assert [row["content"] for row in first.rows(sql)] == [named]

    second.init("--restore-from", str(first.root))
    second.recall("limit")
    assert [row["content"] for row in second.rows(sql)] == [named]
