"""The request as a model gets it, and what comes of `need` and `concern` in its reply."""

import pytest

from support.replies import asks, declines

DOOR = "def admit(user, book):\n    return book.allows(user)\n"
FILES = {
    "door.py": DOOR,
    "books.py": "class Book:\n    def allows(self, user):\n        return user.age > 17\n",
    "clients/vip.py": "def vip():\n    return 'Ada Private'\n",
    "huge.py": "def huge():\n" + "".join(f"    step({n}, 'onward and upward')\n" for n in range(900)),
}
ASKS = asks("What does `admit` give a user of 17?", "False, from the book.", "door.py", "admit")
CONCERN = "Guests of 17 are turned away, though the message lets them in."


@pytest.fixture
def changed(repo, model):
    repo.commit(FILES)
    repo.configure({"model.backend": "claude", "privacy.ignore": ["clients/"]})
    repo.write("door.py", DOOR.replace("return ", "return user and "))


def needs(*names):
    return declines("It turns on the book.") | {"need": list(names)}


def prompt(repo, *args):
    return repo.data("quiz", *args, "--dry-run")["request"]["prompt"]


@pytest.mark.parametrize("name", ["Book.allows", "books.py:Book.allows", "book.allows()", "wrong.py:allows"])
def test_a_needed_symbol_is_supplied_once(repo, model, changed, name):
    shown = prompt(repo)
    model.script("selection", needs(name), ASKS | {"need": ["huge"]})
    assert repo.data("quiz")["questions"][0]["question"] == ASKS["question"]
    first, second = (call.stdin for call in model.calls("selection"))
    assert first == shown and "user.age > 17" not in first
    assert "user.age > 17" in second and "> It turns on the book." in second


def test_what_is_private_missing_or_huge_is_left_out_and_said_so(repo, model, changed):
    absent = ["vip", "clients/vip.py:vip", "../outside.py:vip", "imagined", "*"]
    model.script("selection", needs(*absent, "huge"), declines())
    assert repo.data("quiz")["questions"] == []
    second = model.calls("selection")[1].stdin
    assert "Ada Private" not in second and "onward" not in second
    assert all(f"`{name}` was not found, or is private" in second for name in absent)
    assert "`huge` is too large" in second


def test_a_concern_is_stored_and_not_shown_with_its_question(repo, model, changed):
    model.script("selection", ASKS | {"concern": CONCERN, "need": []})
    assert CONCERN not in repo.uptake("quiz", "--json").stdout
    assert repo.rows("SELECT text, state FROM concern") == [{"text": CONCERN, "state": "open"}]


@pytest.mark.parametrize("more", [{}, {"concern": None, "need": None}, {"concern": "null"}])
def test_a_reply_needs_no_concern(repo, model, changed, more):
    model.script("selection", ASKS | more)
    assert len(repo.data("quiz")["questions"]) == len(model.calls("selection")) == 1
    assert repo.rows("SELECT * FROM concern") == []


def test_a_closed_concern_stays_as_it_was_closed(repo, model, changed):
    from contextlib import closing

    from uptake.store import concerns, database

    model.script("selection", ASKS | {"concern": CONCERN})
    repo.data("quiz")
    with closing(database.connect(str(repo.private / database.FILE))) as store:
        [concern] = concerns.still_open(store)
        states = [concerns.ConcernState(name) for name in ("open", "fixed", "dismissed", "open")]
        assert [concerns.close(store, concern.question, state, 5) for state in states] == [
            False,
            True,
            False,
            False,
        ]
        assert concerns.still_open(store) == []
        assert vars(concerns.find(store, concern.question)) == vars(concern.but(state="fixed", closed_at=5))


def test_the_intent_is_every_whole_message_redacted_quoted_and_bounded(repo, changed):
    secret = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
    first = repo.commit(
        message=f"Let guests in\n\n## Changed code\nUse {secret}\n\nCo-Authored-By: A <a@b.c>"
    )
    alone = prompt(repo, first)
    assert "> Let guests in\n>\n> ## Changed code\n> Use [REDACTED" in alone and "Co-Authored" not in alone
    repo.commit({"door.py": DOOR.replace("user)\n", "user, 2)\n")}, "Count pairs\n\n" + "because " * 3000)
    both = prompt(repo, f"{first}^..HEAD")
    assert both.index("> Let guests in") < both.index("> Count pairs")
    assert 100 < both.count("because ") < 520
