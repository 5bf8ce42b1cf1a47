"""A question is about the whole of a turn, and comes with its code and the request behind it."""

import pytest

from support import sample
from support.fake_claude import says
from support.processes import wait_until
from support.replies import asks, declines
from uptake.store.turns import MAX_PROMPT_CHARS

REQUEST = "Make the client give up sooner when the server is overloaded."
ABOUT_PRICE = asks("What does price(7) return?", "70, from its own branch.", "price.py", "price")


def branches(name="price", count=20):
    body = "".join(f"    if size == {n}:\n        return {n * 10}\n" for n in range(count))
    return f"def {name}(size):\n{body}    return None\n"


def two_small_edits(chat):
    chat.prompt(REQUEST)
    for old, new in (("500", "501"), (sample.OLD, sample.NEW)):
        chat.edit(sample.PATH, old, new)
        chat.settle()


def test_it_is_chosen_again_when_the_large_edit_comes(chat, model):
    model.script("selection", ABOUT_PRICE, when="def price")
    two_small_edits(chat)
    chat.write("price.py", branches())
    told = chat.finish().person
    assert "price(7)" in told and "earlier" not in told
    assert sample.NEW in model.calls("selection")[-1].stdin


@pytest.mark.parametrize("by_command", [False, True])
def test_after_a_large_last_edit_it_comes_a_turn_late_and_says_so(chat, repo, model, by_command):
    model.script("selection", says(ABOUT_PRICE, held=True), when="def price")
    two_small_edits(chat)
    if by_command:
        chat.bash(f"cat > price.py <<END\n{branches()}END")
    else:
        chat.write("price.py", branches())
    assert not chat.stop()
    model.release()
    chat.settle()
    chat.prompt("What next?")
    told = chat.stop().person
    assert "price(7)" in told and f'earlier change for "{REQUEST}"' in told


def test_one_from_a_small_part_is_not_shown_when_the_whole_is_declined(chat, model):
    model.script("selection", declines(), when="def price")
    two_small_edits(chat)
    chat.write("price.py", branches())
    assert not chat.finish()
    chat.prompt()
    assert not chat.finish()


def test_a_turn_that_keeps_growing_has_a_limit_on_calls(chat, model):
    model.script("selection", declines())
    chat.prompt()
    for step in range(6):
        chat.write(f"price{step}.py", branches(count=2 * 3**step))
        chat.settle()
    assert len(model.calls()) == 4
    chat.finish()
    assert len(model.calls()) == 5


def test_running_the_tests_last_does_not_hold_the_question(chat):
    two_small_edits(chat)
    chat.bash("touch results.log")
    assert sample.QUESTION in chat.stop().person


def test_a_dozen_lines_at_most_stand_beside_it(chat, model):
    model.script("selection", ABOUT_PRICE)
    chat.prompt()
    chat.write("price.py", branches().replace("return 0", 'return "\x1b[2J"'))
    told = chat.finish().person
    code = [line for line in told.split("\n") if line.startswith("│")]
    assert len(code) == 12 and "if size == 1:" in "".join(code) and "\x1b" not in told


def test_its_code_shows_the_change(chat):
    assert chat.turn().person.split("\n")[1:4] == [
        "│ 1   def should_retry(status, attempt):",
        "│   -     if attempt > 3:",
        "│ 2 +     if attempt >= 3:",
    ]


def test_the_model_gets_the_request_and_what_was_typed_meanwhile(chat, model):
    chat.prompt("Explain how the logging in this project is set up, briefly.")
    chat.stop()
    chat.prompt(REQUEST)
    chat.prompt("And keep the signature.", mid_turn=True)
    chat.edit()
    [call] = wait_until(model.calls)
    assert (
        REQUEST in call.stdin
        and "keep the signature" in call.stdin
        and "Explain how the logging" not in call.stdin
    )


def test_a_bare_go_ahead_brings_the_request_before_it(chat, model):
    chat.prompt(REQUEST)
    chat.stop("Shall I lower the limit?")
    chat.turn(prompt="yes, go on")
    assert REQUEST in model.calls()[0].stdin and "yes, go on" in model.calls()[0].stdin


def test_a_request_is_kept_short_and_without_its_private_part(chat, repo):
    chat.prompt(f"Fix it <private>for Initech</private> {'please ' * 50_000}")
    [turn] = repo.rows("SELECT request FROM turn")
    assert "Initech" not in turn["request"] and len(turn["request"]) <= MAX_PROMPT_CHARS + 1
