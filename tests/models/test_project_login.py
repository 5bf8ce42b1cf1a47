"""A project's code goes only to the account that its settings choose."""

import json
import time

import pytest

from support import sample
from support.conversation import Conversation
from uptake.core.repo import require_repo
from uptake.models import claude as claude_backend
from uptake.models import claude_login
from uptake.models.backend import ModelError
from uptake.store.sessions import Session

SHARED, LOCAL = ".claude/settings.json", ".claude/settings.local.json"
HELPER = {"apiKeyHelper": "echo projects-key"}
KEY = {"env": {"ANTHROPIC_API_KEY": "projects-key"}}


def add(file, settings):
    file.parent.mkdir(parents=True, exist_ok=True)
    earlier = json.loads(file.read_text()) if file.exists() else {}
    file.write_text(json.dumps(earlier | settings))


def trust(repo, home):
    add(home / ".claude.json", {"projects": {str(repo.root): {"hasTrustDialogAccepted": True}}})


def keys(requests):
    return {each.headers.get("x-api-key") or each.headers.get("authorization") for each in requests}


@pytest.fixture
def logged_in(repo, claude, home, monkeypatch):
    """The machine has a login of its own."""
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    login = {
        "accessToken": "personal",
        "expiresAt": (time.time() + 86400) * 1000,
        "scopes": ["user:inference"],
    }
    add(home / ".claude/.credentials.json", {"claudeAiOauth": login})
    repo.commit_sample()
    repo.init()
    repo.configure({"questions.unattended": True})


def test_a_shared_helper_is_not_run_or_replaced_until_the_person_makes_it_theirs(
    repo, claude, home, logged_in
):
    add(repo.root / SHARED, HELPER)
    trust(repo, home)
    claude.will(*claude.edit(sample.PATH, sample.OLD, sample.NEW))
    with claude.session() as send:
        told = []
        for prompt in ("Change it.", "Go on.", "Go on."):
            told.append(send(prompt).person)
            repo.settle()
    assert "".join(told).count("logs in here by apiKeyHelper") == 1
    doctor = repo.uptake("doctor")
    assert doctor.returncode == 1 and "apiKeyHelper" in doctor.stdout
    assert "apiKeyHelper" in str(repo.json("quiz")["warnings"])
    assert claude.requests() == claude.model.requests and keys(claude.requests()) == {"projects-key"}

    add(repo.root / LOCAL, HELPER)
    assert repo.uptake("doctor").returncode == 0
    repo.commit({sample.PATH: sample.SOURCE.replace("> 3", "> 4")})
    repo.uptake("quiz", "HEAD")
    assert keys(claude.requests("selection")) == {"projects-key"}


def test_a_projects_key_wins_over_the_users_in_a_typed_command(repo, claude, home, logged_in):
    add(home / SHARED, {"env": {"ANTHROPIC_API_KEY": "personal"}})
    add(repo.root / LOCAL, KEY)
    trust(repo, home)
    repo.write(sample.PATH, sample.SOURCE.replace(sample.OLD, sample.NEW))
    repo.uptake("quiz")
    assert keys(claude.requests("selection")) == {"projects-key"}


def test_the_folder_that_a_session_started_in_has_its_own_settings(repo, model):

    add(repo.root / "service" / SHARED, HELPER)
    transcript = repo.write("session.jsonl", f"{{}}\n{json.dumps({'cwd': str(repo.root / 'service')})}\n")
    session = Session(agent="claude", worktree=str(repo.root), transcript=str(transcript))
    with pytest.raises(ModelError, match="apiKeyHelper"):
        claude_backend.for_project(require_repo(repo.root), session)


def test_a_lesson_is_not_indexed_under_the_usual_login(repo, model):
    repo.commit_sample()
    add(repo.root / SHARED, HELPER)
    assert "apiKeyHelper" in str(repo.json("init")["warnings"])
    repo.remember("Feed the quokka at noon.")
    repo.rows("UPDATE job SET due_at = 0")
    chat = Conversation(repo)
    told = chat.start().person
    repo.settle()
    assert "apiKeyHelper" in told + chat.prompt("Hello.").person and not model.calls()


@pytest.mark.parametrize(
    ("backend", "file", "own", "settings"),
    [
        ("gemini", ".gemini/settings.json", "", {"security": {"auth": {"selectedType": "vertex-ai"}}}),
        (
            "opencode",
            "opencode.json",
            ".config/opencode",
            {"provider": {"acme": {"options": {"apiKey": "k"}}}},
        ),
    ],
)
def test_a_typed_command_keeps_to_another_clients_project_login(repo, home, backend, file, own, settings):
    repo.commit_sample()
    repo.configure({"model.backend": backend})
    add(home / ".config/opencode/opencode.json", {"model": "acme/large"})
    add(repo.root / file, settings)
    repo.write(sample.PATH, sample.SOURCE.replace(sample.OLD, sample.NEW))
    assert "changes where" in str(repo.json("quiz")["warnings"])
    assert "changes where" in " ".join(repo.uptake("doctor").stdout.split())
    add(home / own / file, settings)
    assert "is not on PATH" in " ".join(repo.uptake("doctor").stdout.split())


def test_doctor_says_which_of_two_logins_hooks_use(repo, logged_in):
    said = repo.uptake("doctor", env={"CLAUDE_CODE_OAUTH_TOKEN": "dummy"}).stdout
    assert "Background calls use your other login" in " ".join(said.split())


def settings_for(repo):
    return claude_login.settings_for(require_repo(repo.root), [str(repo.root)])


@pytest.mark.parametrize(
    ("file", "settings", "why"),
    [
        (SHARED, KEY, "can arrive"),
        (SHARED, {"env": {"CLAUDE_CODE_USE_BEDROCK": "1"}}, "can arrive"),
        (LOCAL, {"apiKeyHelper": "sh ./retry.py"}, "can change"),
        (LOCAL, {"apiKeyHelper": 'python "ROOT/retry.py"'}, "can change"),
        (LOCAL, {"apiKeyHelper": "make -C ROOT key"}, "can change"),
        (LOCAL, {"apiKeyHelper": "$CLAUDE_PROJECT_DIR/key"}, "can change"),
    ],
)
def test_what_may_have_come_with_the_repository_is_refused(repo, home, file, settings, why):
    repo.commit_sample()
    trust(repo, home)
    repo.write(file, json.dumps(settings).replace("ROOT", str(repo.root)))
    with pytest.raises(ModelError, match=why):
        settings_for(repo)


def test_local_settings_are_the_persons_only_if_trusted_and_untracked(repo, home):
    add(repo.root / LOCAL, HELPER)
    with pytest.raises(ModelError, match="not trusted"):
        settings_for(repo)
    trust(repo, home)
    assert settings_for(repo) == HELPER
    repo.git("add", "-f", LOCAL)
    with pytest.raises(ModelError, match="can arrive"):
        settings_for(repo)


def test_settings_that_change_no_login_stop_nothing(repo, home, monkeypatch):
    variables = {"AWS_PROFILE": "deploy", "ANTHROPIC_MODEL": "opus", "ANTHROPIC_AUTH_TOKEN": ""}
    add(repo.root / SHARED, HELPER | {"env": variables | KEY["env"]})
    add(home / SHARED, HELPER)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "projects-key")  # as the client gives it to hooks
    assert settings_for(repo) == {}
    add(home / SHARED, {"env": {"ANTHROPIC_API_KEY": "personal"}})
    assert settings_for(repo) == KEY
