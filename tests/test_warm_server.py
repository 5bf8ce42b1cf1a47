"""A command that is forked from the warm server does as one in a new interpreter does."""

import json
from pathlib import Path

import pytest

from support import processes
from support.fake_claude import hangs
from support.repository import Repository


@pytest.fixture(autouse=True)
def forking(interpreters):
    if not Repository.warm_server:
        pytest.skip("commands are not forked in this run")


@pytest.mark.parametrize(
    "args, how",
    [
        (["--version"], {}),
        (["recall", "--no-such-option"], {}),
        (["show", "l-0000"], {}),
        (["recall"], {"cwd": ".."}),
        (["import", "-", "--dry-run"], {"stdin": "\n" * 200_000 + json.dumps({"content": "Après 漢字."})}),
    ],
    ids=["output", "usage", "failure", "folder", "input"],
)
def test_streams_and_exit_code_are_the_same(repo, monkeypatch, args, how):
    forked = repo.uptake(*args, **how)
    monkeypatch.setattr(Repository, "warm_server", None)
    assert vars(forked) == vars(repo.uptake(*args, **how))
    assert forked.stdout or forked.stderr


def test_a_forked_worker_has_its_hooks_environment_and_is_found_and_ended(chat, repo, model, home):
    chat.settle()
    model.script("selection", hangs())
    chat.env["ONLY_IN_THE_HOOK"] = "yes"
    chat.prompt()
    chat.edit()
    [call] = processes.wait_until(model.calls)
    assert (call.env["ONLY_IN_THE_HOOK"], call.env["HOME"]) == ("yes", str(home))
    [worker] = repo.workers()
    processes.end_all(repo.root.parent, home)
    processes.wait_until(lambda: not Path("/proc", str(worker)).exists(), "the worker to be gone")
