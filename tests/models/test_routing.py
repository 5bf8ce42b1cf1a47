"""A session's words reach only its own provider, whoever makes the call."""

import pytest

from support.conversation import Conversation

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
