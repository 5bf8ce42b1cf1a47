"""A session's words reach only its own provider, whoever makes the call."""

import json

import pytest

from support import sample
from support.conversation import Conversation
from support.mock_model import MockModel
from support.repository import EAGER
from uptake.models import claude as claude_backend
from uptake.models.backend import Request

LOCAL = {"ANTHROPIC_BASE_URL": "http://127.0.0.1:9"}


@pytest.fixture
def chats(repo, model):
    """A session with a provider of its own, then one with the usual provider."""
    repo.commit_sample()
    repo.init()
    model.script("signals", {"signals": []})
    model.script("proposals", {"proposals": [], "hypotheses": []})
    both = Conversation(repo, env=LOCAL), Conversation(repo, env={"ANTHROPIC_API_KEY": "another"})
    for chat in both:
        chat.start()
        repo.settle()
    return both


def sent(model, is_local):
    return "".join(call.stdin for call in model.calls() if ("ANTHROPIC_BASE_URL" in call.env) == is_local)


@pytest.mark.parametrize("env", [{}, LOCAL], ids=["usual", "local"])
@pytest.mark.parametrize("step", [1, -1])
def test_a_wrap_up_of_several_sessions_sends_each_only_to_its_own(repo, model, chats, env, step):
    said = ["No, never feed the quokka.", "No, always date each wombat."]
    for chat, text in [*zip(chats, said, strict=True)][::step]:
        repo.data("note", text, "--kind=correction", "--session", chat.session)
    result = repo.json("wrap-up", "--session", chats[0].session, "--include", chats[1].session, env=env)
    assert ("quokka" in sent(model, bool(env)), "wombat" in sent(model, bool(env))) == (bool(env), not env)
    assert "Nothing is sent" in str(result["warnings"])
    assert "quokka" in str(result["data"]) and "wombat" in str(result["data"])


def test_a_rejected_proposal_stays_with_its_sessions_provider(repo, model, chats):
    local, usual = chats
    repo.data("reject", repo.remember("Never feed the quokka.", "--propose", "--session", local.session))
    repo.data("note", "No, always date each wombat.", "--kind=correction", "--session", usual.session)
    repo.data("wrap-up", "--session", usual.session)
    assert "wombat" in sent(model, False) and "quokka" not in sent(model, False)


def test_lessons_are_indexed_only_by_their_sessions_provider(repo, model, chats):
    local, usual = chats
    repo.remember("Feed the quokka at noon.", "--session", local.session)
    repo.remember("Date each wombat.", "--session", usual.session)
    for chat in (usual, local):
        repo.rows("UPDATE job SET due_at = 0")
        chat.start("resume")
        repo.settle()
    assert "wombat" in sent(model, False) and "quokka" not in sent(model, False)
    assert "quokka" in sent(model, True) and "wombat" not in sent(model, True)


def test_a_question_and_its_answer_stay_with_their_sessions_provider(repo, model, chats):
    local, usual = chats
    repo.configure(EAGER)
    handle = local.turn().handle
    assert "Nothing is sent" in str(repo.json("answer", handle, sample.ANSWER)["warnings"])
    usual.turn(sample.PATH, ">= 500", "> 500")
    assert sent(model, False) and sample.QUESTION not in sent(model, False)


def test_a_terminal_reaches_the_endpoint_that_the_users_settings_name(repo, model, chats, home):
    (home / ".claude").mkdir(exist_ok=True)
    (home / ".claude/settings.json").write_text(json.dumps({"env": LOCAL}))
    repo.data("note", "No, never feed the quokka.", "--kind=correction", "--session", chats[0].session)
    assert repo.json("wrap-up", "--session", chats[0].session)["warnings"] == []
    assert model.calls("proposals")


def test_a_nested_claude_code_takes_its_endpoint_from_those_settings(claude, home, monkeypatch):
    (home / ".claude").mkdir(exist_ok=True)
    (home / ".claude/settings.json").write_text(json.dumps({"env": {"ANTHROPIC_BASE_URL": claude.model.url}}))
    claude.script("quote", {"quote": "it"})
    request = Request("capture", "You quote.", "Quote it.", {"type": "object", "properties": {"quote": {}}})
    with MockModel(claude._reply) as other:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", other.url)
        assert claude_backend.call(request, "", 100).data == {"quote": "it"}
    assert not other.requests


@pytest.mark.parametrize(("backend", "added"), [("codex", "its tools"), ("gemini", "the date")])
def test_a_dry_run_says_what_the_client_adds(repo, backend, added):
    repo.commit_sample()
    repo.configure({"model.backend": backend})
    assert added in repo.uptake("quiz", "--dry-run").stdout
