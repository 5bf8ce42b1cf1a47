"""Lessons as recall questions."""

import pytest

from support.lessons import LOCKFILE, MIGRATIONS, every_byte
from uptake.review.lesson_questions import question_on


@pytest.mark.parametrize(
    ("lesson", "question"),
    [
        (LOCKFILE, "“Use pnpm install here.” Why do we?"),
        (MIGRATIONS, "“Never alter an applied migration.” What do we do instead?"),
        ("Ids travel as strings because JSON rounds them.", "“Ids travel as strings.” Why?"),
        (
            "The cache is per process, so workers disagree.",
            "“The cache is per process.” What follows from that?",
        ),
        (
            "`make a; make b` races in CI. Run them apart.",
            "“`make a; make b` races in CI.” What do we do about it?",
        ),
        (
            "New columns are ignored unless sync is on.",
            "How does this lesson go on? “New columns are ignored unless …”",
        ),
    ],
)
def test_one_part_asks_for_the_rest(lesson, question):
    assert question_on(lesson) == question


def test_a_lessons_card_is_replaced_by_an_edit_and_goes_with_it(study, repo):
    lesson = repo.remember(LOCKFILE)
    assert study.due() == []
    study.wait(3)
    [card] = study.review()
    assert "corrupts" not in card["question"]
    assert repo.data("answer", card["id"], "npm breaks the lockfile")["key"] == LOCKFILE
    repo.data("edit", lesson, "--content", MIGRATIONS)
    study.wait(30)
    [card] = study.review()
    assert "migration" in card["question"]
    repo.data("forget", lesson)
    assert repo.data("status")["questions"]["due"] == 0
    assert study.due() == []
    repo.settle()
    repo.data("forget", lesson, "--purge")
    assert repo.rows("SELECT id FROM question") == []
    assert "pnpm install" not in every_byte(repo.private)


def test_an_agents_proposal_becomes_a_card_once_it_is_approved(study, repo):
    repo.data("remember", LOCKFILE, "--propose")
    study.wait(3)
    assert study.due() == []
    [proposal] = repo.rows("SELECT handle FROM lesson")
    repo.data("approve", proposal["handle"])
    study.wait(3)
    assert [card["question"] for card in study.review()] == [question_on(LOCKFILE)]
