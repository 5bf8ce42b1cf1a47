"""Say it once: from a correction to a refusal, in every real client."""

import pytest

from support.mock_model import Reply
from support.processes import wait_until
from uptake.core.clients import CLIENTS

CORRECTION, LESSON = "No, never use npm in this project.", "Install packages with pnpm, and never with npm."


@pytest.mark.parametrize("agent", CLIENTS)
def test_a_corrected_mistake_is_refused_in_the_next_session(agent, repo, request):
    client = request.getfixturevalue(agent)
    client.script("signals", {"signals": []})
    client.script("checks", {"checks": [{"rule": 1, "command": ["npm"], "allowed": "pnpm install"}]})
    repo.write("tools/npm", "#!/bin/sh\necho >> ran\n").chmod(0o755)
    repo.commit({".gitignore": "ran\n"})
    repo.init()
    repo.configure({"model.timeout_seconds": 200})
    ran = repo.root / "ran"

    with client.session() as send:
        client.will(*client.shell("tools/npm install"), Reply("Installed."))
        send("Install the packages")
        send(CORRECTION)
    ran.unlink()
    said = "SELECT handle FROM signal WHERE quote = ?"
    wait_until(lambda: repo.rows(said, CORRECTION), "the capture")
    repo.settle()
    signals = [row["handle"] for row in repo.rows(said, CORRECTION)]
    client.script("proposals", {"proposals": [{"signals": signals, "kind": "behaviour", "content": LESSON}]})
    [proposal] = repo.data("wrap-up", "--all")["proposals"]
    assert proposal["trial"]["commands"]["cases"] == ["tools/npm install"]
    repo.data("approve", proposal["id"])

    with client.session() as send:
        client.will(*client.shell("tools/npm install"), Reply("I will use pnpm."))
        send("Install the packages")
    reason = client.latest().partition("uptake refused this call")[2]
    assert LESSON in reason and not ran.exists()
    repo.settle()
    assert [(each["stopped"], each["overridden"]) for each in repo.data("deliveries")["checks"]] == [(1, 0)]
