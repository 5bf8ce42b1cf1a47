"""A check stops the mistake in every real client."""

import pytest

from scripts import plugin
from support import sample
from support.checks import NPM, enforced
from support.mock_model import Reply
from support.processes import wait_until
from uptake.core.clients import CLIENTS

NO_EDITS, LINT_FIRST = "The retry rules are frozen.", "Lint before each commit."


@pytest.mark.parametrize("agent", CLIENTS)
def test_the_mistake_is_refused_with_its_reason_and_does_not_run(agent, repo, home, request):
    client = request.getfixturevalue(agent)
    repo.commit({sample.PATH: sample.SOURCE, ".gitignore": "ran-*\n"})
    for name in ("npm", "lint", "ship"):
        repo.write(f"tools/{name}", f'#!/bin/sh\necho >> ran-{name}\nexit "${{1:-0}}"\n').chmod(0o755)
    repo.init("--backend", "builtin")
    handle = enforced(repo, "--command", "npm")
    enforced(repo, "--path", sample.PATH, "--block", content=NO_EDITS)
    enforced(repo, "--before", "ship", "--run", "lint", "--block", content=LINT_FIRST)

    def ran():
        return sorted(path.name for path in repo.root.glob("ran-*"))

    with client.session() as send:

        def does(*steps):
            client.will(*(step for each in steps for step in each), Reply("Done."))
            return send("Go on").person

        does(client.shell("tools/npm 0"), client.edit(sample.PATH, sample.OLD, sample.NEW))
        assert client.latest().count("uptake refused this call") >= 2
        assert NPM in client.latest() and NO_EDITS in client.latest()
        assert ran() == [] and repo.read(sample.PATH) == sample.SOURCE
        told = does(client.shell("tools/npm 0"), client.shell("tools/lint 1"), client.shell("tools/ship"))
        assert ran() == ["ran-lint", "ran-npm"] and LINT_FIRST in client.latest()
        assert f"despite {handle}" in told
        does(client.shell("tools/lint"), client.shell("tools/ship"))
        assert ran() == ["ran-lint", "ran-npm", "ran-ship"]
    repo.settle()


def test_codex_is_checked_in_the_folder_that_it_names(repo, codex):
    repo.commit({"generated/api.py": "", "web/a": ""})
    repo.init("--backend", "builtin")
    enforced(repo, "--path", "/generated/", "--block", content=NO_EDITS)
    given = {"cmd": "echo x >> api.py", "workdir": str(repo.root / "generated"), "login": False}
    with codex.session() as send:
        codex.will(*codex.call("exec_command", given), Reply("Done."))
        send("Go on")
    assert NO_EDITS in codex.latest() and repo.read("generated/api.py") == ""


def test_a_subagent_is_refused_through_the_plugin(repo, claude):
    repo.commit_sample()
    repo.init("--backend", "builtin", "--plugin")
    enforced(repo, "--command", "touch")
    task = {"description": "Work", "prompt": "Do the work.", "subagent_type": "general-purpose"}
    steps = iter([Reply(tool="Agent", args=task)]), iter(claude.shell("touch ran"))
    claude.model.script = lambda request: next(steps["Go on" not in request.text], Reply("Done."))
    with claude.session("--plugin-dir", str(plugin.PLUGIN)) as send:
        send("Go on")
        wait_until(lambda: any(NPM in each.text for each in claude.requests()), "the refusal")
    assert not (repo.root / "ran").exists()
    assert [row["context"].split()[0] for row in repo.rows("SELECT context FROM refusal")] == ["agent"]
