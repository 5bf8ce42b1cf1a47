"""Plain `quiz` keeps to the branch, and with no model to what is worth asking."""

import pytest

from support import sample
from support.replies import declines

CHANGED = sample.SOURCE.replace(sample.OLD, sample.NEW)
FEE = "def fee(amount):\n    if amount < 0:\n        raise ValueError('negative')\n    return 5\n"


def asked(repo, *args):
    return [question["symbol"] for question in repo.data("quiz", *args)["questions"]]


@pytest.fixture
def branched(repo):
    """Just before the branch is a commit that is worth a question."""
    repo.commit_sample()
    repo.commit({sample.PATH: CHANGED})
    repo.git("switch", "-qc", "topic")
    return repo


@pytest.mark.parametrize("is_committed", [True, False])
def test_unchecked_code_on_the_branch_keeps_earlier_commits_out(branched, is_committed):
    branched.write("fees.py", FEE)
    if is_committed:
        branched.commit()
    [question] = branched.data("quiz", "--count", 3)["questions"]
    assert question["symbol"] == "fee"
    branched.data("skip", question["id"])
    assert "Nothing in the work on this branch" in branched.uptake("quiz").stdout
    branched.data("override", question["id"], "--grade", 3)
    assert asked(branched) == [sample.SYMBOL]


def test_a_model_that_declines_the_branch_is_sent_nothing_from_before_it(branched, model):
    branched.init()
    branched.commit({"fees.py": FEE})
    model.script("selection", declines())
    assert asked(branched) == []
    assert model.calls() and not any(sample.NEW in call.stdin for call in model.calls())


def test_a_branch_with_no_code_of_its_own_falls_back_on_earlier_commits(branched):
    branched.commit({"README.md": "Words.\n"})
    assert asked(branched) == [sample.SYMBOL]


def test_a_fresh_clone_gets_one_plain_question_whatever_its_commits(repo):
    repo.commit({"fees.py": FEE, sample.PATH: sample.SOURCE})
    repo.git("clone", "-q", "--depth=1", f"file://{repo.root}", "../clone")
    clone = type(repo)(repo.root.with_name("clone"))
    [question] = clone.data("quiz", "--count", 3)["questions"]
    assert asked(clone) == [question["symbol"]]
    clone.data("skip", question["id"])
    assert asked(clone) == []


def test_the_rules_ask_how_a_new_function_fails_only_when_it_is_named(repo):
    repo.commit_sample()
    repo.write("fees.py", FEE)
    assert asked(repo) == []
    repo.commit(message="Fees\n\nCo-Authored-By: Claude <noreply@anthropic.com>")
    repo.init("--backend", "builtin")
    assert asked(repo) == asked(repo, "HEAD") == []
    assert asked(repo, "--path", "fees.py::fee") == ["fee"]
