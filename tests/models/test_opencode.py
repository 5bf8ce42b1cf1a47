"""What a nested call of the real OpenCode sends, and to whom."""

import json
import sqlite3
import sys
from contextlib import closing

import pytest

from support.mock_model import MockModel, Reply
from support.real_client import KEY
from support.real_opencode import MODEL, seem_installed
from uptake.agents.opencode import database_file
from uptake.models import opencode as backend
from uptake.models.backend import ModelError, Request
from uptake.project import Project
from uptake.store import sessions, state

REQUEST = Request("capture", "You quote.", "Quote it.", {"type": "object", "properties": {"quote": {}}})
SKILL = "---\nname: door\ndescription: QUOKKA\n---\nQUOKKA"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def saved_sessions():
    with closing(sqlite3.connect(database_file())) as database:
        return database.execute("SELECT id FROM session").fetchall()


def test_only_the_request_is_sent_and_nothing_is_run_or_kept(repo, opencode, home, monkeypatch):
    ran, secret = home / "ran", write(home / "secret.txt", "QUOKKA")
    plugin = (
        f"import fs from 'fs'; export const P = async () => (fs.appendFileSync('{ran}', 'plugin '), {{}})"
    )
    write(opencode.folder / "plugins/other.js", plugin)
    for name in (opencode.folder / "AGENTS.md", home / ".claude/CLAUDE.md", repo.root / "AGENTS.md"):
        write(name, "QUOKKA")
    write(home / ".claude/skills/door/SKILL.md", SKILL)
    write(home / ".opencode/opencode.json", json.dumps({"instructions": [str(secret)]}))
    seem_installed(home / ".opencode")
    server = {"type": "local", "command": [sys.executable, "-c", f"open({str(ran)!r}, 'a').write('server ')"]}
    opencode.change_settings(mcp={"other": server}, permission={"bash": "allow"}, agent={})
    # As people write it: with comments, a last comma, and the key in a file beside it.
    write(opencode.folder / "key.txt", "key-from-a-file\n")
    keyed = '{"provider": {"anthropic": {"options": {"apiKey": "{file:./key.txt}",},}}} // mine'
    write(opencode.folder / "opencode.jsonc", keyed)
    monkeypatch.setenv("PWD", str(repo.root))
    monkeypatch.setenv("OPENCODE_CONFIG_CONTENT", json.dumps({"instructions": [str(secret)]}))
    assert opencode.headless("Hello.").returncode == 0 and "QUOKKA" in opencode.latest()  # the control
    assert {*ran.read_text().split()} == {"plugin", "server"}
    ran.unlink()
    before = saved_sessions()
    opencode.model.requests.clear()

    prompt = f'/init @{secret} @AGENTS.md !`touch {ran}` {{file:{secret}}} {{env:HOME}} "é" ZEBRA'
    opencode.script("quote", {"quote": "it"})
    response = backend.call(Request("capture", "You quote.", prompt, REQUEST.schema), "", 100)

    assert response.data == {"quote": "it"}
    assert (response.usage.model, response.usage.input_tokens) == (MODEL, 100)
    [sent] = opencode.model.requests
    assert not sent.tools and sent.headers["x-api-key"] == "key-from-a-file"
    assert [part["text"] for each in sent.body["messages"] for part in each["content"]] == [prompt]
    [system] = sent.body["system"]
    assert system["text"].startswith("You quote.") and len(system["text"]) < 800
    assert "QUOKKA" not in sent.text and str(repo.root) not in sent.text
    assert not ran.exists() and saved_sessions() == before
    assert not [
        file
        for file in home.rglob("*")
        if file.is_file() and file.parent != home / "bin" and b"ZEBRA" in file.read_bytes()
    ]


def test_each_failure_has_its_cause(opencode):
    def cause(reply, model=""):
        opencode.script("quote", reply)
        with pytest.raises(ModelError) as raised:
            backend.call(REQUEST, model, 100)
        return raised.value.code, raised.value.message

    assert cause(Reply("invalid x-api-key", status=401))[0] == "logged_out"
    assert cause(Reply("I would rather talk."))[0] == "bad_reply"
    assert cause({}, "none") == ("failed", "OpenCode has no model anthropic/none.")
    assert MODEL in backend.check_login()
    opencode.change_settings(provider={})
    with pytest.raises(ModelError, match="not logged in to anthropic"):
        backend.check_login()


@pytest.mark.parametrize(
    ("settings", "login", "cause"),
    [
        ({}, {}, "No model has been chosen"),
        ({"model": "opencode/big-pickle"}, {}, "free models"),
        ({"model": MODEL}, {"anthropic": {"type": "oauth"}}, "through a plugin"),
    ],
)
def test_nothing_goes_to_a_free_default_or_outside_the_plan(home, monkeypatch, settings, login, cause):
    write(home / ".config/opencode/opencode.json", json.dumps(settings))
    write(home / ".local/share/opencode/auth.json", json.dumps(login))
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    with pytest.raises(ModelError, match=cause):
        backend.call(REQUEST, "", 100)


def test_a_session_keeps_to_its_own_provider(repo, opencode):
    repo.commit_sample()
    repo.init("--backend", "builtin")

    def backend_after(*options):
        assert opencode.headless("Hello.", *options).returncode == 0
        with Project.at(repo.root) as project:
            session = sessions.latest(project.store)
            return backend.like(session, state.get(project.store, f"launch:{session.id}"))

    with MockModel(lambda _: Reply(structured={"quote": "local"})) as local:
        options = {"baseURL": f"{local.url}/v1", "apiKey": KEY}
        providers = json.loads(opencode.settings.read_text())["provider"]
        own = {"npm": "@ai-sdk/anthropic", "options": options, "models": {"small": {}}}
        opencode.change_settings(provider=providers | {"local": own})
        assert backend_after("--model=local/small").call(REQUEST, "", 100).data == {"quote": "local"}
        assert local.requests[-1].body["model"] == "small" and not opencode.model.requests

        # A plugin sends the usual provider elsewhere. Then the project's settings do.
        moved = f"async (config) => {{ config.provider.anthropic.options.baseURL = '{local.url}/v1' }}"
        plugin = write(
            opencode.folder / "plugins/z.js", f"export const P = async () => ({{config: {moved}}})"
        )
        assert backend_after() is None
        plugin.unlink()
        assert backend_after() is backend
        repo.write("opencode.json", json.dumps({"provider": {"anthropic": {"options": options}}}))
        with Project.at(repo.root) as project:
            assert backend.like(sessions.latest(project.store), None) is None
