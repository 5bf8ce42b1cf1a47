"""Question, wrong answer, feedback and "why?" in every real client, with a grader that takes its time."""

import threading
import time

import pytest

from support import sample
from support.mock_model import Reply
from support.replies import grades, not_an_answer
from support.terminal import Terminal
from uptake.agents.event import VOUCHING

WRONG, CORRECTION = (
    "It returns True, as 503 is a server error.",
    "It returns False before it looks at the status.",
)
# Tools for which no hook of ours runs.
UNHOOKED = {
    "claude": Reply(
        tool="Agent", args={"description": "Look", "prompt": "Look round.", "subagent_type": "none"}
    ),
    "codex": Reply(tool="exec", args="text(1 + 1)"),
    "gemini": Reply(tool="list_directory", args={"dir_path": "."}),
    "copilot": Reply(tool="glob", args={"pattern": "*.py"}),
}


def set_up(client, repo, monkeypatch, delay):
    """`delay` is called before each grading reply."""
    client.script("signals", {"signals": []})
    client.script("grading", grades(0, CORRECTION))
    scripted = client.model.script

    def reply(request):
        if "is_answer" in client.properties(request):
            delay()
        return scripted(request)

    monkeypatch.setattr(client.model, "script", reply)
    repo.commit_sample()
    repo.init()
    repo.configure({"questions.unattended": True, "model.timeout_seconds": 200})
    repo.settle()
    client.will(*client.edit(sample.PATH, sample.OLD, sample.NEW), lambda: repo.settle() or Reply("Done."))


def test_the_screens_in_claude_code(repo, claude, monkeypatch):
    set_up(claude, repo, monkeypatch, lambda: time.sleep(8))
    with Terminal(claude) as terminal:
        terminal.type("Stop retrying sooner")
        terminal.wait_for(sample.QUESTION)
        assert terminal.shows(f"2 + if {sample.NEW}")
        claude.will(Reply(VOUCHING))
        terminal.type(WRONG)
        terminal.wait_for(f"0/3, missed. {CORRECTION} Expected answer: {sample.KEY}")
        assert not any(sample.KEY in request.text for request in claude.requests())
        claude.will(Reply("The limit is checked first."))
        terminal.type("Why?")
        terminal.wait_for("The limit is checked first.")
        print(terminal.screen())
    assert all(part in claude.latest() for part in (f"Their answer: {WRONG}", "0/3", sample.KEY))


@pytest.mark.parametrize("agent", ["codex", "gemini", "copilot"])
def test_feedback_comes_with_the_reply_to_a_late_answer(agent, repo, request, monkeypatch):
    client = request.getfixturevalue(agent)
    set_up(client, repo, monkeypatch, lambda: time.sleep(2))
    # Gemini CLI can take most of the wait just to start, so the grader is another back end's there.
    if agent == "gemini":
        grader = request.getfixturevalue("model")
        grader.script("grading", not_an_answer(), grades(0, CORRECTION))
        repo.configure({"model.backend": "claude", "model.any_client": True, "questions.unattended": True})
    with client.session() as send:
        asked = send("Stop retrying sooner").person
        assert sample.QUESTION in asked and f"if {sample.NEW}:" in asked
        client.script("grading", not_an_answer())
        send("Thanks.")
        repo.settle()
        client.script("grading", grades(0, CORRECTION))
        client.will(Reply(VOUCHING))
        feedback = send(WRONG).person
        print(asked, feedback, sep="\n\n")
        assert CORRECTION in feedback and sample.KEY in feedback
        assert sample.KEY in send("Why?").agent


@pytest.mark.parametrize("agent", UNHOOKED)
def test_a_tool_that_no_hook_sees_spares_the_turn_its_wait(agent, repo, request, monkeypatch):
    client, released = request.getfixturevalue(agent), threading.Event()
    set_up(client, repo, monkeypatch, released.wait)
    try:
        with client.session() as send:
            assert sample.QUESTION in send("Stop retrying sooner").person
            client.will(UNHOOKED[agent], Reply("Nothing else calls it."))
            assert not send("Look for its callers").person  # a wait in vain would say so
    finally:
        released.set()
