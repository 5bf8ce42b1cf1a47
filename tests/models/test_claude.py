"""How `claude -p` is called, and what is made of its replies."""

import json
from pathlib import Path

import pytest

from support import fake_claude as fake
from support import processes, sample
from support.replies import asks, declines
from uptake.models import claude as backend
from uptake.models.backend import ModelError, Request, Usage

REQUEST = Request("selection", "A role.", "A prompt about café.", {"properties": {"ask": {}}})


def test_the_nested_call_is_isolated_and_gets_its_prompt_on_stdin(chat, repo, model):
    chat.env["ANTHROPIC_API_KEY"] = "the-persons-own"
    repo.settle()
    chat.turn()
    [call] = model.calls()
    flags = {
        "-p",
        "--safe-mode",
        "--strict-mcp-config",
        "--disable-slash-commands",
        "--no-session-persistence",
    }
    assert flags <= set(call.argv)
    assert call.argv[call.argv.index("--tools") + 1] == ""
    assert call.env["CLAUDE_CODE_DISABLE_ATTACHMENTS"] == "1"
    assert call.env["ANTHROPIC_API_KEY"] == "the-persons-own"
    assert "--model=sonnet" in call.argv
    assert sample.NEW in call.stdin
    assert not call.stdin.lstrip().startswith("/")
    assert sample.SYMBOL not in " ".join(call.argv)
    assert not Path(call.cwd).is_relative_to(repo.root)
    assert not Path(call.cwd).exists()


def test_a_configured_model_is_one_argument(model):
    backend.call(REQUEST, "--tools Bash", 60)
    assert "--model=--tools Bash" in model.calls()[0].argv


def test_a_reply_comes_with_its_usage(model):
    response = backend.call(REQUEST, "", 60)
    assert response.data == asks()
    assert response.usage == Usage("scripted", 100, 10, 40, 7, fake.COST)
    assert model.calls()[0].stdin == REQUEST.prompt


def test_verbose_output_is_a_list_that_ends_with_the_result(model):
    events = [{"type": "system"}, json.loads(fake.says(declines()).stdout)]
    model.script("selection", fake.nonsense(json.dumps(events)))
    assert backend.call(REQUEST, "", 60).data == declines()


@pytest.mark.parametrize(
    ("act", "code"),
    [
        (fake.logged_out(0), "logged_out"),
        (fake.logged_out(1), "logged_out"),
        (fake.nonsense("Not logged in · Please run /login"), "logged_out"),
        (fake.fails(401), "logged_out"),
        (fake.fails(429), "rate_limited"),
        (fake.fails(529), "rate_limited"),
        (fake.fails(500), "failed"),
        (fake.prose(), "bad_reply"),
        (fake.prose("This code authenticates users at /login."), "bad_reply"),
        (fake.nonsense(), "bad_reply"),
        (fake.nonsense(""), "bad_reply"),
        (fake.nonsense("[]"), "bad_reply"),
        (fake.nonsense("[" * 100_000), "bad_reply"),
        (fake.nonsense("error: unknown option '--safe-mode'", 1), "failed"),
    ],
)
def test_each_failure_has_its_cause(model, act, code):
    model.script("selection", act)
    with pytest.raises(ModelError) as failure:
        backend.call(REQUEST, "", 60)
    assert failure.value.code == code


def test_a_child_that_outlives_the_cli_is_ended_and_not_waited_for(model):
    model.script("selection", fake.says(asks(), child=True))
    assert backend.call(REQUEST, "", 60).data == asks()
    processes.wait_until(lambda: not processes.running(model.folder), "the child to end")
