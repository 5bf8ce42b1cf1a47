"""The budget of model calls: charged first, shared by all, with most of it kept for the person."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import sample
from support.conversation import Conversation
from support.fake_claude import says
from support.processes import wait_until
from support.replies import declines
from support.repository import EAGER
from uptake.core.times import DAY, HOUR
from uptake.models.backend import ModelError, Request
from uptake.models.call import GRACE_PER_HOUR, call_model
from uptake.project import Project
from uptake.store import calls

REQUEST = Request("selection", "A role.", "A prompt.", {"properties": {"ask": {}}})


def test_sixteen_sessions_get_ten_calls(chat, repo, model):
    model.script("selection", declines())
    repo.commit({f"retry{n}.py": sample.SOURCE for n in range(16)})
    for n in range(16):
        session = Conversation(repo)
        session.prompt()
        session.edit(f"retry{n}.py")
        session.stop()
    repo.settle()
    assert len(model.calls()) == 10
    assert [entry["outcome"] for entry in repo.log("selection")].count("budget") >= 6


def test_calls_in_flight_are_already_charged(chat, repo, model):
    model.script("selection", says(declines(), held=True))
    repo.configure({"model.calls_per_hour": 10})

    def call(_):
        with Project.at(repo.root) as project:
            try:
                call_model(project, REQUEST, dict)
            except ModelError as error:
                return error.code
        return "ok"

    with ThreadPoolExecutor(16) as pool:
        futures = [pool.submit(call, n) for n in range(16)]
        try:
            wait_until(lambda: len(model.calls()) + sum(future.done() for future in futures) == 16)
        finally:
            model.release()
    assert sorted(future.result() for future in futures) == ["budget"] * 6 + ["ok"] * 10


def test_another_session_cannot_spend_the_last_call(chat, repo, model):
    repo.configure(EAGER | {"model.calls_per_hour": 2})
    repo.commit({"other.py": sample.SOURCE})
    assert chat.turn().handle
    Conversation(repo).turn("other.py")
    assert len(model.calls()) == 1

    chat.prompt(sample.ANSWER)
    assert sample.FEEDBACK in chat.finish().person


def test_background_work_leaves_two_thirds_for_what_is_typed(chat, repo, model):
    repo.configure({"model.calls_per_hour": 6})

    def calls_allowed(background):
        with Project.at(repo.root) as project:
            for number in range(9):
                try:
                    call_model(project, REQUEST, dict, background=background)
                except ModelError as error:
                    assert error.code == "budget"
                    return number
        return None

    assert (calls_allowed(background=True), calls_allowed(background=False)) == (2, 4)


def test_a_typed_call_is_not_taken_from_the_backgrounds_share(chat, repo, model):
    repo.configure({"model.calls_per_hour": 3})
    with Project.at(repo.root) as project:
        call_model(project, REQUEST, dict)
    assert chat.turn().handle


def test_a_quiz_is_served_after_a_busy_hour(chat, repo, model):
    with Project.at(repo.root) as project:
        for number in range(14):
            calls.charge(project.store, "capture", "claude", None, time.time(), background=number < 10)
    repo.write(sample.PATH, sample.SOURCE.replace(sample.OLD, sample.NEW))
    [question] = repo.data("quiz")["questions"]
    assert question["question"] == sample.QUESTION
    assert repo.data("answer", question["id"], sample.ANSWER)["grade"] == 3


@pytest.mark.parametrize("command", ["", "/uptake:answer "])
def test_a_shown_questions_answer_is_graded_past_the_budget(chat, repo, model, command):
    repo.configure({"model.calls_per_hour": 1, "model.calls_per_day": 1})
    chat.turn()
    chat.prompt(f"{command}{sample.ANSWER}")
    assert sample.FEEDBACK in chat.finish().person


@pytest.mark.parametrize(("limit", "spent"), [(0, 0), (1, GRACE_PER_HOUR)])
def test_even_grading_has_a_limit(chat, repo, model, limit, spent):
    handle = chat.turn().handle
    repo.configure({"model.calls_per_hour": limit})
    with Project.at(repo.root) as project:
        for _ in range(spent):
            calls.charge(project.store, "grading", "claude", None, time.time())
    assert repo.data("answer", handle, sample.ANSWER)["grade"] is None
    assert not model.calls("grading")


def test_a_second_answer_past_the_budget_waits_and_the_person_is_told(chat, repo, model):
    repo.configure({"model.calls_per_hour": 1})
    repo.data("answer", chat.turn().handle, "True.")
    chat.prompt(f"/uptake:answer {sample.ANSWER}")
    assert "budget" in chat.finish().person
    chat.prompt("/status")
    assert not chat.finish()
    assert len(model.calls("grading")) == 1

    repo.data("config", "set", "model.calls_per_hour", "3")
    repo.settle()
    assert sample.FEEDBACK in chat.prompt("/status").person


@pytest.mark.parametrize(
    ("ages", "per_hour", "per_day", "wait"),
    [
        ([], 1, 1, 0),
        ([], 0, 9, float("inf")),
        ([600], 2, 9, 0),
        ([600, 1200], 2, 9, HOUR - 1200),
        ([2 * HOUR, 3 * HOUR], 9, 2, DAY - 3 * HOUR),
        ([-30 * DAY], 1, 1, 0),  # made while the clock was wrong
    ],
)
def test_when_the_next_call_is_allowed(repo, ages, per_hour, per_day, wait):
    now = 1_800_000_000
    with Project.at(repo.root) as project:
        for age in ages:
            calls.charge(project.store, "selection", "claude", None, now - age)
        assert calls.next_call_at(project.store, per_hour, per_day, now) == now + wait
