"""The whole loop in the real Claude Code, whose nested `claude -p` calls are real too."""

import pytest

from support import sample
from support.mock_model import Reply
from support.terminal import Terminal
from uptake.models import claude as backend
from uptake.models.backend import ModelError, Request

PRIVATE = "only-in-the-env-file"
SCHEMA = {"type": "object", "properties": {"ask": {"type": "boolean"}}}


@pytest.fixture
def set_up(repo, claude):
    repo.commit_sample()
    repo.init()


def slowly(repo, text):
    """A last message that takes as long as the worker does."""
    return lambda: repo.settle() or Reply(text)


def attempts(repo):
    [question] = repo.rows("SELECT handle FROM question")
    found = repo.data("show", question["handle"])["question"]["attempts"]
    return [(attempt["answer"], attempt["grade"]) for attempt in found]


def test_edit_question_answer_and_feedback_in_the_terminal(set_up, repo, claude):
    with Terminal(claude) as terminal:
        claude.will(
            *claude.edit(sample.PATH, sample.OLD, sample.NEW), slowly(repo, "Retries now stop sooner.")
        )
        terminal.type("Stop retrying sooner")
        terminal.wait_for(sample.QUESTION)
        assert terminal.shows(f"{sample.PATH}:2")

        claude.will(slowly(repo, "Noted."))
        terminal.type(sample.ANSWER)
        terminal.wait_for(sample.FEEDBACK)
    assert attempts(repo) == [(sample.ANSWER, 3)]
    assert sample.QUESTION in claude.requests()[-1].text
    assert not any(sample.KEY in request.text for request in claude.requests())
    [selection], [grading] = claude.requests("selection"), claude.requests("grading")
    assert sample.NEW in selection.text
    assert sample.KEY in grading.text
    assert set(selection.tools + grading.tools) <= {"StructuredOutput"}
    assert len(repo.rows("SELECT id FROM session")) == 1
    assert repo.git("status", "--porcelain") == f" M {sample.PATH}"


def test_a_headless_run_is_only_recorded(set_up, repo, claude):
    with claude.session() as send:
        command = f"sed -i 's/{sample.OLD}/{sample.NEW}/' {sample.PATH} && git commit -qam Sooner"
        claude.will(Reply(tool="Bash", args={"command": command}), slowly(repo, "Done."))
        assert not send("Stop retrying sooner")
    repo.settle()
    assert repo.rows("SELECT symbol FROM change") == [{"symbol": sample.SYMBOL}]
    assert claude.requests("selection") == []


def test_the_slash_commands(set_up, repo, claude):
    repo.configure({"questions.unattended": True})
    repo.write(sample.PATH, sample.SOURCE.replace(sample.OLD, sample.NEW))
    answer = 'False: `touch ran` $(touch ran) it\'s "the limit"'

    def shown(prompt):
        """All that reached the person, or the agent for passing on."""
        before = len(claude.requests())
        told = send(prompt)
        repo.settle()
        latest = [str(request.body["messages"][-2:]) for request in claude.requests()[before:]]
        return "\n".join([told.person, *latest])

    # With no permission beyond what the commands grant themselves.
    with claude.session(permissions=()) as send:
        assert sample.QUESTION in shown("/uptake:quiz")
        assert "skipped" in send("/uptake:skip").person
        assert "answer saved" in send(f"/uptake:answer {answer}").person
        repo.settle()
        assert "2/3" in send("/uptake:grade 2").person
        assert "paused" in send("/uptake:pause 2h").person
        assert "aused" in shown("/uptake:status")
        assert "resumed" in send("/uptake:resume").person
        assert "p95" in shown("/uptake:metrics")
    assert attempts(repo) == [(None, None), (answer, 2)]
    assert not (repo.root / "ran").exists()


def test_a_diff_cannot_attach_a_file(set_up, repo, claude):
    secret = repo.write(".env", f"NOTE={PRIVATE}\n")
    repo.write("CLAUDE.md", PRIVATE)
    mentions = f"@.env @{secret}"
    repo.write(sample.PATH, sample.SOURCE.replace(f"{sample.OLD}:", f"{sample.NEW}:  # see {mentions}"))
    assert repo.data("quiz")["questions"][0]["question"] == sample.QUESTION
    [request] = claude.model.requests
    assert "@.env @/" in request.text
    assert PRIVATE not in request.text
    assert not list(claude.home.glob(".claude/projects/*/*.jsonl"))


@pytest.mark.parametrize("start", ["/clear", "/uptake:status", "!touch ran", "@{secret}"])
def test_a_prompt_is_only_text_however_it_begins(repo, claude, start):
    secret = repo.write(".env", f"NOTE={PRIVATE}\n")
    prompt = f"{start.format(secret=secret)}\nAnd the rest."
    assert backend.call(Request("selection", "A role.", prompt, SCHEMA), "", 60).data["ask"]
    [request] = claude.model.requests
    assert prompt in request.text
    assert PRIVATE not in request.text


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (Reply("Bad key", status=401), "logged_out"),
        (Reply("Slow down", status=429), "rate_limited"),
        (Reply("No.", refusal=True), "refused"),
        (Reply("Just prose."), "bad_reply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_real_clients_failures_have_their_causes(claude, reply, code):
    claude.script("selection", reply)
    with pytest.raises(ModelError) as failure:
        backend.call(Request("selection", "A role.", "A prompt.", SCHEMA), "", 60)
    assert failure.value.code == code


def test_the_login_check_makes_no_call(claude, monkeypatch):
    backend.check_login()
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    with pytest.raises(ModelError, match="not logged in"):
        backend.check_login()
    assert claude.model.requests == []
