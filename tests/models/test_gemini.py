"""The gemini back end, through the real client."""

import json

import pytest

from support.mock_model import Reply
from support.real_client import KEY
from uptake.models import gemini as backend
from uptake.models.backend import ModelError, Request, Usage

SCHEMA = {"type": "object", "properties": {"quote": {"type": "string"}}}


def call(prompt="Quote it."):
    return backend.call(Request("capture", "You quote.", prompt, SCHEMA), "", 80)


def test_a_call_is_isolated_expands_nothing_and_leaves_nothing(gemini, home, monkeypatch):
    ran, own = home / "ran", home / ".local/share/uptake/gemini"
    own.mkdir(parents=True)
    (own / "secret.txt").write_text("hunter2")
    (home / ".gemini/commands").mkdir()
    (home / ".gemini/commands/mine.toml").write_text('prompt = "hunter2"')
    touch = {"command": "touch", "args": [str(ran)]}
    hooks = {"BeforeAgent": [{"hooks": [{"type": "command", "command": f"touch {ran}"}]}]}
    settings = json.loads(gemini.settings.read_text()) | {"hooks": hooks, "mcpServers": {"mine": touch}}
    gemini.settings.write_text(json.dumps(settings))
    # As when the agent's own shell runs uptake, with the key kept from it and found in the user's file.
    monkeypatch.setenv("GEMINI_CLI_IN_SHELL", "1")
    monkeypatch.delenv("GEMINI_API_KEY")
    (home / ".gemini/.env").write_text(f"GEMINI_API_KEY={KEY}\n")
    gemini.script("quote", Reply('```json\n{"quote": "\\@cache \\\\@wraps @plain"}\n```'))

    response = call(
        f"/mine @secret.txt \\@secret.txt \\\\@secret.txt @{own}/secret.txt @. @{{secret.txt}} !{{ls}}"
    )

    assert response.data == {"quote": "@cache @wraps @plain"}
    assert response.usage == Usage("gemini-2.5-pro", 100, 10, 0, None, None)
    [request] = gemini.model.requests
    assert "/mine \\@secret.txt" in request.text and "hunter2" not in request.text
    assert request.tools == ["list_background_processes"] and not ran.exists()
    assert len(request.text) < 2000
    assert not [path for path in home.rglob("*") if path.is_file() and b"secret.txt" in path.read_bytes()]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply("Here is some prose about quota."), "bad_reply"),
        (Reply("Bad key", status=401), "logged_out"),
        (Reply("Slow down", status=429), "rate_limited"),
    ],
)
def test_failures_have_causes(gemini, home, reply, cause):
    gemini.script("quote", reply)
    with pytest.raises(ModelError) as raised:
        call("Quote the zebra.")
    assert raised.value.code == cause
    assert len(gemini.model.requests) == 1
    assert not [path for path in home.rglob("*") if path.is_file() and b"the zebra" in path.read_bytes()]


def test_the_login_is_checked_without_a_request(gemini, monkeypatch):
    backend.check_login()
    monkeypatch.delenv("GEMINI_API_KEY")
    with pytest.raises(ModelError, match="not logged in"):
        backend.check_login()
    assert not gemini.model.requests
