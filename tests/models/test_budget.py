"""The budget of model calls: charged first, shared by all, and grading has first claim."""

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
from uptake.models.call import call_model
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


def test_the_last_call_is_kept_for_the_open_questions_answer(chat, repo, model):
    repo.configure(EAGER | {"model.calls_per_hour": 2})
    repo.commit({"other.py": sample.SOURCE})
    assert chat.turn().handle
    Conversation(repo).turn("other.py")
    assert len(model.calls()) == 1

    chat.prompt(sample.ANSWER)
    assert sample.FEEDBACK in chat.finish().person


def test_an_answer_past_the_budget_waits_and_the_person_is_told(chat, repo, model):
    repo.configure({"model.calls_per_hour": 1})
    chat.turn()
    chat.prompt(f"/uptake:answer {sample.ANSWER}")
    assert "budget" in chat.finish().person
    chat.prompt("/status")
    assert not chat.finish()
    assert model.calls("grading") == []

    repo.data("config", "set", "model.calls_per_hour", "2")
    chat.prompt("/status")
    assert sample.FEEDBACK in chat.finish().person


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
