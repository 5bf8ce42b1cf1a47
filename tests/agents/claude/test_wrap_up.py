"""Wrap-up in the real Claude Code."""

import re

import pytest

from support.mock_model import Reply
from support.terminal import Terminal

RULE = "Never mock the database in integration tests."
CORRECTION = f"No, {RULE.lower()}"


@pytest.fixture(autouse=True)
def set_up(repo, claude):
    repo.commit_sample()
    repo.init("--backend=builtin")


def latest(claude):
    """All that the agent was last sent."""
    return [request for request in claude.requests() if request.tools][-1].text


def runs(claude, name):
    """The agent runs that command as its instructions spell it, for the last proposal that it was shown."""

    def step():
        command = re.findall(rf"`([^`\n]*uptake[^`\n]* {name} [^`\n]*)`", latest(claude))
        handles = re.findall(r"(l-[0-9a-f]+) · behaviour", latest(claude))
        command = next(
            each for each in reversed(command) if not re.search("--route|--include|--no-check", each)
        )
        return Reply(tool="Bash", args={"command": command.replace("ID…", "".join(handles[-1:]))})

    return step


def test_a_rule_approved_in_the_conversation_reaches_the_next_session_once(repo, claude):
    options = [{"label": label, "description": f"{label} this rule."} for label in ("Approve", "Reject")]
    question = {"question": "Keep it?", "header": "Proposal", "options": options, "multiSelect": False}
    # With no permission beyond what the command grants itself.
    with Terminal(claude, permissions=("--permission-mode=default",)) as terminal:
        claude.will(Reply("I will use a fake."), Reply("Understood."))
        terminal.type("Test the orders module.")
        terminal.wait_for("I will use a fake.")
        terminal.type(CORRECTION)
        terminal.wait_for("Understood.")
        asks = Reply(tool="AskUserQuestion", args={"questions": [question]})
        claude.will(asks, runs(claude, "approve"), Reply("It is kept."))
        terminal.type("/uptake:wrap-up")
        terminal.wait_for(options[0]["description"])
        assert f"+- {RULE}" in latest(claude) and repo.recall() == []
        terminal.choose(options[0]["description"])
        terminal.wait_for("It is kept.")
    with claude.session() as send:
        send("Should I mock the database in the integration tests?")
    assert latest(claude).count(RULE) == 1 and RULE in repo.read("CLAUDE.md")
    assert repo.data("wrap-up", "--all")["proposals"] == []


def test_loop_may_scan_and_wrap_up(repo, claude):
    with claude.session(permissions=()) as send:
        send("Test the orders module.")
        send(CORRECTION)
        claude.will(runs(claude, "scan"))
        send("/uptake:loop the context is nearly full")
        assert "the context is nearly full" in latest(claude)
        assert repo.data("status")["wrap_up"] == {"signals": 1, "proposals": 0}
        claude.will(runs(claude, "wrap-up"), runs(claude, "approve"))
        send("/uptake:loop I am finished, and I approve that rule")
    assert [lesson["content"] for lesson in repo.data("recall")["lessons"]] == [RULE]
