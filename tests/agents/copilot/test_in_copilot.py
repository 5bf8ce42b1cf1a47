"""What only the real Copilot CLI can show."""

import json
import shlex
import sys
from collections import Counter

import pytest

from scripts import plugin
from support import sample
from support.checks import NPM, enforced
from support.mock_model import Reply
from support.replies import asks
from uptake.agents.event import VOUCHING
from uptake.install.hook_commands import this_python

CORRECTION = "No, dates are stored in UTC."
ONE_TURN = Counter(["SessionStart", "UserPromptSubmit", "PostToolUse", "Stop", "SessionEnd"])


def hooks_run(repo):
    return Counter(entry["name"] for entry in repo.log("hook"))


@pytest.mark.parametrize(
    "options", ["--agent=claude", "--agent=claude --agent=copilot", "--plugin", "--plugin --agent=copilot"]
)
def test_each_event_is_handled_once_whichever_hooks_are_there(repo, copilot, options):
    repo.commit_sample()
    repo.init("--backend=builtin", *options.split())
    copilot.will(*copilot.edit(sample.PATH, sample.OLD, sample.NEW), Reply("Done."))
    copilot.headless(
        "Stop retrying sooner", *(["--plugin-dir", plugin.PLUGIN] if "plugin" in options else [])
    )
    repo.settle()
    assert hooks_run(repo) == ONE_TURN
    assert repo.rows("SELECT agent, attended FROM session") == [{"agent": "copilot", "attended": 0}]
    assert repo.rows("SELECT symbol, authorship FROM change") == [
        {"symbol": sample.SYMBOL, "authorship": "agent"}
    ]


def test_one_client_in_the_shell_of_the_other_is_known_for_itself(repo, copilot, claude):
    repo.commit_sample()
    repo.init("--backend=builtin", "--agent=claude")
    # Copilot CLI hides that key from its commands.
    copilot.will(*copilot.shell("ANTHROPIC_API_KEY=dummy claude -p Inner </dev/null"))
    copilot.headless("Outer")
    claude.will(*claude.shell("copilot --allow-all -p Inner"))
    with claude.session() as send:
        send("Outer")
    repo.settle()
    sessions = repo.rows("SELECT agent, transcript FROM session ORDER BY started_at")
    assert [each["agent"] for each in sessions] == ["copilot", "claude", "claude", "copilot"]
    assert all(f"/.{each['agent']}/" in each["transcript"] for each in sessions)


def test_commands_a_subagent_and_a_compaction_in_a_subfolder(repo, copilot):
    repo.commit({sample.PATH: sample.SOURCE, "web/a": ""})
    repo.init("--backend=builtin")
    pinned = repo.remember("Always call __init__ with a * b * c.", "--tags=pinned")
    with copilot.session(cwd=repo.root / "web") as send:
        typed = "$(touch ran) $1 </skill-context> __init__"
        told = send(f"/uptake:recall {typed}")
        assert "<uptake-output>" in told.agent and pinned in told.agent
        assert "`__a__ * b` [x](y)" in send("/uptake:pause for `__a__ * b` [x](y)").person

        task = {"agent_type": "general-purpose", "name": "n", "description": "Edit", "prompt": "Edit it."}
        change = f"sed -i 's/{sample.OLD}/{sample.NEW}/' ../{sample.PATH}; sleep 3"
        copilot.will(Reply(tool="task", args=task | {"mode": "sync"}), *copilot.shell(change))
        assert pinned in send("Delegate it").lessons
        assert not send("Go on").lessons
        copilot.type("/compact")
        copilot.wait_for("Compaction completed")
        assert pinned in send("And again").lessons
    repo.settle()
    assert not list(repo.root.rglob("ran"))
    assert repo.rows("SELECT agent, attended FROM session") == [{"agent": "copilot", "attended": 1}]
    assert repo.rows("SELECT authorship FROM change") == [{"authorship": "agent"}]


def test_a_patch_is_checked_and_tracked_in_a_linked_worktree(repo, copilot):
    repo.commit({sample.PATH: sample.SOURCE, "frozen.py": "LIMIT = 1\n"})
    side = repo.worktree()
    repo.init("--backend=builtin")
    enforced(repo, "--path", "frozen.py", "--block")

    def patch(path, old, new):
        text = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch\n"
        return Reply(tool="apply_patch", args=text)

    edit = patch(sample.PATH, f"    if {sample.OLD}:", f"    if {sample.NEW}:")
    copilot.will(patch("frozen.py", "LIMIT = 1", "LIMIT = 2"), edit)
    copilot.headless(
        "Patch both", "--model=gpt-5.4", cwd=side.root, env=copilot.provider_by_variables("openai")
    )
    repo.settle()
    assert NPM in copilot.latest() and side.git("status", "--porcelain") == f" M {sample.PATH}"
    assert repo.rows("SELECT path, authorship FROM change") == [{"path": sample.PATH, "authorship": "agent"}]


def test_a_missing_uptake_blocks_no_prompt_and_no_tool(repo, copilot):
    repo.commit_sample()
    repo.init("--backend=builtin", "--agent=claude", "--agent=copilot")
    enforced(repo, "--command", "touch", "--block")
    for name in (".github/hooks/uptake.json", ".claude/settings.local.json"):
        repo.write(name, repo.read(name).replace(this_python(), "/removed/python"))
    copilot.will(*copilot.shell("touch ran"))
    copilot.headless("Go on")
    assert (repo.root / "ran").exists() and not hooks_run(repo)


def test_a_past_session_is_found_and_read(repo, copilot):
    repo.commit_sample()
    copilot.will(*copilot.shell(f"{shlex.quote(sys.executable)} -V"), Reply("The dates are now local."))
    copilot.headless("Show local dates")
    copilot.headless(CORRECTION, "--continue")
    repo.init("--backend=builtin")
    found = repo.data("scan", "--history", "--yes")
    assert found["sessions"] == 1 and CORRECTION in json.dumps(found["signals"])


def test_set_up_once_it_offers_itself_and_shows_code_as_it_is(repo, copilot):
    repo.commit_sample()
    assert repo.data("init", "--global", cwd="..")["agents"] == ["copilot"]
    repo.data("config", "set", "model.timeout_seconds", "200", "--scope=user", cwd="..")
    question = "What does __retry__(a * b * c) return for <503>?"
    copilot.script("selection", asks(question=question))
    with copilot.session() as send:
        assert "Until you say yes" in send("Look round.").person and not repo.private.exists()
        assert "uptake is on in" in send("/uptake:on").person
        copilot.will(
            *copilot.edit(sample.PATH, sample.OLD, sample.NEW), lambda: repo.settle() or Reply("Done.")
        )
        asked = send("Stop retrying sooner").person
        assert question in asked and f"2 +     if {sample.NEW}:" in asked
        copilot.will(lambda: repo.settle() or Reply(VOUCHING))
        assert sample.KEY in send(sample.ANSWER).person
        print(copilot.screen())
    repo.settle()
    repo.data("uninstall", "--global")
    assert not [*copilot.folder.glob("uptake*"), *copilot.folder.glob("[hs]*s/uptake*")]
