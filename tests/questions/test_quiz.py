"""`uptake quiz`: which change it asks about, and what it accepts from a model."""

import pytest

from support import sample
from support.replies import asks, declines, grades
from uptake.code.symbol_diff import FileChange, symbol_changes
from uptake.questions.by_model import Declined, parse_choice

CHANGED = sample.SOURCE.replace(sample.OLD, sample.NEW)
FULL = "def is_full(size):\n    if size > 10:\n        return True\n    return False\n"


@pytest.fixture
def changed(repo, model):
    repo.commit_sample()
    repo.init()
    repo.write(sample.PATH, CHANGED)


def asked(repo, *args):
    return [question["symbol"] for question in repo.data("quiz", *args)["questions"]]


def test_uncommitted_work_comes_first_then_the_latest_commit_worth_it(repo, model):
    repo.commit({sample.PATH: sample.SOURCE, "full.py": FULL})
    repo.commit({sample.PATH: CHANGED})
    repo.commit({"README.md": "Words.\n"})
    repo.write("full.py", FULL.replace(">", ">="))
    (question,) = repo.data("quiz")["questions"]
    assert question["symbol"] == "is_full" and "key" not in question
    repo.data("skip", question["id"])
    assert asked(repo) == [sample.SYMBOL]
    assert not model.calls()
    assert repo.git("status", "--porcelain") == " M full.py"


def test_a_range_holds_only_what_the_branch_adds(repo):
    repo.commit({sample.PATH: sample.SOURCE, "full.py": FULL})
    side = repo.worktree()
    side.commit({sample.PATH: CHANGED})
    repo.commit({"full.py": FULL.replace(">", ">=")})
    assert asked(side, "main..HEAD", "--count", 3) == [sample.SYMBOL]
    assert asked(side, "main") == ["is_full"]
    assert asked(side, "HEAD..HEAD") == []


@pytest.mark.parametrize("revision", ["nowhere", "main..nowhere", "HEAD:retry.py"])
def test_a_bad_revision_is_one_line(repo, revision):
    repo.commit_sample()
    done = repo.uptake("quiz", revision)
    assert done.returncode == 1
    assert "is not a commit" in done.stderr and done.stderr.count("\n") == 1


def test_a_dry_run_is_what_is_sent_and_code_outranks_a_readme(repo, model, changed):
    repo.commit({"README.md": "Many words here.\n" * 650})
    request = repo.data("quiz", "HEAD", "--dry-run")["request"]
    assert not model.calls()
    (question,) = repo.data("quiz", "HEAD")["questions"]
    assert [call.stdin for call in model.calls()] == [request["prompt"]]
    assert sample.NEW in request["prompt"] and "Many words" not in request["prompt"]
    model.script("grading", grades(2))
    assert repo.data("answer", question["id"], sample.ANSWER)["grade"] == 2


def test_the_profile_and_recent_questions_are_sent(repo, model, changed):
    assert asked(repo) == asked(repo) == [sample.SYMBOL]
    assert len(model.calls()) == 1
    repo.write(".uptake/profile.md", "\ufeffI am new to HTTP.\r\n")
    repo.write(sample.PATH, CHANGED.replace("500", "502"))
    sent = repo.data("quiz", "--dry-run")["request"]["prompt"]
    assert "I am new to HTTP." in sent and sample.QUESTION in sent


def test_a_model_may_decline(repo, model, changed):
    model.script("selection", declines())
    assert asked(repo) == []


def test_the_rules_stand_in_for_an_invalid_reply(repo, model, changed):
    model.script("selection", asks(symbol="imagined"))
    result = repo.json("quiz")
    assert result["degraded"] and "symbol" in result["warnings"][0]
    assert result["data"]["questions"][0]["question"] != sample.QUESTION


def test_the_grader_sees_a_named_symbol_that_did_not_change(repo, model, changed):
    repo.commit({sample.PATH: f"{sample.SOURCE}\n\n{FULL}"})
    repo.write(sample.PATH, f"{CHANGED}\n\n{FULL}")
    model.script("selection", asks(symbol="is_full"))
    repo.data("answer", repo.data("quiz")["questions"][0]["id"], sample.ANSWER)
    assert "size > 10" in model.calls("grading")[0].stdin


def parse(reply):
    return parse_choice(reply, symbol_changes([FileChange(sample.PATH, sample.SOURCE, CHANGED)]))


@pytest.mark.parametrize(
    "reply",
    [
        [],
        {"ask": "yes"},
        {"ask": True, "reason": "No fields."},
        asks(kind="trivia"),
        asks(question=" "),
        asks(question=["two", "parts"]),
        asks(question="Why? " * 100),
        asks(question=f"Is it so that it gives: {sample.KEY}"),
        asks(path="../other.py"),
        asks(symbol="imagined"),
        asks(symbol="attempt"),
        asks(symbol="Imagined."),
    ],
)
def test_an_invalid_reply_is_refused(reply):
    with pytest.raises(ValueError):
        parse(reply)


@pytest.mark.parametrize("line", [0, 99, "two", 2.5, True, None, {"from": 1}])
def test_a_bad_hint_is_dropped(line):
    choice = parse(asks(line=line, mood=[1], kind=" Predict", path="./retry.py", symbol="`should_retry()`"))
    assert (choice.question, choice.line) == (sample.QUESTION, 2)


def test_a_decline_stands_whatever_its_other_fields_hold():
    assert parse(declines("Wiring.") | {"kind": False, "question": []}) == Declined("Wiring.")
