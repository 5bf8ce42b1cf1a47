"""Questions go first to unchecked code that is complex, often changed or widely called."""

import pytest

from support.replies import asks, declines


def guarded(name, tests):
    checks = "".join(f"    if size == {n}:\n        size = {name}_step({n})\n" for n in range(tests))
    return f"def {name}(size):\n    if size > 9:\n        return None\n{checks}    return size\n\n\n"


@pytest.mark.parametrize("reason", ["complex", "often changed", "widely called"])
def test_the_riskiest_comes_first(known, reason):
    known.commit(
        {"a.py": known.function("first", 2), "b.py": known.function("risky", 2 + (reason == "complex"))}
    )
    if reason == "often changed":
        known.replace("b.py", "risky_size > 0", "risky_size >= 0")
        known.commit()
    if reason == "widely called":
        known.repo.commit({"c.py": "risky(1)\n", "d.py": "risky(2)\n"})
    assert known.asked("--unchecked", "--count", 5) == ["risky", "first"]


def test_what_is_checked_is_not_asked_until_it_changes(known):
    known.commit({"a.py": known.function("one")})
    known.answer("a.py")
    assert "No agent-written code is unchecked" in known.repo.uptake("quiz", "--unchecked").stdout
    known.replace("a.py", "> 0", "> 1")
    assert known.asked("--unchecked") == ["one"]


def test_a_skipped_question_comes_back_after_the_others(known):
    known.commit({"a.py": known.function("risky", 3) + known.function("plain")})
    [question] = known.repo.data("quiz", "--unchecked")["questions"]
    known.repo.data("skip", question["id"])
    assert known.asked("--unchecked", "--count", 5) == ["plain", "risky"]


def test_with_no_model_the_key_is_read_from_the_code(known):
    inner = "        if order.late and order.big:\n            return 5\n"
    known.commit({"a.py": f"def fee(order):\n    if order.paid:\n{inner}    return 0\n"})
    shown = known.repo.data("show", known.answer("a.py::fee"))["question"]
    assert "`order.late and order.big`" in shown["question"]
    assert shown["key"] == (
        "When it holds, the code will return `5`. Otherwise it will carry on past the check. "
        "The test is only made when `order.paid` holds."
    )


def test_code_that_no_rule_fits_is_to_be_explained_but_only_on_request(known):
    known.commit({"a.py": "def one():\n    return parse(1)\n"})
    text = known.repo.uptake("quiz").stdout
    assert "is worth a new question" in text and "A model finds more" in text
    shown = known.repo.data("show", known.answer("a.py"))["question"]
    assert shown["question"].startswith("What does `one` do for its caller")
    assert shown["key"].endswith("It calls `parse`. It can return `parse(1)`.")


def test_plain_quiz_falls_back_to_unchecked_code_when_no_change_is_worth_asking_about(known):
    known.commit({"a.py": known.function("plain") + known.function("risky", 3)})
    assert known.asked() == ["risky"]


def test_a_model_that_declines_the_latest_commits_is_still_shown_unchecked_code(known, model):
    known.commit({"a.py": known.function("plain") + known.function("risky", 3)})
    for name in ("one", "two", "three"):
        known.repo.commit({f"{name}.py": known.function(name)})
    known.repo.init()
    model.script("selection", declines(), declines(), asks(path="a.py", symbol="risky"))
    assert known.asked() == ["risky"]
    last = model.calls("selection")[-1].stdin
    assert last.index("def risky") < last.index("def plain")


@pytest.mark.parametrize("risky", ["one", "two"])
def test_of_like_changes_in_a_session_the_complex_one_is_asked_about(chat, repo, risky):
    repo.configure({"model.backend": "builtin"})
    repo.commit({"a.py": "".join(guarded(name, 8 * (name == risky)) for name in ("one", "two"))})
    chat.prompt()
    chat.write("a.py", repo.read("a.py").replace("> 9", ">= 9"))
    assert repo.data("show", chat.finish().handle)["question"]["symbol"] == risky


def test_of_like_changes_the_one_never_passed_is_asked_about(known):
    source = guarded("one", 1) + guarded("two", 1)
    known.commit({"a.py": source})
    known.answer("a.py::one")
    known.repo.write("a.py", source.replace("> 9", ">= 9"))
    assert known.asked() == ["two"]
