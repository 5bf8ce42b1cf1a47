"""Say it once: from a correction to a refusal, in every real client."""

import pytest

from support.mock_model import Reply
from support.processes import wait_until
from uptake.core.clients import CLIENTS
from uptake.wrapup.candidates import GATES

CORRECTION, LESSON = "No, never use npm in this project.", "Install packages with pnpm, and never with npm."
# In full, since a client may hold a reply to its schema.
PROPOSAL = {
    "kind": "behaviour",
    "title": "Installing packages",
    "content": LESSON,
    "category": "best_practices",
    "tags": [],
    "paths": [],
    "any_project": False,
    "most_sessions": True,
    "gates": {name: {"reason": "It does.", "passes": True} for name in GATES},
    **dict.fromkeys(("cause", "fix", "prevention", "repeats")),
}
DRAFT = {
    "rule": 1,
    "reason": "It runs npm.",
    "command": ["npm"],
    "adds": [],
    "allowed": "pnpm install",
    **dict.fromkeys(("without", "path", "in", "before", "run")),
}


@pytest.mark.parametrize("agent", CLIENTS)
def test_a_corrected_mistake_is_refused_in_the_next_session(agent, repo, request):
    client = request.getfixturevalue(agent)
    client.script("signals", {"signals": [], "handover": {"summary": "", "next": ""}})
    client.script("checks", {"checks": [DRAFT]})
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
    client.script("proposals", {"hypotheses": [], "proposals": [PROPOSAL | {"signals": signals}]})
    result = repo.json("wrap-up", "--all")
    [proposal] = result["data"]["proposals"]
    assert not result["warnings"] and LESSON in client.requests("checks")[0].text
    assert proposal["trial"]["commands"]["cases"] == ["tools/npm install"]
    repo.data("approve", proposal["id"])

    with client.session() as send:
        client.will(*client.shell("tools/npm install"), Reply("I will use pnpm."))
        send("Install the packages")
    reason = client.latest().partition("uptake refused this call")[2]
    assert LESSON in reason and not ran.exists()
    repo.settle()
    assert [(each["stopped"], each["overridden"]) for each in repo.data("deliveries")["checks"]] == [(1, 0)]
