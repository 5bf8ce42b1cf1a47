"""A check stops the mistake in every real client."""

import pytest

from support import sample
from support.checks import NPM, enforced
from support.mock_model import Reply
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
