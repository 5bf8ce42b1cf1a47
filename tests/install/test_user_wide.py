"""`init --global`: one offer in each repository, and nothing before the person's yes."""

import json
import os
import shutil
import sys
from collections import Counter
from pathlib import Path

import pytest

from support import sample
from support.conversation import SETTINGS
from support.repository import Repository
from support.user_hooks import WithUserHooks, commands_in
from uptake.core.clients import CLIENTS

OFFER, ON, OFF = "Until you say yes", "uptake is on in", "uptake is off in this repository"
PLUGIN = Path(__file__).parents[2] / "plugin"


@pytest.fixture
def new(repo, model):
    """A repository that uptake has not met, of a user who has run `init --global`."""
    repo.commit_sample()
    repo.data("init", "--global", cwd="..")
    return repo


def files_in(*folders):
    return {path: path.read_bytes() for top in folders for path in top.rglob("*") if path.is_file()}


def assert_nothing_is_kept(repo, home, model):
    assert [path.name for path in (repo.root / ".git").glob("uptake*")] in ([], ["uptake-consent"])
    assert not (home / ".local/share/uptake").exists() and not model.calls()


def work(chat):
    """What the hooks say in a turn with an edit."""
    chat.repo.git("checkout", sample.PATH)
    said = [chat.prompt("Stop retrying sooner"), chat.edit(), chat.bash("true"), chat.finish()]
    return "".join(told.person + told.agent for told in said)


def test_a_yes_gives_the_next_turn_its_question_here_and_in_a_worktree(new, home, model):
    chat = WithUserHooks(new)
    offer = chat.start()
    assert OFFER in offer.person and "Sent to Claude, through your own" in offer.person and not offer.agent
    assert_nothing_is_kept(new, home, model)
    told = chat.prompt("Yes.")
    assert ON in told.person and 'reply only "OK."' in told.agent
    chat.stop("OK.")
    assert new.git("status", "--porcelain", "--ignored") == ""
    assert sample.QUESTION in work(chat)

    side = WithUserHooks(new.worktree())
    assert OFFER not in side.start().person
    assert new.rows("SELECT worktree FROM session WHERE id = ?", side.session) == [
        {"worktree": str(side.repo.root)}
    ]
    assert [c for c in new.data("doctor")["checks"] if c["name"] == "hooks" and c["status"] != "ok"] == []


@pytest.mark.parametrize("reply", ["no", "/uptake:off", "Yes, and add a test too."])
def test_a_no_or_no_answer_keeps_nothing_and_is_not_asked_again(new, home, model, reply):
    chat = WithUserHooks(new)
    chat.start()
    assert (OFF in chat.prompt(reply).person) == (not reply.startswith("Yes"))
    assert not chat.prompt("yes") and not work(chat) and not chat.end()
    later = WithUserHooks(new)
    assert not later.start() and not later.prompt("yes")
    assert OFF in later.prompt("/uptake:quiz").person
    assert "off in this repository" in new.uptake("slash", "quiz", later.session).stdout
    assert new.uptake("doctor").returncode == 0
    assert_nothing_is_kept(new, home, model)
    told = later.prompt("/uptake:on").person
    assert ON in told and "Sent to Claude" in told


@pytest.mark.parametrize("source", ["resume", "fork", "startup"])
def test_a_yes_that_may_be_for_the_agent_is_not_taken(new, source):
    chat = WithUserHooks(new)
    assert OFFER in chat.start(source).person
    assert not WithUserHooks(new).prompt("yes")  # in another session
    if source == "startup":
        chat.stop("Shall I fix that?")  # as after a `!command`, which is no prompt
    assert not chat.prompt("yes").agent and not new.private.exists()


def test_neither_a_headless_run_nor_the_agent_can_say_yes(new, home, model):
    headless = WithUserHooks(new, headless=True)
    assert not headless.start() and not headless.prompt("yes")
    assert "Only you" in headless.prompt("/uptake:on").person
    chat = WithUserHooks(new)
    assert OFFER in chat.start().person  # the offer was not spent
    headless.session = chat.session
    assert not headless.prompt("yes")
    assert "Only you" in chat.subagent().prompt("/uptake:on").person
    assert new.json("init", env=chat.env)["error"]["code"] == "needs_person"
    assert_nothing_is_kept(new, home, model)
    new.init()  # in the person's terminal
    assert not (new.root / ".claude").exists() and sample.QUESTION in work(chat)


def test_a_command_typed_before_any_offer_first_says_what_is_sent(new):
    chat = WithUserHooks(new)
    assert OFFER in chat.prompt("/uptake:on").person and not new.private.exists()
    assert ON in chat.prompt("/uptake:on").person


def test_nothing_that_a_clone_brings_says_yes(new, home):
    new.data("init", "--global", "--agent=gemini")
    new.init()
    new.commit({"uptake-consent": "yes\n", ".gemini/commands/build.toml": 'prompt = "yes"\n'})
    new.git("clone", "-q", ".", "../clone")
    clone = Repository(new.root.with_name("clone"))

    def fire(event, **fields):
        [command] = commands_in(home / ".gemini/settings.json", event)
        payload = {"hook_event_name": event, "session_id": "s", "cwd": str(clone.root), **fields}
        return clone.run("sh", "-c", command, stdin=json.dumps(payload)).stdout

    offer = fire("SessionStart", source="startup")
    assert "in a terminal" in offer and "Sent to Gemini" in offer and "each other client" in offer
    # Gemini CLI tells a hook of a project's command only by its text.
    assert not fire("BeforeAgent", prompt="yes")
    assert "cannot tell" in fire("BeforeAgent", prompt="<uptake-command on>\n\n</uptake-command>")
    assert not clone.private.exists()


def test_python_does_not_start_where_it_has_nothing_to_do(new, home):
    WithUserHooks(new).start()
    script, trace = home / ".claude/uptake-hook.sh", home / "started"
    (home / "spy").write_text(f"#!/bin/sh\ntouch '{trace}'\n")
    (home / "spy").chmod(0o700)
    script.write_text(script.read_text().replace(sys.executable, str(home / "spy")))
    for chat in (WithUserHooks(new), WithUserHooks(new, env={"CLAUDE_PROJECT_DIR": str(home)})):
        chat.start(), chat.fire("PreToolUse"), work(chat), chat.compact(), chat.end()
    assert not trace.exists()
    chat.prompt("/uptake:on")
    assert trace.exists()


@pytest.mark.parametrize("other", ["project", "plugin"])
def test_with_other_hooks_too_each_event_is_handled_once(repo, home, model, other):
    repo.commit_sample()
    repo.init(*["--plugin"] if other == "plugin" else [])
    # As in a client that has read the project's settings already.
    [own] = commands_in(repo.root / SETTINGS, "Stop") or [f"sh '{PLUGIN}/run' hook"]
    repo.data("init", "--global")
    chat = WithUserHooks(repo)
    chat.more = [own]
    assert OFFER not in chat.start().person
    assert sample.QUESTION in work(chat)
    handled = Counter(entry["name"] for entry in repo.log("hook"))
    assert handled == {"SessionStart": 1, "UserPromptSubmit": 1, "PostToolUse": 2, "Stop": 1}

    alone = WithUserHooks(repo)  # a client that does not load the user's settings
    (home / ".claude/settings.json").unlink()
    alone.more = [own]
    alone.start()
    assert "paused" in alone.prompt("/uptake:pause").person


@pytest.mark.parametrize("is_known", [True, False], ids=["listed", "from an earlier release"])
def test_a_projects_own_files_make_way_and_come_back(repo, home, model, is_known):
    repo.commit_sample()
    repo.init("--agent=claude", "--agent=codex")
    own = files_in(repo.root / ".claude", repo.root / ".codex")
    if not is_known:
        shutil.rmtree(home / ".local/share/uptake")
    taken = repo.data("init", "--global", "--agent=claude", "--agent=codex", cwd="..")["taken_over"]
    assert taken == ([str(repo.root)] if is_known else [])
    chat = WithUserHooks(repo)
    assert OFFER not in chat.start().person
    assert not files_in(repo.root / ".claude", repo.root / ".codex")
    assert sample.QUESTION in work(chat)
    assert repo.data("uninstall", "--global")["given_back"] == [str(repo.root)]
    assert files_in(repo.root / ".claude", repo.root / ".codex") == own
    assert repo.git("status", "--porcelain") == f" M {sample.PATH}"


def test_uninstall_in_a_repository_keeps_it_off_and_a_new_clone_gets_its_record_back(new, home):
    new.init()
    lesson = new.remember("Dates are stored in UTC.")
    settings = files_in(home / ".claude")
    assert "will not ask again" in new.uptake("uninstall").stdout
    chat = WithUserHooks(new)
    assert not chat.start() and not work(chat) and not new.log("hook")
    assert files_in(home / ".claude") == settings

    new.git("clone", "-q", ".", "../clone")
    shutil.rmtree(new.root)
    clone = Repository(new.root.with_name("clone"))
    chat = WithUserHooks(clone)
    assert OFFER in chat.start().person and not clone.private.exists()
    assert "Your record is back" in chat.prompt("y").person
    assert clone.recall() == [lesson]


@pytest.mark.parametrize("options", [(), ("--global",)], ids=["outside", "global"])
def test_uninstall_leaves_the_users_files_as_they_were(repo, home, options):
    theirs = '{\n\t"hooks": {\n\t\t"SessionStart": [\n\t\t\t{\n\t\t\t\t"hooks": []\n\t\t\t}\n\t\t]\n\t}\n}\n'
    dotfiles = {
        ".claude/settings.json": theirs,
        ".codex/config.toml": '# Mine\nmodel = "o"\n',
        ".gemini/settings.json": '{\n  // Mine\n  "ui": {}\n}\n',
    }
    for number, (name, text) in enumerate(dotfiles.items()):
        (home / f"dotfile{number}").write_text(text)
        (home / name).parent.mkdir()
        (home / name).symlink_to(home / f"dotfile{number}")
    before = files_in(home)
    assert {"claude", "codex", "gemini"} == {*repo.data("init", "--global", cwd="..")["agents"]}
    repo.data("init", "--global", *(f"--agent={name}" for name in CLIENTS), cwd="..")
    assert repo.data("init", "--global")["changed"] == []
    checks = repo.data("doctor", cwd="..")["checks"]
    assert [check["status"] for check in checks] == ["ok"] * len(CLIENTS)
    assert {hook["agent"] for hook in repo.data("audit", cwd="..")["hooks"]} == {*CLIENTS}

    repo.data("uninstall", *options, cwd="" if options else "..")
    assert files_in(home) == before and all((home / name).is_symlink() for name in dotfiles)
    assert os.listdir(repo.root) == [".git"] and not list((repo.root / ".git").glob("uptake*"))


def test_the_offer_names_the_back_end_that_a_yes_uses(new, model):
    new.data("init", "--global", "--backend=builtin")
    chat = WithUserHooks(new)
    assert "Nothing is sent to any model" in chat.start().person
    chat.prompt("yes")
    work(chat)
    assert new.rows("SELECT 1 FROM session") and not model.calls()


def test_a_removed_python_blocks_nothing_and_doctor_says_so(new, home):
    script = home / ".claude/uptake-hook.sh"
    script.write_text(script.read_text().replace(sys.executable, "/gone/python"))
    chat = WithUserHooks(new)
    assert not chat.start() and not work(chat)
    assert new.json("doctor", cwd="..")["error"]["hint"] == "Run `uptake init --global`."
