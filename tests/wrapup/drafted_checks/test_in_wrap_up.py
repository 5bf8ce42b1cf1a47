"""A proposal comes with its check."""

import pytest

from support.checks import refuses

RULE = "No, never run `npm` here."


def corrected(session):
    return session.person("Add the date library.").command("npm install dayjs").agent("Done.").person(RULE)


def test_it_is_shown_approved_and_undone_with_the_lesson(repo, session):
    [proposal] = corrected(session).wrap_up()["proposals"]
    assert proposal["check"]["command"] == "npm" and not proposal["check"]["accepted"]
    assert proposal["trial"]["commands"] == {"tried": 1, "stopped": 1, "cases": ["npm install dayjs"]}
    assert "would have stopped 1 of 1 command in your sessions" in repo.uptake("wrap-up").stdout
    assert not refuses(repo)
    [approved] = repo.data("approve", proposal["id"])["proposals"]
    assert approved["check"]["accepted"] and refuses(repo)
    assert repo.data("undo")["lesson"]["check"] is None and not refuses(repo)
    repo.data("approve", proposal["id"])
    assert refuses(repo)


def test_the_lesson_can_be_kept_without_it(repo, session):
    [proposal] = corrected(session).wrap_up()["proposals"]
    [kept] = repo.data("approve", proposal["id"], "--no-check")["proposals"]
    assert (kept["status"], kept["check"]) == ("active", None)
    assert not refuses(repo) and repo.data("enforce", "--draft")["proposals"] == []
    repo.data("undo")
    assert session.wrap_up()["proposals"][0]["check"]["command"] == "npm"


def test_a_draft_does_not_outlast_a_rewording(repo, session):
    [proposal] = corrected(session).wrap_up()["proposals"]
    repo.data("edit", proposal["id"], "Never run `yarn`.")
    assert "was reworded" in repo.json("approve", proposal["id"])["warnings"][0] and not refuses(repo)
    assert [each["check"]["command"] for each in repo.data("enforce", "--draft")["proposals"]] == ["yarn"]


def test_undo_follows_the_order_of_lessons_and_checks(repo, session):
    handles = [repo.remember(f"Never edit `{folder}/`.") for folder in ("vendor", "dist")]
    repo.data("enforce", "--draft")
    proposal, *checks = corrected(session).wrap_up()["proposals"]
    assert [each["id"] for each in checks] == handles
    order = [handles[0], proposal["id"], handles[1]]
    repo.data("approve", *order)
    assert [repo.data("undo")["lesson"]["id"] for _ in order] == order[::-1]


def test_a_lesson_that_was_loaded_and_ignored_is_offered_its_check(repo, begin):
    repo.commit({"CLAUDE.md": "# Notes\n\n- Never run `npm` here.\n"})
    repo.data("import")
    [proposal] = corrected(begin()).wrap_up()["proposals"]
    assert proposal["repeats"]["failure"] == "ignored" and proposal["check"]["command"] == "npm"
    assert "Enforce it?" in repo.uptake("wrap-up").stdout
    repo.data("approve", proposal["id"])
    assert refuses(repo)
    repo.data("undo")
    assert not refuses(repo)
    repo.data("reject", proposal["id"])
    assert repo.data("enforce", "--draft")["proposals"] == []


@pytest.mark.parametrize("backend", ["claude"])
def test_the_model_drafts_from_the_proposal_and_sees_no_past_command(repo, session, model):
    worded = "Install packages with pnpm."
    model.script(
        "proposals",
        {"proposals": [{"signals": corrected(session).scan(), "kind": "behaviour", "content": worded}]},
    )
    model.script("checks", {"checks": [{"rule": 1, "command": ["npm install"], "allowed": "pnpm install"}]})
    [proposal] = session.wrap_up()["proposals"]
    assert proposal["check"]["command"] == "npm install"
    session.wrap_up()
    [call] = model.calls("checks")
    assert worded in call.stdin and "dayjs" not in call.stdin
