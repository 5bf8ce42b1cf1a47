"""Long work shows that it goes on, and Ctrl-C ends it. Each wait here is endless, so none is timed."""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import uptake.cli
from support import holding
from support.processes import wait_until
from support.pseudo_terminal import terminal

# A command with the given body, at the boundary that every command has.
COMMAND = """
import os, signal, sys, threading, time
from uptake.cli import main, prompts, status_line
from uptake.cli.framework import command

@command("try")
def trial(run):
    {body}
    return dict()

main.uptake.get_command = lambda *_: trial
main.main()
"""
ENDLESS_SQL = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"
CTRL_C = "os.kill(os.getpid(), signal.SIGINT)"
DRAW = "status_line.PATIENCE = 0; status_line.status_line._draw()"


def program(*lines):
    return "-c", COMMAND.format(body="\n    ".join(lines))


def run(repo, *lines):
    done = repo.run(sys.executable, "-I", *program(*lines), "try")
    return done.returncode, done.stdout + done.stderr.strip()


def test_a_wait_for_the_store_is_shown_and_can_be_stopped(repo):
    repo.remember("Run the linter before each commit.")
    with holding.locked(repo, "EXCLUSIVE"), terminal(repo, "recall", "linter", code=130) as screen:
        screen.wait_for("Working")
        screen.process.send_signal(signal.SIGINT)
        screen.process.wait(20)  # SQLite alone would wait for longer
        screen.wait_for("")
        assert re.fullmatch(r"(\r. Working( \d+s)?\r)+\r +\r\s*", screen.output.decode())


def test_git_is_not_left_running(repo):
    git, started = Path.home() / "bin" / "git", Path.home() / "started"
    hang = f'case "$*" in *porcelain*) echo $$ > {started}; exec sleep 600;; esac'
    git.write_text(f'#!/bin/sh\n{hang}\nexec {shutil.which("git")} "$@"\n')
    git.chmod(0o755)
    with terminal(repo, "quiz", "--dry-run", code=130) as screen:
        child = int(wait_until(lambda: started.exists() and started.read_text()))
        screen.process.send_signal(signal.SIGINT)
    assert not psutil.pid_exists(child)


def test_an_endless_statement_is_stopped_and_its_transaction_is_undone(repo):
    lesson = repo.remember("Run the linter before each commit.")
    assert run(
        repo,
        "with (store := run.project.store).writing():",
        "    store.run(\"UPDATE lesson SET status = 'archived'\")",
        f"    store.set_trace_callback(lambda _: threading.Timer(0.1, lambda: {CTRL_C}).start())",
        f"    store.value({ENDLESS_SQL!r})",
    ) == (130, "")
    assert repo.recall("linter") == [lesson]


def test_ctrl_c_in_a_callback_of_sqlite_is_not_taken_for_damage(repo):
    assert run(
        repo,
        f"(store := run.project.store).set_authorizer(lambda *_: {CTRL_C} or time.sleep(600))",
        "try: store.value('SELECT 1')",
        "except Exception: print('It looks damaged.', flush=True)",
    ) == (130, "")


def test_an_interrupt_that_is_swallowed_comes_again_but_spares_the_cleaning_up(repo):
    assert run(
        repo,
        f"try: {CTRL_C}; time.sleep(600)",
        "except KeyboardInterrupt: pass",
        "try: time.sleep(600)",
        f"finally: {CTRL_C}; print('Cleaned up.', flush=True)",
    ) == (130, "Cleaned up.\n")


def test_an_interrupted_commit_leaves_the_index_as_it_was(repo):
    repo.commit_sample()
    repo.write("AGENTS.md", "A rule.\n")
    hook = '#!/bin/sh\nkill -INT "$UPTAKE_PID"\nwhile kill -0 "$PPID"; do sleep 0.1; done\n'
    repo.write(".git/hooks/pre-commit", hook).chmod(0o755)
    assert run(
        repo,
        "from uptake.core.git_commit import commit_only",
        "os.environ['UPTAKE_PID'] = str(os.getpid())",
        "commit_only('.', ['AGENTS.md'], 'Keep a lesson')",
    ) == (130, "")
    assert not (repo.root / ".git/index.lock").exists()
    assert repo.git("status", "--porcelain") == "?? AGENTS.md"


def test_nothing_is_drawn_over_a_prompt_or_an_unfinished_line(repo):
    steps = (
        DRAW,
        f"prompts.prompt('Name', value_proc=lambda _: exec({DRAW!r}))",
        f"run.say('Key: ', end='', bold=True); {DRAW}; run.say('done')",
        "os._exit(0)",
    )
    with terminal(repo, "try", program=program(*steps)) as screen:
        screen.reply("Name: ", "x\n")
        screen.wait_for("done")
    shown = screen.output.decode()
    assert re.match(r"(\r. Working( \d+s)?\r)+\r +\rName: x\r\n", shown)
    assert "Working" not in shown[shown.index("Key: ") : shown.index("done")]


@pytest.mark.parametrize(("piped", "args"), [("stdout", []), ("stderr", []), (None, ["--json"])])
def test_nothing_is_drawn_for_a_program(repo, piped, args):
    ours, theirs = os.openpty()
    streams = {name: subprocess.PIPE if name == piped else theirs for name in ("stdout", "stderr")}
    argv = [sys.executable, "-I", *program(DRAW), "try", *args]
    done = subprocess.run(argv, cwd=repo.root, check=True, **streams)
    os.write(theirs, b"end")
    shown = done.stdout or done.stderr or b""
    while not shown.endswith(b"end"):
        shown += os.read(ours, 65536)
    os.close(ours)
    os.close(theirs)
    assert b"Working" not in shown


def test_every_prompt_goes_through_the_module_that_hides_progress():
    asking = re.compile(r"click\.(confirm|prompt|edit)\b")
    files = Path(uptake.cli.__path__[0]).glob("*.py")
    assert [file.name for file in files if asking.search(file.read_text("utf-8"))] == ["prompts.py"]
