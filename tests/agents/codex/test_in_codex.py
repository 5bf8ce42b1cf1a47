"""Hooks and commands in the real Codex, under its default sandbox."""

import json
import re
import sys

import pytest

from support import sample
from support.lessons import LOCKFILE, LOCKFILE_PROMPT
from support.processes import wait_until
from uptake.agents.event import RECEIPT
from uptake.install import command_files

RULE = "Never mock the database in integration tests."
REFUSED = "has not typed a command that allows this"


@pytest.fixture(autouse=True)
def set_up(repo, codex):
    repo.commit_sample()
    repo.init("--backend=builtin")


def test_every_command_works_under_the_default_sandbox(repo, codex):
    repo.remember(LOCKFILE)
    repo.write(sample.PATH, sample.SOURCE.replace(sample.OLD, sample.NEW))
    shown = {
        "quiz": "$uptake-answer <text>",
        "recall lockfile": LOCKFILE,
        "teach": sample.SYMBOL,
        "status": "",
        "metrics --since 7d": "$uptake-quiz",
        "curate": "",
        "why": "",
        "scan": "",
        "wrap-up": "",
        "review": "",
        "walk": sample.SYMBOL,
    }
    told = {
        "skip": "kipped",
        "answer False": "$uptake-grade",
        "grade 2": "2/3",
        "pause": "until $uptake-resume",
        "resume": "has resumed",
        "on": "already on",
    }
    names = {typed.split()[0] for typed in (*shown, *told)}
    assert names | {"learn", "loop", "fix", "close", "off"} == {slash.name for slash in command_files.load()}
    with codex.session() as send:
        for typed, expected in shown.items():
            codex.will(codex.as_the_skill_says)
            send(f"$uptake-{typed}")
            result = codex.result()
            assert not result.get("isError"), result
            text = result["content"][0]["text"]
            assert text and expected in text and not re.search("^uptake: |/uptake:", text, re.MULTILINE), text
        for typed, expected in told.items():
            heard = send(f"$uptake-{typed}")
            assert expected in heard.person and heard.agent.startswith(RECEIPT)
        codex.will(*codex.shell(f"{sys.executable} -m uptake remember 'From the shell, this is lost.'"))
        send("Carry on.")
    assert len(repo.recall()) == 1  # the sandbox is in force


def test_the_server_runs_only_what_the_typed_command_allows(repo, codex):
    def run(send, prompt, *arguments, **more):
        codex.will(*codex.command(*arguments, **more))
        send(prompt)
        return codex.result()["content"][0]["text"]

    with codex.session() as send:
        assert REFUSED in run(send, "What is $uptake-loop for?", "scan")
        assert "Keep a lesson from this conversation" not in codex.latest()
        assert REFUSED in run(send, "$uptake-learn", "delete-data", "--yes")
        assert REFUSED in run(send, "Go on.", "slash", "status")
        assert REFUSED in run(send, "Go on.")
        assert "No such option" in run(send, "Go on.", "recall", "--limt")
        run(send, "Keep the first.", "remember", "-", input=LOCKFILE)
        assert REFUSED in run(send, "$uptake-resume", "remember", RULE)
    [session] = repo.rows("SELECT id FROM session")
    assert repo.rows("SELECT content, session FROM lesson") == [
        {"content": LOCKFILE, "session": session["id"]}
    ]


def test_a_correction_is_approved_in_the_conversation(repo, codex):
    with codex.session() as send:
        send("Test the orders module.")
        send(f"No, {RULE.lower()}")
        codex.will(*codex.command("wrap-up", "--dry-run"))
        send("$uptake-loop done for today")
        [handle] = re.findall(r"(l-[0-9a-f]+) · behaviour", codex.result()["content"][0]["text"])
        codex.will(*codex.command("approve", handle))
        send("Yes.")
    assert RULE in repo.read("AGENTS.md")


def test_only_a_failed_command_brings_the_lesson_about_its_error(repo, codex):
    error = "ERR_PNPM_OUTDATED_LOCKFILE Cannot install with frozen-lockfile"
    lesson = f"On {error}, run pnpm install first."
    repo.remember(lesson)
    with codex.session() as send:
        codex.will(*codex.shell(f"echo {error}"))
        assert lesson not in send("Go.").agent
        codex.will(*codex.shell(f"echo {error}; exit 1"))
        assert lesson in send("Again.").agent
        assert lesson in codex.latest()


def test_patches_and_slow_commands_are_the_agents_work(repo, codex):
    repo.commit({"gone.py": "def gone():\n    print('bye')\n"})
    hunk = "@@\n-    return status >= 500\n+    return status > 499"
    moved = f"*** Update File: {sample.PATH}\n*** Move to: lib/again.py\n{hunk}"
    added = "*** Add File: new.py\n+def new(x):\n+    return not x"
    with codex.session() as send:
        codex.will(*codex.patch(f"{moved}\n{added}\n*** Delete File: gone.py"))
        codex.will(*codex.shell("echo 'def made(x): return x > 1' > made.py; sleep 4"))
        send("Tidy up.")
    repo.settle()
    changes = {row["path"]: row["authorship"] for row in repo.rows("SELECT path, authorship FROM change")}
    assert [changes[path] for path in ("new.py", "made.py", "lib/again.py")] == ["agent"] * 3


def test_a_failure_and_its_fix_are_captured_at_compaction_and_lessons_come_again(repo, codex):
    repo.remember(LOCKFILE)
    check = f"{sys.executable} -B -c 'import retry; assert not retry.should_retry(503, 3), \"retried\"'"
    with codex.session() as send:
        codex.will(*codex.shell(check), *codex.edit(sample.PATH, sample.OLD, sample.NEW), *codex.shell(check))
        assert LOCKFILE in send(LOCKFILE_PROMPT).agent
        send("/compact")
        wait_until(lambda: repo.rows("SELECT 1 FROM signal WHERE quote LIKE '%retried%'"), "the capture")
        assert LOCKFILE in send(LOCKFILE_PROMPT).agent


def test_a_headless_run_is_unattended_and_its_end_is_seen(repo, codex):
    with codex.session() as send:
        send("Hello.")
    assert codex.headless("Hello.").returncode == 0
    rows = repo.rows("SELECT attended, ended_at > 0 AS ended FROM session ORDER BY number")
    assert rows == [{"attended": 1, "ended": 1}, {"attended": 0, "ended": 1}]


def test_a_linked_worktree_is_served_from_the_users_folder(repo, codex, make_repo):
    side, other = repo.worktree(), make_repo("other")
    side.init()
    repo.remember(LOCKFILE)
    assert not (repo.root / ".codex").exists()
    with codex.session(side.root) as send:
        assert LOCKFILE in send(LOCKFILE_PROMPT).agent
        side.write(sample.PATH, sample.SOURCE.replace(sample.OLD, sample.NEW))
        codex.will(codex.as_the_skill_says)
        send("$uptake-quiz")
        assert sample.SYMBOL in codex.result()["content"][0]["text"]
    assert [c for c in repo.json("doctor")["data"]["checks"] if c["status"] != "ok"] == []
    with codex.session(other.root) as send:
        codex.will(codex.as_the_skill_says)
        assert not send("$uptake-quiz") and REFUSED in codex.result()["content"][0]["text"]
    assert not other.private.exists()


def test_a_removed_executable_blocks_no_prompt(repo, codex):
    for path in (".codex/hooks.json", ".codex/config.toml"):
        repo.write(path, repo.read(path).replace(json.dumps(sys.executable)[1:-1], "/removed/python"))
    with codex.session() as send:
        codex.will(*codex.edit(sample.PATH, sample.OLD, sample.NEW))
        assert not send("Stop retrying sooner.")
    assert sample.NEW in repo.read(sample.PATH) and repo.log("hook") == []
