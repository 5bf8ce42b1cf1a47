"""`deliveries`, `metrics` and the report say whether a check works."""

import time

import pytest

from support.checks import enforced, refusal
from support.conversation import Conversation
from support.transcript import Transcript

RULE = "Never run `npm` here."


@pytest.fixture
def handle(repo):
    repo.commit({"README.md": "Hello\n"})
    repo.init("--backend=builtin")
    return enforced(repo, "--command", "npm", content=RULE)


def meets_it(repo, goes_ahead):
    chat = Conversation(repo)
    assert refusal(chat, "npm publish")
    for _ in range(goes_ahead):
        assert not refusal(chat, "npm publish")
    return chat


def test_stops_overrides_and_corrections_are_counted(repo, handle):
    meets_it(repo, goes_ahead=0)
    chat = meets_it(repo, goes_ahead=3)
    path = chat.payload("")["transcript_path"]
    chat.start()
    said = Transcript(path, chat.session, repo.root, time.time())
    said.person("Release it.").agent("Done.").person("No, never run `npm` here.")
    repo.data("wrap-up", "--session", chat.session)
    counts = {"id": handle, "content": RULE, "stopped": 2, "overridden": 3, "corrected": 1, "repair": None}
    assert repo.data("deliveries")["checks"] == repo.data("metrics")["checks"] == [counts]
    assert repo.data("metrics", "--session", chat.session)["checks"] == [counts | {"stopped": 1}]
    repo.data("report", "--output", "page.html")
    assert '"check":[2,3,1]' in repo.read("page.html").replace(" ", "")


def test_one_that_is_mostly_overridden_is_offered_for_repair_until_it_is_changed(repo, handle):
    for _ in range(3):
        meets_it(repo, goes_ahead=1)
    for command in ("deliveries", "metrics"):
        said = repo.uptake(command).stdout
        assert f"last by `npm publish`. Narrow it with `uptake enforce {handle} --command" in said
    repo.data("enforce", handle, "--command", "npm install")
    assert [each["repair"] for each in repo.data("deliveries")["checks"]] == [None]
