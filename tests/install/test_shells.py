"""Hook commands in each shell that runs them, with paths that need quoting. PowerShell is the real one."""

import json
import os
import sqlite3
import sys
from pathlib import Path

import pytest

from support.real_client import unavailable
from support.user_hooks import commands_in
from uptake.actions import doctor, setup, user_setup
from uptake.core.errors import UptakeError
from uptake.install import shells
from uptake.project import Project

AWKWARD = "O'Neil\N{RIGHT SINGLE QUOTATION MARK}s $HOME `x` [1] & (é); #"
PWSH = Path(os.environ.get("UPTAKE_TEST_PWSH") or Path(__file__).parents[2] / ".tools/pwsh/bin/pwsh")


@pytest.fixture(params=["sh", "PowerShell"])
def shell(request, home, monkeypatch):
    """Commands are written for it, and name an interpreter in an awkward folder."""
    python = home / AWKWARD / "python"
    python.parent.mkdir()
    python.write_text(f'#!/bin/sh\necho >> "$HOME/starts"\nexec "{sys.executable}" "$@"\n')
    python.chmod(0o700)
    monkeypatch.setattr(sys, "executable", str(python))
    monkeypatch.setenv("GEMINI_CLI_HOME", str(python.parent))
    if request.param == "sh":
        return shells.POSIX
    if not PWSH.is_file():
        unavailable("needs PowerShell: give the full path of pwsh in UPTAKE_TEST_PWSH")
    monkeypatch.setenv("PATH", f"{PWSH.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("POWERSHELL_TELEMETRY_OPTOUT", "1")
    monkeypatch.setattr(shells, "is_windows", lambda: True)
    return shells.POWERSHELL


def fire(repo, shell, settings, event, **fields):
    [command] = commands_in(settings, event)
    if shell is shells.POWERSHELL:
        assert "||" not in command and "&&" not in command  # Windows PowerShell 5.1 has neither
        command += "; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }"  # as Gemini CLI adds
    payload = {"hook_event_name": event, "session_id": "s", "cwd": str(repo.root), **fields}
    done = repo.run(*shell.argv(command), stdin=json.dumps(payload, ensure_ascii=False))
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_projects_hooks_work_and_block_nothing_once_python_is_gone(shell, make_repo, home):
    repo = make_repo(AWKWARD)
    repo.commit({".gemini/settings.json": "{}"})  # so they go to the user's settings, and name the repository
    settings = home / AWKWARD / ".gemini/settings.json"
    call = {"tool_name": "run_shell_command", "tool_input": {"command": "git push --force"}}
    with Project.at(repo.root) as project:
        setup.set_up(project, ["gemini"], "builtin", None, None)
        [check] = [check for check in doctor.examine(project, False, 0) if check.name == "hooks"]
    assert "hook ran in" in check.detail

    (home / "starts").unlink()
    assert fire(repo, shell, settings, "BeforeTool", **call) == "" and not (home / "starts").exists()
    repo.data("enforce", repo.remember("Never force a push."), "--command=git push --force", "--block")
    assert json.loads(fire(repo, shell, settings, "BeforeTool", **call))["decision"] == "deny"

    os.unlink(sys.executable)
    assert fire(repo, shell, settings, "BeforeTool", **call, padding="x" * 200_000) == ""
    with Project.at(repo.root) as project:
        setup.take_down(project)
    assert not settings.exists()


def test_the_users_hooks_offer_and_take_a_yes(shell, make_repo, home):
    repo, settings = make_repo(AWKWARD), home / AWKWARD / ".gemini/settings.json"
    user_setup.set_up_for_user(["gemini"], "builtin", None)
    assert [check.status for check in doctor.examine_user_hooks()] == ["ok"]
    assert "Reply yes or no" in fire(repo, shell, settings, "SessionStart")
    assert "uptake is on" in fire(repo, shell, settings, "BeforeAgent", prompt="yes")
    user_setup.take_down_for_user()
    assert not settings.exists()


def test_claude_code_runs_hooks_that_have_a_powershell_form_for_another_client(repo, claude, monkeypatch):
    monkeypatch.setattr(shells, "is_windows", lambda: True)
    monkeypatch.setattr(shells, "git_bash", lambda: "bash")
    with Project.at(repo.root) as project:
        setup.set_up(project, ["claude"], "builtin", None, None)
    assert '"powershell"' in repo.read(".claude/settings.local.json")
    with claude.session() as send:
        assert "paused" in send("/uptake:pause").person


def test_init_names_a_missing_fts5_before_it_writes_anything(repo, home, monkeypatch):
    class WithoutFts5(sqlite3.Connection):
        def execute(self, sql, *values):
            return super().execute(sql.replace("fts5", "absent"), *values)

    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda path: connect(path, factory=WithoutFts5))
    with pytest.raises(UptakeError, match="FTS5"):
        setup.check_may_set_up(Project.at(repo.root))
    with pytest.raises(UptakeError, match="FTS5"):
        user_setup.set_up_for_user([], None, None)
    assert not repo.private.exists() and not (home / ".claude").exists()
