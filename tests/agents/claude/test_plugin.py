"""The plugin in the real Claude Code: alone, beside the files of `init`, and where uptake is not set up."""

import json
import os
import re
import shutil
import sys
from collections import Counter

import pytest

from scripts import plugin
from support import sample
from support.conversation import Conversation
from support.lessons import LOCKFILE, LOCKFILE_PROMPT
from support.mock_model import Reply

LOADED = ("--plugin-dir", str(plugin.PLUGIN))
ONE_TURN = {"SessionStart": 1, "UserPromptSubmit": 1, "PostToolUse": 2, "Stop": 1, "SessionEnd": 1}
ABSENT = "uptake init --plugin"


def fired(repo):
    return Counter(entry["name"] for entry in repo.log("hook"))


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def edit(claude, send):
    claude.will(
        *claude.edit(sample.PATH, sample.OLD, sample.NEW), lambda: claude.repo.settle() or Reply("Done.")
    )
    return send("Stop retrying sooner")


def hook(repo, launched=None, cwd="", prompt="Carry on."):
    """The plugin's prompt hook, as the client runs it. Returns what it printed."""
    [group] = json.loads((plugin.PLUGIN / "hooks/hooks.json").read_text())["hooks"]["UserPromptSubmit"]
    chat = Conversation(repo)
    chat.cwd = cwd
    payload = json.dumps(chat.payload("UserPromptSubmit", prompt=prompt), separators=(",", ":"))
    env = {"CLAUDE_PLUGIN_ROOT": str(plugin.PLUGIN), "CLAUDE_PROJECT_DIR": str(launched or repo.root / cwd)}
    done = repo.run("sh", "-c", group["hooks"][0]["command"], stdin=payload, cwd=cwd, env=env)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_the_plugin_matches_its_source_and_holds_no_path_of_this_machine():
    wanted = plugin.files()
    assert {path: path.read_text("utf-8") for path in wanted} == wanted, "Run: python scripts/plugin.py"
    assert set(plugin.PLUGIN.glob("commands/*")) <= set(wanted)
    assert not any(path in text for text in wanted.values() for path in (sys.executable, str(plugin.ROOT)))


def test_the_client_accepts_the_plugin_and_the_marketplace(repo, claude):
    for folder in (plugin.ROOT, plugin.PLUGIN):
        done = repo.run(claude.binary, "plugin", "validate", "--strict", folder)
        assert done.returncode == 0 and "Validation passed" in done.stdout, done.stdout + done.stderr


def test_installed_from_the_marketplace_it_serves_a_project_that_has_no_file_of_ours(repo, claude, tmp_path):
    source = tmp_path / "a checkout"
    for name in (".claude-plugin", "plugin"):
        shutil.copytree(plugin.ROOT / name, source / name)
    repo.commit_sample()
    assert "claude plugin install uptake@uptake" in repo.json("init", "--plugin")["warnings"][0]
    for args in (("marketplace", "add", source), ("install", "uptake@uptake")):
        done = repo.run(claude.binary, "plugin", *args)
        assert done.returncode == 0, done.stdout + done.stderr
    repo.configure({"questions.unattended": True})
    lesson = repo.remember(LOCKFILE)
    repo.settle()

    with claude.session(permissions=("--permission-mode=acceptEdits",)) as send:
        assert sample.QUESTION in edit(claude, send).person
        assert "answer saved" in send(f"/uptake:answer {sample.ANSWER}").person
        repo.settle()
        told = send(LOCKFILE_PROMPT)
        assert told.lessons == [lesson]
        send("/uptake:why")
        assert lesson in claude.latest().rpartition("<uptake-output>")[2]
    repo.settle()
    assert sample.ANSWER in claude.requests("grading")[0].text
    assert repo.git("status", "--porcelain", "--ignored") == f" M {sample.PATH}"
    assert [check["status"] for check in repo.data("doctor")["checks"] if check["name"] == "hooks"] == ["ok"]


def test_its_commands_grant_what_they_tell_the_agent_to_run(repo, claude, tmp_path):
    def remembers():
        command = re.search(r"```sh\n(.*?)\n```", claude.latest().rpartition("Store each one")[2], re.S)[1]
        command = command.replace("CATEGORY", "gotchas").replace("The text.", LOCKFILE)
        return Reply(tool="Bash", args={"command": command})

    copy = shutil.copytree(plugin.PLUGIN, tmp_path / "my plugins" / "uptake")
    repo.commit_sample()
    repo.init("--plugin", "--backend=builtin")
    with claude.session("--plugin-dir", copy, permissions=("--permission-mode=default",)) as send:
        claude.will(remembers)
        send("/uptake:learn")
        send(f"/uptake:recall {LOCKFILE_PROMPT}")
        assert repo.recall()[0] in claude.latest().rpartition("<uptake-output>")[2]


@pytest.mark.parametrize("inits", [["--no-plugin", "--plugin"], ["--plugin", "--no-plugin"]], ids=" ".join)
def test_with_both_nothing_fires_twice_and_commands_work(repo, claude, inits):
    repo.commit_sample()
    for flag in inits:
        repo.init(flag, "--backend=builtin")
    assert repo.init()["changed"] == []
    assert (repo.root / ".claude").exists() == (inits[-1] == "--no-plugin")
    with claude.session(*LOADED) as send:
        edit(claude, send)
    assert fired(repo) == ONE_TURN
    with claude.session(*LOADED, permissions=()) as send:
        send("/uptake:status")
        assert claude.latest().count("1 symbol written by the agent") == 1
        assert send("/uptake:pause").person.count("paused") == 1


def test_where_uptake_is_not_set_up_it_records_and_creates_nothing(repo, claude):
    repo.commit_sample()
    before = files(repo.root / ".git")
    with claude.session(*LOADED) as send:
        assert not edit(claude, send)
        assert not send('A long paste with "prompt":"/uptake:status" in it. ' * 5000)
        assert ABSENT in send("/uptake:status").person
        assert ABSENT in claude.latest().rpartition("<uptake-output>")[2]
        assert ABSENT in send("/uptake:answer 42").person
    before.pop(repo.root / ".git/index")  # the client's own `git status` may refresh it
    assert before.items() <= files(repo.root / ".git").items() and not repo.private.exists()
    assert repo.git("status", "--porcelain", "--ignored") == f" M {sample.PATH}"
    assert list(claude.home.glob(".[cl]o*/**/uptake")) == []


def test_a_removed_installation_is_silent_and_doctor_finds_it(repo, claude):
    repo.commit_sample()
    repo.init("--plugin", "--backend=builtin")
    (repo.private / "claude-plugin").write_text(f"plugin\n{claude.home}/removed/python\n")
    with claude.session(*LOADED) as send:
        assert not edit(claude, send)
        assert ABSENT in send("/uptake:quiz").person
    assert fired(repo) == {}
    assert "hook command does not work" in repo.json("doctor")["error"]["message"]
    repo.init()
    hook(repo)
    assert fired(repo) == {"UserPromptSubmit": 1}


def test_the_repository_is_found_from_wherever_the_agent_is(make_repo, tmp_path):
    repo = make_repo("it's a $repo")
    repo.commit({"deep/down/a.txt": "a"})
    repo.init("--plugin", "--backend=builtin")
    (tmp_path / "link").symlink_to(repo.root / "deep")
    side = repo.worktree()
    hook(repo, cwd="deep/down")
    hook(repo, launched=tmp_path / "link")
    hook(repo, launched=tmp_path)
    hook(side)
    side.write(".git", f"gitdir: {os.path.relpath(side.git('rev-parse', '--git-dir'), side.root)}\r\n")
    hook(side, cwd="deep")
    assert fired(repo) == {"UserPromptSubmit": 5}

    # Launched there, the client runs that project's own hooks wherever the agent goes.
    other = make_repo("other")
    other.init("--agent=claude", "--backend=builtin")
    hook(repo, launched=other.root)
    hook(make_repo(f"{repo.root.name}/nested"))
    assert fired(repo) == {"UserPromptSubmit": 5}


def test_deleting_the_record_keeps_the_plugin_on_and_uninstall_turns_it_off(repo):
    repo.init("--plugin", "--backend=builtin")
    repo.data("delete-data", "--yes")
    hook(repo)
    repo.data("uninstall")
    assert hook(repo) == ""
    assert ABSENT in hook(repo, prompt="/uptake:skip")
    assert fired(repo) == {"UserPromptSubmit": 1}
