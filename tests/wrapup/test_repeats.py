"""A mistake that comes back although it has a lesson."""

import time

import pytest

LESSON = "Store money as integer cents, never as floats."
AGAIN = "No, never store money as floats, use integer cents."
TASK = "Add a loyalty bonus to the basket summary."


@pytest.fixture
def lesson(repo, begin):
    return repo.remember(LESSON)


def repeat_in(session):
    session.at = time.time()
    [proposal] = session.corrected(AGAIN, task=TASK).wrap_up()["proposals"]
    return proposal


def test_never_delivered_gets_a_trigger_that_works(repo, begin, lesson):
    session = begin()
    assert session.chat.prompt(TASK).lessons == []
    session.person(TASK).edit("src/parser.py").person(AGAIN)
    [proposal] = session.wrap_up()["proposals"]
    assert (proposal["repeats"]["id"], proposal["repeats"]["failure"]) == (lesson, "never_delivered")
    assert f"a better trigger for {lesson}" in repo.uptake("wrap-up").stdout
    repo.data("approve", proposal["id"])
    assert repo.recall() == [lesson] and repo.git("status", "--short") == ""
    assert begin().chat.prompt("Show the loyalty bonus in the basket").lessons == [lesson]
    chat = begin().chat
    told = chat.read("src/parser.py").lessons
    chat.settle()
    assert told + chat.prompt().lessons == [lesson]
    repo.data("undo")
    assert begin().chat.prompt(TASK).lessons == []


@pytest.mark.parametrize("when", ["with the correction", "before a compaction", "to a subagent"])
def test_the_wrong_moment(repo, begin, lesson, when):
    session = begin()
    if when == "with the correction":
        session.corrected(AGAIN, task=TASK)
        assert session.chat.prompt(AGAIN).lessons == [lesson]
        repo.rows("UPDATE delivery SET at = ?", session.at + 0.1)
    elif when == "before a compaction":
        assert session.chat.prompt(LESSON).lessons == [lesson]
        session.chat.fire("PreCompact", trigger="auto")
        session.chat.start("compact")
    else:
        assert session.chat.subagent().bash(f"echo '{LESSON}' >&2; exit 1").lessons == [lesson]
    proposal = repeat_in(session)
    assert proposal["repeats"]["failure"] == "wrong_moment"
    repo.data("approve", proposal["id"])
    assert begin().chat.prompt(TASK).lessons == [lesson]


@pytest.mark.parametrize("backend", ["claude"])
def test_a_lesson_that_came_with_the_error_was_not_ignored(repo, begin, model):
    error = "gateway: certificate pin mismatch error"
    lesson, session = repo.remember(f"On `{error}`, renew the pin."), begin()
    assert session.chat.bash(f"echo '{error}' >&2; exit 1").lessons == [lesson]
    drafted = {"signals": session.fixed(error).scan(), "kind": "code", "content": "Renew the gateway's pin."}
    model.script("proposals", {"proposals": [drafted]})
    [proposal] = session.wrap_up()["proposals"]
    assert proposal["repeats"]["failure"] == "wrong_moment"


def test_ignored_moves_it_to_the_instruction_file(repo, begin, lesson):
    session = begin()
    assert session.chat.prompt(LESSON).lessons == [lesson]
    repo.rows("UPDATE delivery SET at = at - 60")  # well before the correction, however quick the test is
    proposal = repeat_in(session)
    assert (proposal["repeats"]["failure"], proposal["destination"]) == ("ignored", "CLAUDE.md")
    repo.data("approve", proposal["id"])
    assert repo.read("CLAUDE.md").count("integer cents") == 1 and repo.recall() == [lesson]
    assert begin().chat.prompt(LESSON).lessons == []


def test_a_lesson_did_not_fail_before_it_was_approved(repo, begin):
    [proposal] = begin(600).corrected(AGAIN).wrap_up()["proposals"]
    later = begin(3).corrected(AGAIN)
    repo.data("approve", proposal["id"])
    data = later.wrap_up()
    assert data["proposals"] == [] and data["known"] == [{"id": proposal["id"], "status": "active"}]


def test_the_opposite_is_no_repeat(repo, begin):
    lesson = repo.remember("Always mock the database in tests.")
    [proposal] = begin().corrected("No, never mock the database in tests.").wrap_up()["proposals"]
    assert proposal["repeats"] is None and proposal["contradicts"] == [lesson]
