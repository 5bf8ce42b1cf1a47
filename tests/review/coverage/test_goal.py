"""The goal, what the headline counts, and the questions on named symbols."""

import time

import pytest

from support import sample
from support.replies import asks, declines
from uptake.core.times import DAY

CLASS = "class Pay:\n    rate = 2\n\n    def due(self, n):\n        return 5 if n > 3 else 0\n"


def goal(known):
    return known.repo.data("coverage")["goal"]


def names(part):
    return [each["symbol"] for each in part["symbols"]]


def grade(known, question, score=3):
    known.repo.data("override", question["id"], "--grade", score)


def test_the_goal_stays_the_same_while_its_command_works_through_it(known):
    risky = [f"risky{n}" for n in range(20)]
    source = "".join(known.function(name, 2) for name in risky)
    known.commit({"a.py": known.function("plain") + source})
    known.repo.commit({"mine.py": known.function("mine", 9)})
    known.repo.write("mine.py", known.function("mine", 9).replace("> 0", ">= 0"))
    grade(known, *known.repo.data("quiz")["questions"])  # the riskiest of all, but nobody knows whose it is
    assert names(goal(known)) == risky
    first = known.repo.data("quiz", "--goal", "--count", 3)["questions"]
    for question, score in zip(first, (3, 0), strict=False):
        grade(known, question, score)
    known.repo.data("skip", first[2]["id"])
    assert (goal(known)["understood"], names(goal(known))) == (1, risky)
    text = known.repo.uptake("coverage").stdout
    assert text.startswith("Your goal: 1 of 20 symbols") and "`uptake quiz --goal` asks about the 19" in text

    rest = known.repo.data("quiz", "--goal", "--count", 20)["questions"]
    assert [question["symbol"] for question in rest] == [*risky[3:], "risky1", "risky2"]
    assert [question["id"] for question in rest[-2:]] == [question["id"] for question in first[1:]]
    for question in rest:
        grade(known, question)
    assert known.asked("--goal") == []
    text = known.repo.uptake("coverage").stdout
    assert "20 of 20 symbols understood. You have reached it." in text and "quiz --unchecked" in text


def test_the_goal_has_the_branch_with_its_uncommitted_work_and_asks_about_it_first(known):
    known.commit(
        {"a.py": "".join(known.function(f"old{n}", 4) for n in range(20)) + known.function("edited")}
    )
    known.repo.git("checkout", "-qb", "fees")
    known.commit({"b.py": known.function("added"), "examples/c.py": known.function("shown")})
    known.replace("a.py", "edited_size > 0", "edited_size >= 0")
    found = goal(known)
    assert (found["total"], names(found["branch"])) == (22, ["edited", "added"])
    assert "0 of 2   New work: fees since it left main" in known.repo.uptake("coverage").stdout
    assert known.asked("--goal", "--count", 3) == ["edited", "added", "old0"]


def test_a_repository_with_no_default_branch_still_has_a_goal(known):
    known.commit({"a.py": known.function("one")})
    known.repo.git("branch", "-m", "first")
    known.repo.git("checkout", "-qb", "second")
    assert names(goal(known)) == ["one"]


def test_examples_scripts_and_declarations_are_only_in_the_full_list(known):
    paths = ("examples/a.py", "web/demo/b.py", "scripts/c.py", "src/com/example/d.py", "src/scripts/e.py")
    known.commit(
        {path: known.function(path[-4], 3) for path in paths} | {"pay.py": f"LIMIT = 3\n\n\n{CLASS}"}
    )
    aside = {place.partition("::")[2]: why for place, why in known.states(field="set_aside").items()}
    assert aside == {
        **dict.fromkeys("ab", "example"),
        "c": "script",
        **dict.fromkeys(("LIMIT", "Pay"), "declaration"),
        **dict.fromkeys(("d", "e", "Pay.due")),
    }
    data = known.repo.data("coverage")
    assert (data["totals"]["total"], data["headline"]["total"], data["goal"]["total"]) == (8, 3, 3)
    text = known.repo.uptake("coverage").stdout
    assert "0 of 3 agent-written" in text and "2 in examples, 1 in scripts and 2 plain declarations" in text
    assert sorted(known.asked("--unchecked", "--count", 3)) == ["Pay.due", "d", "e"]
    assert known.repo.data("coverage", "examples")["headline"]["total"] == 1


def test_a_repository_of_scripts_counts_them(known):
    known.commit({"scripts/a.py": f"LIMIT = 3\n\n\n{known.function('one')}"})
    known.repo.commit({"mine.py": sample.SOURCE})
    known.replace("mine.py", sample.OLD, sample.NEW)
    grade(known, *known.repo.data("quiz")["questions"])
    assert names(goal(known)) == ["one"]


def test_a_class_is_asked_about_before_its_methods(known):
    known.commit({"a.py": CLASS, "b.py": "from a import Pay\n\nPay().due(1)\n"})
    key = known.repo.data("show", known.answer("a.py::Pay"))["question"]["key"]
    assert "judge your answer by the code" in key and "(b.py:3)" in key
    assert known.states("a.py") == {"a.py::Pay": "understood", "a.py::Pay.due": "unchecked"}
    assert known.asked("--path", "a.py::Pay") == ["Pay.due"]


def test_a_missed_symbol_gets_its_card_again_wherever_it_has_moved(known):
    known.commit({"a.py": known.function("one", 2)})
    missed = known.answer("a.py::one", 0)
    known.repo.git("mv", "a.py", "b.py")
    assert known.answer("b.py::one") == missed
    assert known.states() == {"b.py::one": "understood"}


@pytest.mark.parametrize(
    ("reply", "source"),
    [
        (asks(path="a.py", symbol="one"), "claude"),
        (asks(path="a.py", symbol="two"), "builtin"),
        (declines(), "builtin"),
    ],
)
def test_a_named_symbol_is_asked_about_whatever_the_model_says(known, model, reply, source):
    known.commit({"a.py": known.function("one") + known.function("two")})
    known.repo.init()
    model.script("selection", reply)
    [question] = known.repo.data("quiz", "--path", "a.py::one")["questions"]
    assert (question["symbol"], question["source"], len(model.calls("selection"))) == ("one", source, 1)


def test_a_symbol_that_awaits_its_probe_is_left_alone(known):
    known.commit({sample.PATH: sample.SOURCE})
    known.answer(sample.PATH, 0)
    known.repo.rows(
        "INSERT INTO trial (question, at, arm, probe_at) SELECT id, at, 'asked', ? FROM question",
        time.time() + DAY,
    )
    assert known.asked("--goal") == known.asked("--path", f"{sample.PATH}::{sample.SYMBOL}") == []
    assert "The rest is in the experiment" in known.repo.uptake("coverage").stdout
