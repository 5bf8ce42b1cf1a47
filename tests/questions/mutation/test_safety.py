"""Who may start the tests, what they can reach, and what is left afterwards."""

import os
import pty
import select
import signal
import subprocess
import sys

import pytest

from support import processes
from support.conversation import Conversation
from uptake.questions.mutation.runner import Runner
from uptake.questions.mutation.sandbox import sandbox_for
from uptake.questions.mutation.work_copy import Copy

QUIZ = [sys.executable, "-I", "-m", "uptake", "quiz", "--run-tests"]


def files_of(repo):
    paths = (path for path in repo.root.rglob("*") if not path.is_relative_to(repo.private))
    return {path: path.read_bytes() for path in paths if path.is_file()}


@pytest.fixture
def sleeper(home):
    """A command that never ends, and whose processes can be found by `home / "nap"`."""
    script = home / "nap" / "nap.sh"
    script.parent.mkdir()
    script.write_text("while :; do sleep 0.1; done\n")
    return f"sh {script}"


def test_the_work_tree_and_its_repository_are_untouched(shop, repo):
    litter = (
        f"touch new {repo.root}/named; echo x >> notes.txt; git add -A; git commit -qm x; git branch -f b"
    )
    repo.write("notes.txt", "Mine\n")
    shop.use(f"{litter}; {shop.command}")
    repo.git("status")
    before = files_of(repo)
    shop.ask()
    assert files_of(repo) == before


def test_a_shared_setting_cannot_name_the_command(quick_shop, repo, home):
    quick_shop.use("", writable=[str(home)])
    repo.write(".uptake/config.toml", f'[tests]\ncommand = "touch {home}/ran"\n')
    assert repo.uptake("quiz", "--run-tests").returncode == 1
    assert not (home / "ran").exists()


def test_no_hook_slash_command_or_dry_run_starts_the_tests(chat, repo, home):
    repo.configure({"tests.command": f"touch {home}/ran", "tests.writable": [str(home)]})
    chat.turn()
    chat.prompt("/uptake:quiz --run-tests")
    chat.end()
    Conversation(repo).start()
    repo.settle()
    assert repo.uptake("quiz", "--session", chat.session, "--run-tests").returncode == 2
    assert repo.data("quiz", "--run-tests", "--dry-run")["faults"]
    assert not (home / "ran").exists()


def test_secrets_are_copied_only_when_linked(quick_shop, repo):
    repo.write(".env", "MODE=test\n")
    command = f"test -f .env && {quick_shop.command}"
    quick_shop.use(command)
    assert "(.env), add that to tests.link" in quick_shop.refusal()["hint"]
    quick_shop.use(command, link=[".env"])
    assert quick_shop.ask()["symbol"] == "fee"


def test_tests_that_already_fail_are_named(shop, repo):
    repo.write("tests/test_old.py", "def test_broken():\n    assert 'left' == 'right'\n")
    done = repo.uptake("quiz", "--run-tests")
    assert done.returncode == 1
    assert "before any fault is made: tests/test_old.py::test_broken" in done.stderr
    assert "'left' == 'right'" in done.stderr


def test_a_command_that_does_not_exist(quick_shop):
    quick_shop.use("no-such-runner")
    assert quick_shop.refusal()["code"] == "tests_not_found"


def test_tests_that_fail_after_their_first_run_prove_nothing(quick_shop):
    quick_shop.use("mkdir once")
    assert quick_shop.refusal()["code"] == "tests_unsteady"


def test_a_hanging_command_is_ended_with_all_that_it_started(quick_shop, sleeper, home):
    detached = f"setsid {sleeper} & " * (sys.platform == "linux")
    quick_shop.use(f"trap '' TERM; {detached}{sleeper} & {sleeper}", timeout_seconds=1)
    error = quick_shop.refusal()
    assert error["code"] == "tests_timeout"
    assert "did not finish within 1 s" in error["message"]
    assert not processes.running(home / "nap")


@pytest.mark.parametrize(("step", "hung"), [("printf F", False), ("true", True)])
def test_a_slow_run_that_keeps_reporting_has_not_hung(tmp_path, step, hung):
    command = f"for i in 1 2 3 4 5 6 7 8; do {step}; sleep 0.3; done"
    copy = Copy(str(tmp_path / "original"), str(tmp_path), [], [])
    with sandbox_for(copy.original, copy.root, {"tests.writable": [], "tests.network": False}) as sandbox:
        runner = Runner(copy, sandbox, command, [])
        assert runner.run(processes.PATIENCE, silence=1.5).timed_out is hung


def test_a_command_that_prints_without_end(quick_shop):
    quick_shop.use("yes")
    assert "prints without end" in quick_shop.refusal()["message"]


@pytest.mark.parametrize(
    ("ending", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -signal.SIGKILL)]
)
def test_an_interrupted_run_leaves_nothing(quick_shop, repo, sleeper, home, ending, code):
    quick_shop.use(f"{sleeper} & {sleeper}")
    with subprocess.Popen(QUIZ, cwd=repo.root, stderr=subprocess.PIPE, text=True) as process:
        processes.wait_until(lambda: len(processes.running(home / "nap")) > 2, "the tests to start")
        process.send_signal(ending)
        assert "Traceback" not in process.communicate(timeout=processes.PATIENCE)[1]
    assert process.returncode == code
    processes.wait_until(lambda: not processes.running(home / "nap"), "the tests to end")
    processes.wait_until(lambda: not list(home.glob("tmp/uptake-tests-*")), "the copy to go")


def test_a_terminal_shows_progress_and_then_takes_the_answer(shop, repo):
    ours, theirs = pty.openpty()
    screen, env = b"", os.environ | {"TERM": "xterm"}

    def wait_for(text):
        nonlocal screen
        while text not in screen:
            assert select.select([ours], [], [], processes.PATIENCE)[0], screen
            screen += os.read(ours, 4096)

    with subprocess.Popen(
        QUIZ, cwd=repo.root, env=env, stdin=theirs, stdout=theirs, stderr=theirs
    ) as process:
        try:
            wait_for(b"!3 if certain")
            assert b"Checking that the tests pass" in screen
            assert b"test_free" not in screen
            os.write(ours, b"test_free_from_the_limit !3\n")
            wait_for(b"3/3")
            assert process.wait(processes.PATIENCE) == 0
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
