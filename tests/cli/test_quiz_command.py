"""`quiz`, `answer`, `skip`, `override` and `show`, from a script and at a terminal."""

import pytest

from support import sample
from support.pseudo_terminal import terminal
from support.replies import grades


@pytest.fixture
def changed(repo):
    repo.commit_sample()
    repo.write(sample.PATH, sample.SOURCE.replace(sample.OLD, sample.NEW))
    return repo


def ask(repo, *args):
    (question,) = repo.data("quiz", *args)["questions"]
    return question


def shown(repo):
    """The only question."""
    (row,) = repo.rows("SELECT handle FROM question")
    return repo.data("show", row["handle"])["question"]


def test_with_no_set_up_the_key_follows_the_answer_and_the_person_grades(changed):
    question = ask(changed)
    assert question.keys() >= {"id", "kind", "question", "path", "symbol"} and "key" not in question
    assert (question["path"], question["symbol"]) == (sample.PATH, sample.SYMBOL)
    assert ask(changed)["id"] == question["id"] and "key" not in shown(changed)

    answered = changed.data("answer", question["id"].upper(), "-1", "is", "returned", "--confidence", "2")
    assert (answered["answer"], answered["confidence"], answered["grade"]) == ("-1 is returned", 2, None)
    changed.data("override", question["id"], "--grade", "1")
    record = shown(changed)
    assert record["key"] and "due" in record and record["attempts"][0]["grade"] == 1
    assert changed.git("status", "--porcelain") == f" M {sample.PATH}"


def test_a_model_grades_and_the_person_corrects_it(changed, model):
    changed.init()
    handle = ask(changed)["id"]
    said = changed.uptake("answer", handle, "-", stdin=f"\ufeff{sample.ANSWER}\r\n").stdout
    assert "3/3" in said and sample.FEEDBACK in said and sample.KEY in said
    changed.data("override", handle, "--grade", "2", "--note", "A guess.")
    assert [(a["answer"], a["grade"]) for a in shown(changed)["attempts"]] == [(sample.ANSWER, 2)]


def test_an_answer_is_kept_when_the_model_fails(changed, model):
    changed.init()
    handle = ask(changed)["id"]
    model.log_out()
    result = changed.json("answer", handle, sample.ANSWER)
    assert result["degraded"] and "saved, but not graded" in result["warnings"][0]
    assert shown(changed)["attempts"][0]["answer"] == sample.ANSWER


def test_a_skip_keeps_the_key_and_the_question_can_still_be_answered(changed):
    handle = ask(changed)["id"]
    changed.data("skip", handle)
    record = shown(changed)
    assert record["status"] == "skipped" and "key" not in record
    assert changed.json("answer", handle, " ")["error"]["code"] == "empty_answer"
    assert changed.json("answer", handle, "-", stdin="x" * 500_000)["error"]["code"] == "too_large"
    changed.data("answer", handle, sample.ANSWER)
    assert changed.json("skip", handle)["error"]["code"] == "closed"


def test_a_range_and_a_bad_revision(changed):
    changed.git("switch", "-qc", "topic")
    changed.commit()
    assert ask(changed, "main..HEAD")["symbol"] == sample.SYMBOL
    done = changed.uptake("verify", "nope")
    assert done.returncode == 1 and done.stderr.count("\n") == 1 and "'nope'" in done.stderr


def test_a_dry_run_prints_exactly_what_is_then_sent(changed, model):
    changed.init()
    request = changed.data("quiz", "--dry-run")["request"]
    assert model.calls() == []
    ask(changed)
    assert [call.stdin for call in model.calls()] == [request["prompt"]]


def test_a_slash_command_reports_failure_as_output(repo):
    done = repo.uptake("slash", "nope", "session")
    assert done.returncode == 0 and "uptake init" in done.stdout


def test_the_model_that_is_suggested_is_the_persons_own_clients(repo):
    repo.commit({"notes.txt": "Nothing to ask about.\n"})
    repo.data("init", "--agent=gemini", "--backend=builtin")
    assert "--backend gemini" in repo.uptake("quiz").stdout


def test_at_a_terminal_the_person_answers_and_grades(changed):
    with terminal(changed, "quiz", columns=40) as screen:
        screen.reply("later.", f"{sample.ANSWER}\r")
        screen.reply("Expected answer:", "7\r2\r")
        screen.wait_for("Recorded: 2/3")
        screen.wait_for("It comes back in 1 day")
    record = shown(changed)
    assert [(a["answer"], a["grade"]) for a in record["attempts"]] == [(sample.ANSWER, 2)]
    assert record["question"].encode() not in screen.output, "it is wrapped between words"
    assert all(word.encode() in screen.output for word in record["question"].split())


def test_at_a_terminal_the_person_asks_why_and_disputes_the_grade(changed, model):
    changed.init()
    model.script("grading", grades(1, "It gives up."))
    model.script(
        "explanation", {"explanation": "Line two\x1b[2J compares."}, {"explanation": "You are right."}
    )
    with terminal(changed, "quiz") as screen:
        screen.reply("later.", "It returns True.\r")
        screen.reply("Ask a follow-up", "Why?\r")
        screen.reply("compares.", "I disagree\r")
        screen.reply("You are right.", "3\r")
        screen.wait_for("It comes back in")
    assert b"1/3, not there yet" in screen.output and b"\x1b[2J" not in screen.output
    sent = model.calls("explanation")[-1].stdin
    assert all(part in sent for part in (sample.NEW, sample.KEY, "returns True", "Why?", "I disagree"))
    assert shown(changed)["attempts"][0]["grade"] == 3


@pytest.mark.parametrize("has_model", [True, False])
def test_not_knowing_gets_0_and_the_key(changed, model, has_model):
    if has_model:
        changed.init()
    done = changed.data("answer", ask(changed)["id"], "I don\u2019t know.")
    assert done["grade"] == 0 and done["key"]
    assert not model.calls("grading")


def test_a_pasted_answer_of_several_lines_is_one_answer(changed):
    if "libedit" in pytest.importorskip("readline").__doc__:
        pytest.skip("libedit does not tell a paste from typing")
    with terminal(changed, "quiz") as screen:
        screen.reply("\x1b[?2004h", "\x1b[200~It stops.\rSooner.\x1b[201~\r")
        screen.reply("Your grade", "\r")
        screen.wait_for("uptake override")
    assert shown(changed)["attempts"][0]["answer"] == "It stops.\nSooner."


@pytest.mark.parametrize(
    ("typed", "said", "status"), [("Skip.\r", "skipped.", "skipped"), ("\r", "It stays open", "open")]
)
def test_at_a_terminal_a_question_can_be_skipped_or_left(changed, typed, said, status):
    with terminal(changed, "quiz") as screen:
        screen.reply("later.", typed)
        screen.wait_for(said)
    assert shown(changed)["status"] == status
