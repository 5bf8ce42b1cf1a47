"""Answering in the conversation."""

import pytest

from support import sample
from support.replies import grades, not_an_answer
from support.repository import EAGER


@pytest.fixture
def handle(chat):
    """The question that is open in `chat`."""
    return chat.turn().handle


def attempts(repo, handle):
    return [(a["answer"], a["grade"]) for a in repo.data("show", handle)["question"]["attempts"]]


def test_only_the_real_answer_is_recorded(chat, repo, model, handle):
    model.script("grading", not_an_answer(asks_about_it=True), not_an_answer(asks_about_it=True), grades(2))
    for text in ("<task-notification>done</task-notification>", "/compact", "/uptake:status"):
        assert not chat.prompt(text)
    for text in ("a hint, please", "what do you mean by hop?", sample.ANSWER):
        told = chat.prompt(text)
        assert sample.QUESTION in told.agent and sample.KEY not in told.agent
    feedback = chat.finish().person
    assert f"{handle}: 2/3" in feedback and sample.FEEDBACK in feedback
    assert attempts(repo, handle) == [(sample.ANSWER, 2)]
    assert not repo.rows("SELECT * FROM candidate")
    sent = model.calls("grading")[-1].stdin
    assert all(part in sent for part in (sample.NEW, sample.QUESTION, sample.KEY, sample.ANSWER))
    assert sample.KEY in chat.prompt("Why?").agent
    assert not chat.prompt("Carry on.")


def test_after_three_prompts_it_takes_an_id(chat, repo, model, handle):
    model.script("grading", not_an_answer())
    model.script("grading", grades(), when=sample.ANSWER)
    assert [bool(chat.prompt(f"Do step {n}.")) for n in range(4)] == [True, True, True, False]
    assert not chat.prompt("skip")
    chat.settle()
    chat.prompt(f"/uptake:answer {handle.upper()}: {sample.ANSWER}")
    assert "3/3" in chat.finish().person
    assert attempts(repo, handle) == [(sample.ANSWER, 3)]
    assert len(model.calls("grading")) == 2


@pytest.mark.parametrize("text", ["Pass None as the timeout and it waits.", "Skip lists are not used here."])
def test_an_answer_may_begin_like_a_skip(chat, repo, handle, text):
    chat.prompt(text)
    chat.settle()
    assert attempts(repo, handle) == [(text, 3)]


@pytest.mark.parametrize("text", [" Skip.\r\n", '"skip"', "/uptake:skip"])
def test_a_bare_skip_skips_for_free(chat, repo, model, handle, text):
    assert f"{handle}: skipped" in chat.prompt(text).person
    assert not chat.prompt("Carry on.")
    assert repo.rows("SELECT outcome FROM attempt") == [{"outcome": "skipped"}]
    assert not model.calls("grading")


def test_a_grade_can_be_corrected(chat, repo, model, handle):
    model.script("grading", not_an_answer())
    assert "empty" in chat.prompt("/uptake:answer").person
    chat.prompt("/uptake:answer $(false) `x` 'y'")
    assert "0/3" in chat.finish().person
    assert "0, 1, 2 or 3" in chat.prompt("/uptake:grade 7").person
    assert "no question" in chat.prompt("/uptake:grade q-000000 1").person
    assert "1/3" in chat.prompt("/uptake:grade 1/3 close").person
    repo.data("override", handle, "--grade", 2, "--note", "The key was wrong.")
    assert attempts(repo, handle) == [("$(false) `x` 'y'", 2)]


def test_the_last_call_goes_to_grading(chat, repo, model, handle):
    repo.configure(EAGER | {"model.calls_per_hour": 2})
    chat.prompt(f"{sample.ANSWER} Now raise the threshold.")
    chat.edit(sample.PATH, "500", "502")
    assert "3/3" in chat.finish().person
    assert (len(model.calls("selection")), len(model.calls("grading"))) == (1, 1)


def test_an_echo_is_left_to_the_rubric(chat, repo, model, handle):
    model.script("grading", grades(0, "That repeats the question."))
    chat.prompt(sample.QUESTION)
    chat.settle()
    assert attempts(repo, handle) == [(sample.QUESTION, 0)]
    sent = model.calls("grading")[0].stdin
    assert "echoes the question gets 0" in sent and "it handles the edge case" in sent


def test_with_no_model_answers_are_explicit_and_the_person_grades(chat, repo, model):
    repo.configure({"model.backend": "builtin"})
    handle = chat.turn().handle
    key = repo.rows("SELECT key FROM question")[0]["key"]
    told = chat.prompt(sample.ANSWER)
    assert "/uptake:answer" in told.agent and key not in told.agent
    assert not repo.rows("SELECT * FROM attempt")
    assert key in chat.prompt(f"/uptake:answer {key}").person
    chat.settle()
    assert attempts(repo, handle) == [(key, None)]
    assert "2/3" in chat.prompt("/uptake:grade 2").person
    assert not model.calls()


def test_a_grade_that_is_never_valid_hands_over_the_key(chat, repo, model, handle):
    model.script("grading", grades(7))
    chat.prompt(f"/uptake:answer {sample.ANSWER}")
    assert sample.KEY in chat.finish().person
    assert attempts(repo, handle) == [(sample.ANSWER, None)]
