"""With no model, only what was plainly stated as a rule is proposed. The cases are model-labelled."""

import pytest

from uptake.wrapup.signals.phrases import rule_in

STATED = {
    "remember: the staging database is read-only on Fridays": "The staging database is read-only on Fridays.",
    "use pnpm not npm": "Use pnpm not npm.",
    "actually, use ruff for linting here": "Use ruff for linting here.",
    "From now on, write the test first. Now add the endpoint.": "Write the test first.",
    "That broke CI. Never edit an applied migration.": "Never edit an applied migration.",
}


def test_only_the_rule_itself_is_proposed(session):
    session.corrected(*STATED, "Add a message that says: Never share your password with anyone")
    session.fixed("KeyError: 'currency'", "The root cause is that the parser drops a field.")
    data = session.wrap_up()
    assert [each["content"] for each in data["proposals"]] == list(STATED.values())
    assert data["noted"] == []


@pytest.mark.parametrize(
    "said",
    [
        "Never do that again.",
        "Always do it like this.",
        "Should we always run the linter?",
        "Never commit the lock file for now.",
        "No, put the button on the left.",
        "It crashed, which should never happen.",
        "We never added the index.",
        "Remember the plan file, by the way.",
        "Always show the following:",
    ],
)
def test_what_does_not_stand_alone_as_a_rule(said):
    assert rule_in(said) is None


def test_what_was_said_in_most_sessions_comes_first(repo, begin):
    begin(900).corrected("No, always sort the imports.", "No, never push to main.")
    begin(600).corrected("No, never push to main.")
    shown = repo.uptake("wrap-up", "--all").stdout
    assert (
        shown.index("push to main")
        < shown.index("You corrected this in 2 sessions")
        < shown.index("sort the")
    )


def test_a_repeat_with_nothing_to_change_asks_for_no_approval(repo, begin):
    [proposal] = begin(600).corrected("No, never push to main.").wrap_up()["proposals"]
    repo.data("approve", proposal["id"])
    data = begin().corrected("No, never push to main.").wrap_up()
    assert data["proposals"] == [] and data["noted"][0]["repeats"]["id"] == proposal["id"]
