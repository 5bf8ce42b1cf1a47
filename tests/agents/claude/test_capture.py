"""Signal capture in the real Claude Code."""

import pytest

from support.mock_model import Reply
from support.processes import wait_until
from support.terminal import Terminal

CORRECTIONS = ("No, use pnpm in this repo.", "No, dates are stored in UTC.", "Never push straight to main.")
GUESS = "I suspect that the marker file is missing."


@pytest.fixture(autouse=True)
def set_up(repo, claude):
    repo.commit_sample()
    repo.init()
    claude.script("signals", {"signals": []})


def quotes(repo):
    return [row["quote"] for row in repo.rows("SELECT quote FROM signal ORDER BY at")]


def test_compaction_clear_and_exit_each_capture(repo, claude):
    def say(number):
        claude.will(Reply(tool="Bash", args={"command": "true"}), Reply(f"Reply {number} is done."))
        terminal.type(CORRECTIONS[number])
        terminal.wait_for(f"Reply {number} is done.")
        repo.settle()

    def captured(number):
        wait_until(lambda: len(claude.requests("signals")) == number, "the capture")
        repo.settle()
        assert quotes(repo) == list(CORRECTIONS[:number])

    with Terminal(claude) as terminal:
        say(0)
        terminal.type("/compact")
        terminal.wait_for("Compacted")
        captured(1)
        say(1)
        terminal.type("/clear")
        captured(2)
        say(2)
        terminal.wait_for("from earlier work")
        assert terminal.screen().count("from earlier work") == 1
        assert "pnpm" not in [request for request in claude.requests() if request.tools][-1].text
        terminal.exit()
        captured(3)


def test_scan_lists_what_has_happened_so_far(repo, claude):
    check = Reply(tool="Bash", args={"command": "sh marker.sh"})
    with claude.session() as send:
        claude.will(check, Reply(GUESS))
        send("Run the check.")
        claude.will(Reply(tool="Bash", args={"command": "touch marker.sh"}), check, Reply("It passes."))
        send(CORRECTIONS[0])
        claude.will(Reply("It turns out that three signals wait for a review."))
        send("/uptake:scan")
        shown = [request for request in claude.requests() if request.tools][-1].text
        assert "3 notes" in shown and "after running `touch marker.sh`" in " ".join(shown.split())
    repo.settle()
    guess, correction, error = quotes(repo)
    assert (guess, correction) == (GUESS, CORRECTIONS[0]) and "No such file" in error
