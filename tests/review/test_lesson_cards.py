"""A lesson becomes a card only if a model finds that it explains something."""

import pytest

from support.lessons import LOCKFILE, MIGRATIONS, every_byte, explained, questioned

WHY = "What goes wrong when someone installs with npm here?"
RULE = "Never edit generated/*.py."


def test_a_lessons_card_is_replaced_by_an_edit_and_goes_with_it(study, repo, model):
    lesson = explained(repo, model, WHY, LOCKFILE)
    assert study.due() == []
    study.wait(3)
    [card] = study.review()
    assert card["question"] == WHY
    assert repo.data("answer", card["id"], "npm breaks the lockfile")["key"] == LOCKFILE
    questioned(model, lesson, "Why add a migration for one column?")
    repo.data("edit", lesson, "--content", MIGRATIONS)
    repo.settle()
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


def proposed(repo, model, content, route):
    """An agent's proposal, approved for this route. The model would write it a question."""
    repo.data("remember", content, "--propose")
    [proposal] = repo.rows("SELECT handle FROM lesson")
    questioned(model, proposal["handle"], WHY)
    repo.settle()
    assert repo.rows("SELECT id FROM question") == []
    repo.data("approve", proposal["handle"], "--route", route)
    repo.settle()


def test_an_agents_proposal_becomes_a_card_once_it_is_approved(study, repo, model):
    proposed(repo, model, LOCKFILE, "code")
    study.wait(3)
    assert [card["question"] for card in study.review()] == [WHY]


def test_an_approved_rule_is_never_a_card_whatever_the_model_says(study, repo, model):
    proposed(repo, model, RULE, "behaviour")
    study.wait(3)
    assert study.review() == []
    assert "It needs no question." in model.calls("preparing")[-1].stdin


@pytest.mark.parametrize("question", ["", None, 7, f"Is it so that {RULE}", "Why? " * 100])
def test_no_card_without_a_usable_question_and_no_second_call(study, repo, model, question):
    explained(repo, model, question, RULE)
    calls = len(model.calls())
    study.wait(3)
    assert study.review() == []
    repo.settle()
    assert len(model.calls()) == calls


def test_no_card_with_no_model(study, repo, model):
    repo.configure({"model.backend": "builtin"})
    repo.remember(LOCKFILE)
    study.wait(3)
    assert study.review() == [] and not model.calls()


@pytest.mark.parametrize("is_answered", [True, False])
def test_a_card_that_a_rule_worded_is_kept_and_comes_back(study, repo, model, is_answered):
    explained(repo, model, WHY, LOCKFILE)
    study.wait(3)
    [id] = study.due()
    if is_answered:
        study.answer(id)
    repo.rows("UPDATE question SET source = 'builtin'")
    study.wait(60)
    assert repo.data("status")["questions"]["due"] == 1
    assert study.due() == [id]
    assert WHY in repo.uptake("export", "--to", "jsonl").stdout
