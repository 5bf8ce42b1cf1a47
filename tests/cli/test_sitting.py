"""`uptake` alone, at a terminal."""

import os
import re
import signal
import termios
import time

import pytest

from support.checks import refuses
from support.concerns import CONCERN, raise_concern
from support.holding import locked
from support.processes import wait_until
from support.projects import draft_check, project, propose
from support.pseudo_terminal import terminal

START, GRADE = "Press Enter to go through it", "Your grade"
KEPT = "Every answer and decision is kept."


class Person:
    """Waits for each prompt anew, and keeps the whole screen."""

    def __init__(self, at):
        self.at, self.earlier = at, b""

    def sees(self, text):
        self.at.wait_for(text)
        head, found, self.at.output = self.at.output.partition(text.encode())
        self.earlier += head + found

    def types(self, prompt, keys):
        self.sees(prompt)
        os.write(self.at.descriptor, keys.encode())

    def presses(self, prompt, key):
        """A single key is read only once the terminal has left its line mode."""
        self.sees(prompt)
        wait_until(lambda: not termios.tcgetattr(self.at.descriptor)[3] & termios.ICANON, "raw mode")
        os.write(self.at.descriptor, key.encode())

    def answers(self, question, grade=3):
        self.sees(question)
        self.types("> ", "Zero.\n")
        self.types(GRADE, f"{grade}\n")

    @property
    def screen(self):
        return self.earlier.decode()


def answered(repo):
    return len(repo.rows("SELECT 1 FROM attempt WHERE at > strftime('%s', 'now') - 3600"))


def test_the_most_valuable_comes_first_and_each_project_keeps_its_own_rules(make_repo, model, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    easy, missed = project(make_repo, "easy", cards=3), project(make_repo, "missed", cards=1, grade=0)
    buggy, resting = project(make_repo, "buggy"), project(make_repo, "resting", cards=1, grade=0)
    easy.configure({"review.max_cards": 1})
    resting.data("pause")
    propose(easy)
    raise_concern(buggy, model)
    with terminal(resting) as at:
        person = Person(at)
        person.sees("paused: 1 question due")
        person.types(START, "\n")
        person.sees("── buggy")
        person.sees("> ")
        assert "third attempt is never" not in person.screen
        os.write(at.descriptor, b"skip\n")
        person.sees(CONCERN[:30])
        person.presses("[d]ismiss", "d")
        person.answers("return in missed?")
        person.presses("[a]pprove", "a")
        person.presses("and nothing else?", "n")
        person.answers("return in easy?")
        person.sees("That is all for now.")
    assert not re.search(r"\x1b\[[0-9;]*m", person.screen)
    assert buggy.data("status")["concerns"] == []
    assert [lesson["status"] for lesson in easy.data("recall")["lessons"]] == ["active"]
    assert list(map(answered, (easy, missed, resting))) == [1, 1, 0]
    assert model.calls("grading") == []  # only `buggy` has a model


@pytest.mark.parametrize("how", ["q\n", "\x04", signal.SIGINT])
def test_any_way_of_stopping_keeps_what_was_answered(make_repo, how):
    shop = project(make_repo, "shop", cards=3)
    with terminal(shop, code=130 if how == signal.SIGINT else 0) as at:
        person = Person(at)
        person.types(START, "\n")
        person.answers("return in shop?")
        person.sees("return in shop?")
        person.types("> ", "" if how == signal.SIGINT else how)
        if how == signal.SIGINT:
            time.sleep(0.3)  # readline misses a signal that comes between its prompt and its wait for a key
            at.process.send_signal(how)
        person.sees(KEPT)
    assert shop.data("status", "--all")["projects"][0]["due"] == 2


def test_the_check_of_a_personal_lesson_comes_up_once(make_repo):
    first, second = project(make_repo, "first"), project(make_repo, "second", cards=1)
    draft_check(first, "--scope", "personal")
    assert len(second.data("enforce", "--draft")["proposals"]) == 1
    with terminal(first) as at:
        person = Person(at)
        person.types(START, "\n")
        person.presses("[a]pprove", "l")
        person.sees("return in second?")
        person.types("> ", "q\n")
    assert person.screen.count("[a]pprove") == 1
    with terminal(first) as at:
        person = Person(at)
        person.types(START, "\n")
        person.presses("[a]pprove", "a")
        person.types("return in second?", "q\n")
    assert refuses(second)
    assert [each["proposals"] for each in first.data()["projects"]] == [0, 0]


def test_notes_become_proposals_only_on_a_yes(make_repo):
    shop = project(make_repo, "shop")
    shop.data("note", "Always run the linter before you commit.")
    with terminal(shop) as at:
        person = Person(at)
        person.sees("1 note to wrap up")
        person.types(START, "\n")
        person.presses("Look for lessons there?", "y")
        person.presses("[r]eject", "\x04")
        person.sees(KEPT)
    assert [(each["signals"], each["proposals"]) for each in shop.data()["projects"]] == [(0, 1)]


def test_a_project_that_is_locked_meanwhile_is_passed_over(make_repo):
    held, free = project(make_repo, "held", cards=2, grade=0), project(make_repo, "free", cards=1)
    with terminal(free) as at:
        person = Person(at)
        person.sees(START)
        with locked(held, "EXCLUSIVE"):
            os.write(at.descriptor, b"\n")
            person.sees("has locked")
            person.answers("return in free?")
            person.sees(KEPT)
    assert answered(free) == 1


def test_review_of_all_projects_asks_only_cards(make_repo):
    easy, missed = project(make_repo, "easy", cards=2), project(make_repo, "missed", cards=1, grade=0)
    propose(easy)
    with terminal(easy, "review", "--all", "--count", "2") as at:
        person = Person(at)
        person.answers("return in missed?")
        person.answers("return in easy?")
        person.sees(KEPT)
    assert (answered(easy), answered(missed)) == (1, 1) and "[a]pprove" not in person.screen


def test_after_two_minutes_enter_stops(make_repo):
    shop = project(make_repo, "shop", cards=2)
    no_time = "import uptake.cli.sitting as s, uptake.cli.main as m; s.SECONDS = 0; m.main()"
    with terminal(shop, program=("-c", no_time)) as at:
        person = Person(at)
        person.types(START, "\n")
        person.presses("That was two minutes", "m")
        person.answers("return in shop?")
        person.presses("That was two minutes", "\r")
        person.sees(KEPT)
    assert answered(shop) == 1
