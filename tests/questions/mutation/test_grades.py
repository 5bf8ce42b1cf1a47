"""Answers as people type them, graded against what the tests did."""

import pytest

from uptake.questions.mutation.grade_prediction import judge
from uptake.store.proofs import Proof, ProofOutcome

QUESTION = "If `if n < 0:` became `if n <= 0:`, would a test fail, and which?"
FAILED = ["t.py::test_zero_is_allowed[1]", "t.py::TestCap::test_edge", "does not reject nothing"]
PASSED = ["t.py::test_negative_fails", "t.py::test_large", "t.py::test_zero"]


def grade(answer, outcome=ProofOutcome.CAUGHT, is_repeat=False):
    proof = Proof(
        fault="", outcome=outcome, failed=FAILED if outcome == ProofOutcome.CAUGHT else [], passed=PASSED
    )
    found = judge(proof, QUESTION, answer, is_repeat)
    return found and found[0]


@pytest.mark.parametrize(
    "answer",
    [
        "no",
        "None",
        "Probably not",
        "I don't think so",
        "They all pass",
        "Zero tests would fail",
        "zero failures",
        "It wouldn\u2019t be caught",
        "No, nothing tests n == 0.",
        "I don't think any test would fail",
        "Nothing would fail because no test passes 0",
        "No, test_negative_fails still raises",
    ],
)
def test_no_is_right_only_when_no_test_noticed(answer):
    assert (grade(answer), grade(answer, ProofOutcome.UNNOTICED), grade(answer, ProofOutcome.HUNG)) == (
        0,
        3,
        0,
    )


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("test_zero_is_allowed", 3),
        ("YES TEST_EDGE", 3),
        ("Probably yes, test_edge", 3),
        ("t.py::TestCap::test_edge", 3),
        ('Yes, "does not reject nothing"', 3),
        ("Yes, test_zero_is_allowed expects no error for 0", 3),
        ("Yes, test_edge would fail but test_large would not", 3),
        ("Yes, test_edge, but not test_large", 3),
        ("Yes, test_edge fails because it no longer passes the guard", 3),
        ("Yes: `test_edge` and `test_large`", 2),
        ("yes because zero is now rejected", 2),
        ("Yes, the one that passes 0", 2),
        ("Yes, the test that checks zero would fail", 2),
        ("The test with no items would fail", 2),
        ("Yes.", 1),
        ("All tests fail", 1),
        ("test_zero", 1),
        ("test_edge, test_zero, test_large, test_negative_fails", 1),
    ],
)
def test_yes_is_graded_by_the_tests_that_it_names(answer, expected):
    assert (grade(answer), grade(answer, ProofOutcome.UNNOTICED)) == (expected, 0)


@pytest.mark.parametrize(
    "answer",
    [
        "banana",
        "I don't know",
        "maybe test_edge",
        "yes and no",
        "Yes, they all pass",
        "Yes, test_egde",
        QUESTION,
    ],
)
def test_an_unclear_answer_gets_no_grade(answer):
    assert grade(answer) is None


def test_a_hang_counts_as_noticed():
    assert (grade("It loops forever", ProofOutcome.HUNG), grade("Yes", ProofOutcome.HUNG)) == (3, 2)


def test_a_gap_may_have_been_closed_by_the_time_of_a_review():
    assert grade("Yes, test_the_new_one", ProofOutcome.UNNOTICED, is_repeat=True) is None
