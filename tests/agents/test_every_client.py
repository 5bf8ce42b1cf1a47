"""One day's work, the same in every real client."""

import pytest

from support import sample
from support.checks import NPM, enforced
from support.lessons import LOCKFILE, LOCKFILE_PROMPT
from support.mock_model import Reply
from support.processes import wait_until
from uptake.core.clients import CLIENTS

CORRECTION = "No, dates are stored in UTC."


@pytest.mark.parametrize("agent", CLIENTS)
def test_edit_question_answer_feedback_lesson_refusal_and_signal(agent, repo, request):
    client = request.getfixturevalue(agent)
    client.script("signals", {"signals": []})
    repo.commit_sample()
    set_up = repo.init()
    assert (set_up["agents"], set_up["backend"]) == ([agent], agent)
    repo.configure({"questions.unattended": True, "model.timeout_seconds": 200})
    repo.remember(LOCKFILE)
    enforced(repo, "--command", "touch", "--block")

    def slowly(text):
        """A last message that takes as long as the worker does."""
        return lambda: repo.settle() or Reply(text)

    repo.settle()
    with client.session() as send:
        client.will(*client.edit(sample.PATH, sample.OLD, sample.NEW), slowly("Retries now stop sooner."))
        assert sample.QUESTION in send("Stop retrying sooner").person
        client.will(slowly("Noted."))
        feedback = send(sample.ANSWER).person
        assert sample.FEEDBACK in feedback and sample.KEY in feedback
        assert LOCKFILE not in client.latest()
        assert not any(sample.KEY in each.text for each in client.requests())
        client.will(*client.shell("true"), *client.shell("touch ran"), Reply("The dates are now local."))
        send(LOCKFILE_PROMPT)
        assert LOCKFILE in client.latest()
        assert "uptake refused this call" in client.latest() and NPM in client.latest()
        send(CORRECTION)
    wait_until(lambda: repo.rows("SELECT 1 FROM signal WHERE quote = ?", CORRECTION), "the capture")
    repo.settle()

    assert repo.rows("SELECT score, grader FROM grade") == [{"score": 3, "grader": agent}]
    assert sample.KEY in client.requests("grading")[0].text
    assert repo.rows("SELECT agent FROM session") == [{"agent": agent}]
    assert repo.git("status", "--porcelain") == f" M {sample.PATH}"
