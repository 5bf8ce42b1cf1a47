"""A first `quiz` at a terminal offers the installed agent, and sends nothing unless it is accepted."""

import os
import termios

import pytest

from support import sample
from support.processes import wait_until
from support.pseudo_terminal import terminal

OFFER, BY_RULES = "Ask Claude Code? [y/N]", "the comparison of"


@pytest.fixture
def changed(repo, model):
    repo.commit_sample()
    repo.write(sample.PATH, sample.SOURCE.replace(sample.OLD, sample.NEW))
    return repo


def press(screen, key):
    screen.wait_for(OFFER)
    wait_until(lambda: not termios.tcgetattr(screen.descriptor)[3] & termios.ICANON, "the wait for a key")
    os.write(screen.descriptor, key.encode())


def leave(screen, question):
    screen.wait_for(question)
    screen.reply("> ", "\r")
    screen.wait_for("It stays open")
    return screen.output.decode()


def test_one_key_accepts_and_only_a_terminal_quiz_acts_on_it(changed, model):
    with terminal(changed, "quiz", columns=200) as screen:
        screen.wait_for("`claude -p`")
        assert not model.calls()
        press(screen, "y\r")
        screen.wait_for(sample.QUESTION)
        screen.reply("> ", f"{sample.ANSWER}\r")
        screen.wait_for(sample.FEEDBACK)
        screen.reply("press Enter: ", "\r")
    assert len(model.calls()) == 2
    assert changed.data("config", "list")["settings"]["model.backend"] == "builtin"
    assert changed.git("status", "--porcelain", "--ignored") == f" M {sample.PATH}"

    changed.write(sample.PATH, sample.SOURCE.replace(sample.OLD, "attempt > 5"))
    assert changed.data("quiz")["questions"] and len(model.calls()) == 2
    with terminal(changed, "quiz", columns=200) as screen:
        said = leave(screen, sample.QUESTION)
    assert "as you agreed" in said and OFFER not in said

    changed.data("config", "set", "model.backend", "builtin")
    changed.write(sample.PATH, sample.SOURCE.replace(sample.OLD, "attempt > 7"))
    with terminal(changed, "quiz", columns=200) as screen:
        leave(screen, "the limit on")
    assert len(model.calls()) == 3


@pytest.mark.parametrize(("key", "is_asked_again"), [("n", False), ("\x03", True), ("\r", True)])
def test_any_other_key_sends_nothing(changed, model, key, is_asked_again):
    with terminal(changed, "quiz", columns=200) as screen:
        press(screen, key)
        leave(screen, BY_RULES)
    with terminal(changed, "quiz", columns=200) as screen:
        if is_asked_again:
            press(screen, "n")
        assert (OFFER in leave(screen, BY_RULES)) == is_asked_again
    assert not model.calls()


def test_a_pipe_and_json_are_offered_nothing(changed, model):
    said = changed.uptake("quiz", stdin="y\n").stdout
    assert BY_RULES in said and "Claude" not in said
    with terminal(changed, "quiz", "--json", columns=300) as screen:
        screen.wait_for(BY_RULES)
    assert not model.calls()


def test_an_agent_cannot_accept(changed, model, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "one")
    with terminal(changed, "quiz", columns=200) as screen:
        assert OFFER not in leave(screen, BY_RULES)
    assert not model.calls()


def test_a_logged_out_client_gives_way_to_the_rules_with_the_reason(changed, model):
    model.log_out()
    with terminal(changed, "quiz", columns=200) as screen:
        press(screen, "y")
        screen.wait_for("not logged in")
        screen.wait_for(BY_RULES)
        screen.reply("> ", f"{sample.ANSWER}\r")
        screen.reply("Your grade", "3\r")
    assert not model.calls("grading")
