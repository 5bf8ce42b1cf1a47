"""What 0.1.0 wrote into the clients' settings keeps running after an upgrade in place, with no `init`."""

import json
import os
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from support.processes import PATIENCE
from support.repository import Repository

RELEASE = Path(__file__).with_name("0.1.0")
# These are spelt out, since they must not follow the source.
HOOK = "{python} -I -m uptake.hooks {agent} || true"
USERS_HOOK = "{python} -I -m uptake.hooks {agent} --only {git} || true"
SERVER = ["-I", "-m", "uptake.server.commands"]
SESSION = "after-the-upgrade"


@pytest.fixture
def upgraded(repo):
    repo.git("clone", "-q", RELEASE / "repository.bundle", "../clone")
    clone = Repository(repo.root.with_name("clone"))
    clone.private.mkdir()
    shutil.copyfile(RELEASE / "record.db", clone.private / "record.db")
    assert clone.rows("PRAGMA user_version") == [{"user_version": 1}]
    return clone


def type_in(repo, hook, agent, prompt):
    git = shlex.quote(str(repo.root / ".git"))
    payload = {
        "hook_event_name": "BeforeAgent" if agent == "gemini" else "UserPromptSubmit",
        "session_id": SESSION,
        "cwd": str(repo.root),
        "prompt": prompt,
    }
    command = hook.format(python=shlex.quote(sys.executable), agent=agent, git=git)
    done = repo.run("sh", "-c", command, stdin=json.dumps(payload))
    assert done.stderr == ""
    return json.loads(done.stdout)["systemMessage"]


@pytest.mark.parametrize("hook", [HOOK, USERS_HOOK], ids=["project", "user"])
@pytest.mark.parametrize(
    ("agent", "slash"), [("claude", "/uptake:"), ("codex", "$uptake-"), ("gemini", "/uptake:")]
)
def test_the_first_event_of_a_hook_is_not_lost(upgraded, hook, agent, slash):
    type_in(upgraded, hook, agent, f"{slash}pause session")
    upgraded.settle()
    assert upgraded.rows("SELECT agent FROM session WHERE id = ?", SESSION) == [{"agent": agent}]
    assert "uptake has resumed." in type_in(upgraded, hook, agent, f"{slash}resume")
    upgraded.settle()


def test_the_command_server_runs_the_first_command_typed(upgraded):
    server = StdioServerParameters(command=sys.executable, args=SERVER, cwd=upgraded.root, env={**os.environ})
    client = Client(server, read_timeout_seconds=PATIENCE)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        # Codex calls the server at once, and does not wait for the worker.
        type_in(upgraded, HOOK, "codex", "$uptake-metrics")
        given = {"arguments": ["slash", "metrics"]}
        result = portal.call(lambda: client.call_tool("run", given, meta={"threadId": SESSION}))
    upgraded.settle()
    assert not result.is_error, result.content
    assert "answered" in result.content[0].text
