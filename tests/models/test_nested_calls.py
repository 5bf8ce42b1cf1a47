"""What a nested call of the real Codex or Gemini CLI sends, and to whom."""

import base64
import json
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from support import sample
from support.mock_model import MockModel
from uptake.models import codex as codex_backend
from uptake.models import gemini as gemini_backend
from uptake.models.backend import ModelError, Request
from uptake.models.client_home import linked

REQUEST = Request("capture", "You quote.", "Quote it.", {"type": "object", "properties": {"quote": {}}})


@pytest.mark.parametrize("name", ["AGENTS.md", "AGENTS.override.md"])
def test_codex_sends_none_of_the_persons_instructions(codex, home, name):
    (home / ".codex" / name).write_text("The door code is QUOKKA.")
    assert codex.headless("Hello.").returncode == 0 and "QUOKKA" in codex.latest()  # the control
    codex.script("quote", {"quote": "it"})
    assert codex_backend.call(REQUEST, "", 100).data == {"quote": "it"}
    [sent] = codex.requests("quote")
    assert "QUOKKA" not in sent.text and str(home) not in sent.text
    said = [item for item in sent.body["input"] if item.get("role") == "user"]
    assert [part["text"] for item in said for part in item["content"]] == [REQUEST.prompt]


def token(**claims):
    parts = (json.dumps(part).encode() for part in ({"alg": "none"}, claims, "signature"))
    return ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)


def test_a_token_that_codex_refreshes_is_saved_for_the_person(codex, home, monkeypatch):
    fresh = {"id_token": token(), "access_token": token(exp=4_000_000_000), "refresh_token": "second"}

    class Issuer(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(fresh).encode())

    lapsed = {"id_token": token(), "access_token": token(exp=1), "refresh_token": "first", "account_id": "a"}
    login = home / ".codex/auth.json"
    login.write_text(json.dumps({"tokens": lapsed, "last_refresh": "2020-01-01T00:00:00Z"}))
    (home / ".codex/AGENTS.md").write_text("QUOKKA")
    settings = codex.config.read_text().replace('env_key = "OPENAI_API_KEY"', "requires_openai_auth = true")
    codex.config.write_text(f'chatgpt_base_url = "{codex.model.url}"\n{settings}')
    monkeypatch.delenv("OPENAI_API_KEY")
    codex.script("quote", {"quote": "it"})
    with HTTPServer(("127.0.0.1", 0), Issuer) as issuer:
        threading.Thread(target=issuer.serve_forever, daemon=True).start()
        monkeypatch.setenv("CODEX_REFRESH_TOKEN_URL_OVERRIDE", f"http://127.0.0.1:{issuer.server_port}")
        try:
            codex_backend.call(REQUEST, "", 100)
        finally:
            issuer.shutdown()
    [sent] = codex.requests("quote")
    assert f"Bearer {fresh['access_token']}" in sent.headers.values() and "QUOKKA" not in sent.text
    assert json.loads(login.read_text())["tokens"]["refresh_token"] == "second"


def test_a_login_that_is_saved_by_renaming_reaches_the_original(tmp_path):
    original, link = tmp_path / "login.json", tmp_path / "home/login.json"
    original.write_text("first")
    with linked({link: original}):
        assert link.is_symlink()
        link.with_name("draft").write_text("second")
        os.replace(link.with_name("draft"), link)
    assert original.read_text() == "second" and original.stat().st_mode & 0o077 == 0


def test_nothing_is_sent_where_the_login_cannot_be_had_without_the_instructions(codex, home):
    (home / ".codex/AGENTS.md").write_text("QUOKKA")
    codex.config.write_text('cli_auth_credentials_store = "keyring"\n')
    with pytest.raises(ModelError, match="Nothing is sent"):
        codex_backend.call(REQUEST, "", 100)


def test_gemini_sends_none_of_the_persons_instructions(gemini, home):
    (home / ".git").mkdir()  # dotfiles
    (home / "notes").mkdir()
    for name in (".gemini/GEMINI.md", ".gemini/rules.txt", "GEMINI.md", "notes/GEMINI.md"):
        (home / name).write_text(f"QUOKKA in {name}")
    context = {"fileName": ["rules.txt"], "includeDirectories": [str(home / "notes")]}
    gemini.settings.write_text(json.dumps(json.loads(gemini.settings.read_text()) | {"context": context}))
    gemini.script("quote", {"quote": "it"})
    assert gemini_backend.call(REQUEST, "", 100).data == {"quote": "it"}
    [sent] = gemini.model.requests
    # The client names its temporary folder, which in these tests is under the home.
    assert "QUOKKA" not in sent.text and str(home) not in sent.text.replace(str(home / "tmp"), "")


def work(repo, codex, *options):
    """One turn that changes the sample. Returns what the client printed."""
    codex.will(*codex.edit(sample.PATH, sample.OLD, sample.NEW))
    done = repo.run(codex.binary, "exec", "--sandbox=workspace-write", *options, "-", stdin="Change it.")
    assert done.returncode == 0, done.stderr
    repo.settle()


@pytest.fixture
def local(repo, codex):
    """A second provider, beside the default one."""
    repo.commit_sample()
    repo.init("--agent", "codex")
    repo.configure({"questions.unattended": True})
    codex.trust_hooks()
    with MockModel(codex._reply) as server:
        provider = f'[model_providers.local]\nname = "local"\nbase_url = "{server.url}/v1"\n'
        codex.config.write_text(f"{codex.config.read_text()}\n{provider}")
        yield server


def test_a_session_under_a_profile_stays_with_its_provider(repo, codex, local, home):
    (home / ".codex/local.config.toml").write_text('model_provider = "local"\n')
    work(repo, codex, "--profile", "local")
    assert not codex.model.requests
    assert any(request.properties and sample.NEW in request.text for request in local.requests)


@pytest.mark.parametrize("setting", ['model_provider="local"', 'model_providers.mock.base_url="{url}/v1"'])
def test_a_provider_that_cannot_be_reproduced_is_sent_nothing(repo, codex, local, setting):
    work(repo, codex, "-c", setting.format(url=local.url))
    assert not codex.model.requests and not any(request.properties for request in local.requests)
    assert len(repo.rows("SELECT * FROM notice WHERE text LIKE '%Nothing is sent for this Codex%'")) == 1


def test_another_clients_default_back_end_gets_nothing(repo, codex, local, model):
    repo.configure({"model.backend": "claude"})
    work(repo, codex)
    assert codex.requests("selection") and not model.calls()
