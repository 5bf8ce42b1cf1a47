"""Every login gets questions, or the truth about why not."""

import json
import shutil
import sys

import pytest

from support import sample
from uptake.core.clients import CLIENTS
from uptake.models import gemini as gemini_backend
from uptake.models.backend import ModelError
from uptake.models.client_program import find_program

CLAUDE = CLIENTS["claude"]


def set_up(repo):
    repo.commit_sample()
    repo.init()
    repo.configure({"questions.unattended": True})


def work(repo, claude):
    """A session that changes the sample. Returns what the person was told."""
    claude.will(*claude.edit(sample.PATH, sample.OLD, sample.NEW))
    with claude.session() as send:
        told = [send("Change it.").person]
        for _ in range(2):
            repo.settle()
            told.append(send("Go on.").person)
    repo.settle()
    return "\n".join(told)


def test_tests_find_no_client_of_the_contributors():
    assert not any(map(find_program, CLIENTS.values()))


def test_an_editors_own_program_serves_typed_commands(repo, model, home):
    folder = home / ".vscode/extensions/anthropic.claude-code-2.1.0-linux-x64/resources/native-binary"
    folder.mkdir(parents=True)
    model.executable.rename(folder / "claude")
    repo.commit_sample()
    assert not repo.json("init").get("warnings")
    repo.write(sample.PATH, repo.read(sample.PATH).replace(sample.OLD, sample.NEW))
    repo.uptake("quiz")
    assert model.calls("selection")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows a process's program")
@pytest.mark.parametrize("in_repository", [False, True])
def test_the_program_that_runs_the_hooks_is_used_unless_it_came_with_the_repository(
    repo, claude, home, in_repository
):
    folder = (repo.root if in_repository else home) / "app"
    folder.mkdir()
    set_up(repo)
    repo.write(".gitignore", "app/\n")
    program = folder / "claude"
    shutil.copy(claude.binary, program)
    claude.binary.unlink()
    claude.binary = program
    try:
        told = work(repo, claude)
        assert find_program(CLAUDE) == (None if in_repository else str(program))
    finally:
        program.unlink()  # it is large
    assert bool(claude.requests("selection")) != in_repository
    assert ("is not on PATH" in told) == in_repository


@pytest.mark.parametrize("login", ["CLAUDE_CODE_OAUTH_TOKEN", "apiKeyHelper"])
def test_a_login_that_hooks_lack_is_reported_until_it_is_mended(repo, claude, home, monkeypatch, login):
    helper = json.dumps({"apiKeyHelper": "echo dummy"})
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    if login == "apiKeyHelper":
        repo.write(".claude/settings.json", helper)
    else:
        monkeypatch.setenv(login, "dummy")
    set_up(repo)
    assert work(repo, claude).count(login) == 1
    assert not claude.requests("selection")
    doctor = repo.uptake("doctor")
    assert doctor.returncode == 1 and login in doctor.stdout
    if login != "apiKeyHelper":
        repo.uptake("quiz")
        assert claude.requests("selection")
        assert login in repo.uptake("status").stdout

    (home / ".claude/settings.json").write_text(helper)
    assert repo.uptake("doctor").returncode == 0
    repo.commit({sample.PATH: sample.SOURCE, "note.txt": "again"})
    repo.rows("UPDATE state SET value = json_set(value, '$.until', 0) WHERE key LIKE 'model_trouble:%'")
    assert login not in work(repo, claude)
    assert login not in repo.uptake("doctor").stdout


def test_a_key_that_gemini_redacts_is_no_login_until_it_is_in_the_env_file(gemini, home):
    settings = json.loads(gemini.settings.read_text())
    settings["security"]["environmentVariableRedaction"] = {"enabled": True}
    gemini.settings.write_text(json.dumps(settings))
    with pytest.raises(ModelError, match=r"\.gemini/\.env"):
        gemini_backend.check_login()
    (home / ".gemini/.env").write_text("GEMINI_API_KEY=dummy\n")
    gemini_backend.check_login()


def test_doctor_reports_a_failure_that_only_geminis_hooks_meet(repo, gemini):
    repo.commit_sample()
    repo.write(".gemini/settings.json", '{"security": {"environmentVariableRedaction": {"enabled": true}}}')
    repo.init("--agent", "gemini")
    repo.configure({"questions.unattended": True})
    gemini.will(*gemini.edit(sample.PATH, sample.OLD, sample.NEW))
    assert gemini.headless("Change it.").returncode == 0
    repo.settle()
    assert not gemini.requests("selection")
    assert len(repo.rows("SELECT * FROM notice WHERE text LIKE '%.gemini/.env%'")) == 1
    assert "the latest call from its hooks failed" in " ".join(repo.uptake("doctor").stdout.split())


def test_the_end_of_googles_sign_in_is_named(home):
    program = home / "bin/gemini"
    program.write_text("#!/bin/sh\necho 'Error authenticating: IneligibleTierError: no' >&2\nexit 41\n")
    program.chmod(0o755)
    with pytest.raises(ModelError, match="no longer lets this account sign in"):
        gemini_backend.check_login()


def test_doctor_checks_the_login_of_the_profile_that_codex_ran_under(repo, codex, home):
    repo.commit_sample()
    repo.init("--agent", "codex")
    codex.trust_hooks()
    (home / ".codex/work.config.toml").write_text('[model_providers.mock]\nenv_key = "WORK_KEY"\n')
    done = repo.run(codex.binary, "exec", "--profile=work", "-", stdin="Hello.", env={"WORK_KEY": "dummy"})
    assert done.returncode == 0, done.stderr
    repo.settle()
    assert "Codex is not logged in" in repo.uptake("doctor").stdout
    assert "Codex is not logged in" not in repo.uptake("doctor", env={"WORK_KEY": "dummy"}).stdout
