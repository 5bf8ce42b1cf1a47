"""After `init --global`, in the real clients: the offer, a no, a yes, a worktree and `uninstall`."""

import pytest

from support import sample
from support.mock_model import Reply
from support.processes import wait_until
from support.terminal import Terminal

OFFER, ON, OFF = "Until you say yes", "uptake is on in", "uptake is off in this repository"


@pytest.fixture
def set_up_once(repo):
    def run(client):
        repo.commit_sample()
        assert repo.data("init", "--global", cwd="..")["agents"] == [client.name]
        repo.data("config", "set", "model.timeout_seconds", "200", "--scope=user", cwd="..")

    return run


def will_edit(client):
    slowly = lambda: client.repo.settle() or Reply("Retries now stop sooner.")  # noqa: E731
    client.will(*client.edit(sample.PATH, sample.OLD, sample.NEW), slowly)


def assert_it_goes_whole(repo, home, client):
    repo.settle()
    assert repo.git("status", "--porcelain", "--ignored") == f" M {sample.PATH}"
    repo.data("uninstall", "--global")
    folder = home / f".{client.name}"
    left = [path for pattern in ("*", "commands/*", "skills/*") for path in folder.glob(pattern)]
    assert [path for path in left if "uptake" in path.name] == []
    texts = [path.read_text() for path in left if path.name in ("settings.json", "hooks.json", "config.toml")]
    assert not any("uptake-hook" in text or "uptake.server" in text for text in texts)


def test_in_claude_code(repo, home, claude, set_up_once):
    set_up_once(claude)
    with claude.session() as send:  # headless
        assert not send("yes")
    with Terminal(claude) as terminal:
        terminal.wait_for("Reply yes or no now")
        terminal.type("no thanks")
        terminal.wait_for(OFF)
        terminal.exit()
    assert not repo.private.exists()

    (repo.root / ".git/uptake-consent").unlink()
    with Terminal(claude) as terminal:
        terminal.wait_for("Reply yes or no now")
        terminal.type("yes please")
        terminal.wait_for(ON)
        wait_until(lambda: any(entry["name"] == "Stop" for entry in repo.log("hook")), "the agent's OK")
        will_edit(claude)
        terminal.type("Stop retrying sooner")
        terminal.wait_for(sample.QUESTION)
        terminal.exit()
    assert_it_goes_whole(repo, home, claude)


def test_in_codex(repo, home, codex, set_up_once):
    set_up_once(codex)
    codex.trust_hooks()
    assert codex.headless("yes").returncode == 0
    with codex.session() as send:
        codex.will(Reply("Shall I go on?"))
        assert OFFER in send("Look round.").person
        assert "If it was for uptake, type $uptake-on" in send("yes").person
        assert OFF in send("$uptake-off").person
        assert not send("Carry on.") and not repo.private.exists()
        assert ON in send("$uptake-on").person
        will_edit(codex)
        assert sample.QUESTION in send("Stop retrying sooner").person
    side = repo.worktree()
    with codex.session(side.root) as send:
        assert "paused" in send("$uptake-pause session").person
    assert_it_goes_whole(repo, home, codex)


def test_in_gemini(repo, home, gemini, set_up_once):
    set_up_once(gemini)
    assert gemini.headless("yes").returncode == 0
    with gemini.session() as send:
        gemini.wait_for("Reply yes or no now")
        assert not repo.private.exists()
        assert ON in send("yes").person
        will_edit(gemini)
        assert sample.QUESTION in send("Stop retrying sooner").person
    with gemini.session(cwd=repo.worktree().root) as send:
        assert OFF in send("/uptake:off").person
    assert_it_goes_whole(repo, home, gemini)


def test_codex_keeps_its_commands_in_a_project_that_had_its_own(repo, codex):
    repo.commit_sample()
    repo.init("--backend=builtin")
    repo.data("init", "--global")
    with codex.session() as send:
        codex.will(codex.as_the_skill_says)
        send("$uptake-status")
        assert not codex.result().get("isError")
    names = [entry["name"] for entry in repo.log("hook")]
    assert len(names) == len(set(names)) and "Stop" in names
