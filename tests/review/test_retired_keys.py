"""Every way by which a key reaches the person or the agent stops when its helper changes."""

import zipfile

import pytest

from support import sample
from support.conversation import Conversation
from support.mcp_client import serving
from support.repository import EAGER, Repository

SOURCE = "from limits import lowest\n\n\n" + sample.SOURCE.replace("500", "lowest()")
HELPER = "def lowest():\n    return 500\n"


@pytest.fixture
def chat(repo, model):
    repo.commit({sample.PATH: SOURCE, "limits.py": HELPER})
    repo.init()
    repo.configure(EAGER)
    chat = Conversation(repo)
    chat.start()
    return chat


@pytest.fixture
def handle(repo, chat):
    """Of a question that was answered in a terminal, so that the agent has yet to hear of it."""
    handle = chat.turn().handle
    assert repo.data("answer", handle, sample.ANSWER)["feedback"] == sample.FEEDBACK
    return handle


@pytest.fixture(params=[True, False], ids=["holds", "retired"])
def holds(request, repo, handle):
    if not request.param:
        repo.write("limits.py", HELPER.replace("500", "400"))
    return request.param


def test_the_agent_is_told_only_a_key_that_holds(chat, holds):
    told = chat.prompt("Why?").agent
    assert sample.ANSWER in told and (sample.KEY in told, sample.FEEDBACK in told) == (holds, holds)


def test_feedback_goes_with_its_key(repo, handle, holds, tmp_path):
    repo.data("report", "--output", tmp_path / "report.html")
    for shown in (repo.uptake("show", handle).stdout, (tmp_path / "report.html").read_text()):
        assert (sample.KEY in shown, sample.FEEDBACK in shown) == (holds, holds)


def test_an_anki_deck_has_only_keys_that_hold(repo, holds, tmp_path):
    repo.data("export", "--to=anki", "--output", tmp_path / "deck.apkg")
    with zipfile.ZipFile(tmp_path / "deck.apkg") as deck:
        assert (sample.KEY.encode() in deck.read("collection.anki2")) == holds


def test_mcp_grades_only_by_a_key_that_holds(repo, handle, holds):
    with serving(repo.root) as server:
        result = server.result("answer_question", id=handle, answer=sample.ANSWER)
    assert (sample.KEY in str(result.content), "retired" in str(result.content)) == (holds, not holds)


def test_a_key_takes_its_basis_to_another_clone(repo, handle, holds, tmp_path):
    repo.commit()
    repo.data("export", "--to=jsonl", "--output", tmp_path / "record.jsonl")
    repo.git("clone", "-q", ".", tmp_path / "other")
    other = Repository(tmp_path / "other")
    other.data("import", tmp_path / "record.jsonl")
    assert bool(other.data("show", handle)["question"]["key"]) == holds
