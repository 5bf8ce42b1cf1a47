"""The real Claude Code, started as an editor or the desktop app starts it."""

import json

import pytest

from support import sample
from support.conversation import block_in
from support.mock_model import Reply
from support.real_client import KEY
from uptake.agents.event import VOUCHING


@pytest.fixture
def editor(repo, claude):
    approved = {"customApiKeyResponses": {"approved": [KEY[-20:]]}}  # or an editor does not use that key
    (claude.home / ".claude.json").write_text(json.dumps(approved))
    claude.script("signals", {"signals": []})
    repo.commit_sample()
    repo.init()
    repo.configure({"model.timeout_seconds": 200})
    repo.settle()
    claude.will(*claude.edit(sample.PATH, sample.OLD, sample.NEW), lambda: repo.settle() or Reply("Done."))
    return claude


def test_the_agent_says_the_question_the_feedback_and_a_commands_reply(repo, editor, monkeypatch):
    said = []

    def relays():
        said.append(" ".join(block_in(editor.latest()).split()))
        return Reply(block_in(editor.latest()))

    monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", "claude-vscode")
    with editor.session() as send:
        editor.will(relays)
        assert not send("Stop retrying sooner").person
        assert sample.QUESTION in said[0] and len(repo.rows("SELECT 1 FROM showing")) == 1
        assert not any(sample.KEY in request.text for request in editor.requests())
        editor.will(lambda: repo.settle() or Reply(VOUCHING), relays)
        send(sample.ANSWER)
        assert f"{sample.FEEDBACK} Expected answer: {sample.KEY}" in said[1]
        editor.will(relays)
        earlier = len(editor.requests())
        send("/uptake:pause")
        assert "uptake is paused" in said[2] and len(editor.requests()) == earlier + 1


def test_an_agent_that_does_not_say_it_is_asked_once_and_nothing_counts(repo, editor, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", "claude-desktop")
    with editor.session() as send:
        send("Stop retrying sooner")
    assert ["<uptake-message>" in request.text for request in editor.requests()] == [False] * 3 + [True]
    assert repo.rows("SELECT 1 FROM showing") == []
