"""Copilot CLI in a repository that is set up for Claude Code alone."""

import json

import pytest

from support.conversation import installed_commands
from uptake.core.clients import CLIENTS


@pytest.mark.parametrize(
    ("options", "recipients"),
    [([], ["copilot"]), (["--backend=claude"], ["claude"]), (["--backend=builtin"], [])],
)
def test_the_person_is_told_where_its_sessions_go(repo, model, options, recipients):
    repo.commit_sample()
    repo.init("--agent=claude", *options)
    env, said = {"COPILOT_CLI": "1", "COPILOT_PROJECT_DIR": str(repo.root)}, ""
    for name in ("SessionStart", "UserPromptSubmit"):
        event = {"hook_event_name": name, "session_id": "s", "timestamp": "", "prompt": "Go on"}
        [command] = installed_commands(repo, name)
        said += repo.run("sh", "-c", command, stdin=json.dumps(event), env=env).stdout
    assert "init --agent copilot" in said
    assert [name for name, client in CLIENTS.items() if client.sends_to in said] == recipients
