"""The `semantic` extra, through the commands: its libraries read the environment once in a process."""

import socket
import sys

import pytest

MONEY = "Represent money as integer cents."
OTHERS = ["Dogs must be kept on a leash in the office.", "Pin the base image by its digest."]
ON = {"UPTAKE_SEMANTIC": "on"}


@pytest.fixture
def ids(repo):
    return [repo.data("remember", text)["lesson"]["id"] for text in (MONEY, *OTHERS)]


def found(result):
    return [lesson["content"] for lesson in result["data"]["lessons"]]


def test_meaning_finds_a_lesson_with_no_word_in_common(repo, ids, semantic):
    result = repo.json("recall", "puppy at work")
    assert (found(result), result["degraded"]) == (OTHERS[:1], False)
    assert found(repo.json("recall", "puppy at work", "--tag", "other")) == []
    repo.configure({"search.semantic": False})
    result = repo.json("recall", "puppy at work")
    assert (found(result), result["degraded"]) == ([], False)


def test_vectors_follow_edits_and_go_with_a_purge(repo, ids, semantic):
    repo.data("recall", "puppy")
    repo.data("edit", ids[1], "--content", "Water the plants on Fridays.")
    assert found(repo.json("recall", "puppy")) == []
    assert found(repo.json("recall", "gardening")) == ["Water the plants on Fridays."]
    value = repo.rows("SELECT value FROM vector WHERE lesson = 2")[0]["value"]
    repo.data("forget", ids[1], "--purge")
    assert not any(value[:64] in file.read_bytes() for file in repo.private.rglob("*.db"))


def test_vectors_are_unit_rows_in_the_order_given(repo, ids, semantic):
    script = """
from uptake.lessons.search import semantic
from uptake.project import Project
from uptake.store import lessons
with Project.at() as project:
    every = list(lessons.every(project.store))
    made, cached = (semantic.vectors(project, project.store, each) for each in (every, every[::-1]))
    print(made.shape, [round(float(x), 4) for x in (made * cached[::-1]).sum(axis=1)])
"""
    done = repo.run(sys.executable, "-I", "-c", script)
    assert done.stdout == "(3, 384) [1.0, 1.0, 1.0]\n", done.stderr


def test_without_its_model_search_is_degraded_and_works(repo, ids):
    assert repo.json("recall", "cents")["degraded"] is False
    result = repo.json("recall", "cents", env=ON | {"HF_HUB_OFFLINE": "1"})
    assert (found(result), result["degraded"]) == ([MONEY], True)
    assert "not downloaded" in result["warnings"][0]


def test_a_failed_download_is_announced_and_not_repeated_at_once(repo, ids):
    with socket.socket() as hub:  # bound and not listening, so it refuses
        hub.bind(("127.0.0.1", 0))
        env = ON | {"HF_ENDPOINT": f"http://127.0.0.1:{hub.getsockname()[1]}"}
        first, second = (repo.uptake("recall", "cents", env=env) for _ in range(2))
    assert MONEY in first.stdout
    assert ["Downloading" in done.stderr for done in (first, second)] == [True, False]
