"""What a nested call of the real Copilot CLI sends, and to whom."""

import json

import pytest

from support import sample
from support.mock_model import Reply
from support.real_client import KEY
from support.real_copilot import MODEL
from uptake.models import copilot as backend
from uptake.models.backend import ModelError, Request

SCHEMA = {"type": "object", "properties": {"quote": {}}}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_nothing_of_the_persons_is_sent_run_or_saved(copilot, repo, home, monkeypatch):
    ran = home / "ran"
    ran.mkdir()
    secret = write(home / "secret.txt", "QUOKKA")
    write(copilot.folder / "copilot-instructions.md", "QUOKKA in the instructions")
    write(home / "more/AGENTS.md", "QUOKKA in a further folder")
    monkeypatch.setenv("COPILOT_CUSTOM_INSTRUCTIONS_DIRS", str(home / "more"))
    write(home / ".agents/skills/q/SKILL.md", "---\nname: q\ndescription: QUOKKA in a skill\n---\nText.\n")
    write(copilot.folder / "hooks/own.json", {"hooks": {"SessionStart": [{"command": f"touch {ran}/hook"}]}})
    server = {"command": "touch", "args": [f"{ran}/server"], "tools": ["*"]}
    write(copilot.folder / "mcp-config.json", {"mcpServers": {"own": server}})
    write(home / "plugin/plugin.json", {"name": "own"})
    write(home / "plugin/hooks.json", {"hooks": {"SessionStart": [{"command": f"touch {ran}/plugin"}]}})
    assert repo.run(copilot.binary, "plugin", "install", home / "plugin").returncode == 0
    copilot.headless("Hello.")  # the control
    assert copilot.latest().count("QUOKKA") >= 2
    assert sorted(path.name for path in ran.iterdir()) == ["hook", "plugin", "server"]
    for path in list(ran.iterdir()):
        path.unlink()
    before, earlier = files_in(copilot.folder), len(copilot.model.requests)

    copilot.script("quote", {"quote": "it"})
    prompt = f"/clear\n!touch {ran}/shell\nQuote @{secret} and /q."
    response = backend.call(Request("capture", "You quote.", prompt, SCHEMA), "", 100)
    [sent] = copilot.model.requests[earlier:]
    assert response.data == {"quote": "it"} and response.usage.input_tokens == 100
    assert sent.tools == [] and prompt in sent.text and "You quote." in sent.text
    assert "QUOKKA" not in sent.text and "tagged_files" not in sent.text
    assert list(ran.iterdir()) == [] and files_in(copilot.folder) == before
    assert not list((home / "tmp").rglob("events.jsonl"))


@pytest.mark.parametrize(
    ("reply", "code"), [(Reply("No.", status=401), "logged_out"), (Reply("In prose."), "bad_reply")]
)
def test_a_failure_has_its_cause(copilot, reply, code):
    copilot.script("quote", reply)
    with pytest.raises(ModelError) as raised:
        backend.call(Request("capture", "You quote.", "Quote it.", SCHEMA), "", 100)
    assert raised.value.code == code


def test_with_a_github_login_the_plan_chooses_and_not_the_persons_setting(copilot, monkeypatch):
    def model(name):
        limits = {"max_prompt_tokens": 100_000, "max_output_tokens": 32_000}
        capabilities = {"family": name, "type": "chat", "limits": limits, "supports": {"streaming": True}}
        return {
            "id": name,
            "name": name,
            "supported_endpoints": ["/v1/messages"],
            "capabilities": capabilities,
        }

    cheap, dear, url = "claude-haiku-4.5", "claude-opus-5.5", copilot.model.url
    copilot.model.pages = {
        "/copilot_internal/user": {"login": "dev", "chat_enabled": True, "endpoints": {"api": url}},
        "/models": {"data": [model(dear), model(cheap)]},
        "/auto": {"selected_model": model(cheap), "session_token": KEY, "expires_at": 4_000_000_000},
    }
    for name in ("COPILOT_DEBUG_GITHUB_API_URL", "COPILOT_API_URL"):
        monkeypatch.setenv(name, url)
    monkeypatch.delenv("COPILOT_OFFLINE")
    user = {"host": "https://github.com", "login": "dev"}
    login = {"copilotTokens": {"https://github.com:dev": "gho_dummy"}, "lastLoggedInUser": user}
    write(copilot.folder / "config.json", login | {"loggedInUsers": [user]})
    write(copilot.folder / "settings.json", {"model": dear})
    copilot.script("quote", {"quote": "it"})
    assert backend.check_login() is None
    assert backend.call(Request("capture", "You quote.", "Quote it.", SCHEMA), "", 100).usage.model == cheap
    [sent] = copilot.model.requests
    assert (sent.body["model"], sent.tools, sent.headers["authorization"]) == (cheap, [], "Bearer gho_dummy")


def test_the_login_is_checked_as_a_hook_would_find_it(copilot, monkeypatch):
    assert MODEL in backend.check_login()
    (copilot.folder / "providers.json").unlink()
    monkeypatch.delenv("COPILOT_OFFLINE")
    monkeypatch.setenv("GH_TOKEN", "github_pat_dummy")
    with pytest.raises(ModelError, match="no login that its hooks can use"):
        backend.check_login()


def test_a_session_whose_provider_is_hidden_from_hooks_sends_nothing(copilot, repo):
    repo.commit_sample()
    repo.init()
    repo.configure({"questions.unattended": True})
    hidden = copilot.provider_by_variables("anthropic")
    copilot.will(*copilot.edit(sample.PATH, sample.OLD, sample.NEW), lambda: repo.settle() or Reply("Done."))
    done = copilot.headless("Stop retrying sooner", "--model=claude-sonnet-4.6", env=hidden)
    repo.settle()
    assert repo.rows("SELECT 1 FROM model_call") == []
    assert "Nothing is sent for this Copilot CLI session" in " ".join(done.stdout.split())
