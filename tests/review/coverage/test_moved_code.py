"""A symbol keeps its state through renames and moves, and hands it to nothing else."""

import pytest


@pytest.fixture
def passed(known):
    known.commit({"a.py": known.function("price", 3, "cost") + known.function("other")})
    known.answer("a.py::price")
    return known


@pytest.fixture(params=["uncommitted", "committed"])
def settled(request, passed):
    def states():
        if request.param == "committed":
            passed.repo.commit()
        return passed.states()

    return states


def test_layout_comments_and_line_ends_change_nothing(passed, settled):
    passed.replace("a.py", "cost_size > 0:", "cost_size>0:  # why")
    passed.repo.write("a.py", "\ufeff\n\n" + passed.repo.read("a.py").replace("\n", "\r\n"))
    assert settled() == {"a.py::price": "understood", "a.py::other": "unchecked"}


def test_a_renamed_file(passed, settled):
    passed.repo.write("né w/b.py", passed.repo.read("a.py"))
    (passed.repo.root / "a.py").unlink()
    assert settled() == {"né w/b.py::price": "understood", "né w/b.py::other": "unchecked"}


def test_a_symbol_that_is_renamed_and_moved(passed, settled):
    passed.repo.write("a.py", passed.function("other"))
    passed.repo.write("b.py", passed.function("charge", 3, "cost"))
    assert settled() == {"a.py::other": "unchecked", "b.py::charge": "understood"}


def test_a_symbol_that_is_renamed_and_edited_has_changed(passed, settled):
    passed.replace("a.py", "def price", "def charge")
    passed.replace("a.py", "cost_size > 1", "cost_size >= 1")
    assert settled() == {"a.py::charge": "changed", "a.py::other": "unchecked"}


def test_a_symbol_that_is_moved_and_edited_has_changed(passed, settled):
    passed.repo.write("a.py", passed.function("other"))
    passed.repo.write("b.py", passed.function("price", 4, "cost"))
    assert settled() == {"a.py::other": "unchecked", "b.py::price": "changed"}


def test_a_symbol_that_is_moved_and_renamed_twice_and_later_edited_has_changed(passed, settled):
    passed.repo.commit({"a.py": passed.function("other"), "b.py": passed.function("charge", 3, "cost")})
    passed.repo.git("mv", "b.py", "c.py")
    passed.repo.commit({"c.py": passed.function("bill", 3, "cost")})
    passed.replace("c.py", "cost_size > 1", "cost_size >= 1")
    assert settled() == {"a.py::other": "unchecked", "c.py::bill": "changed"}


def test_a_namesake_elsewhere_inherits_nothing(passed, settled):
    passed.repo.write("a.py", passed.function("other"))
    passed.repo.write("b.py", passed.function("price", 1, "unrelated"))
    assert settled() == {"a.py::other": "unchecked"}


def test_a_twin_that_was_there_before_inherits_nothing(passed):
    passed.commit({"b.py": passed.function("twin", 3, "cost")})
    passed.repo.commit({"a.py": passed.function("other")})
    assert passed.states() == {"a.py::other": "unchecked", "b.py::twin": "unchecked"}


def test_a_renamed_class_keeps_its_methods(known):
    method = "".join(f"    {line}\n" for line in known.function("due", 2).splitlines())
    known.commit({"a.py": f"class Bill:\n{method}"})
    known.answer("a.py::Bill.due")
    known.replace("a.py", "Bill", "Invoice")
    assert known.states()["a.py::Invoice.due"] == "understood"


def test_an_agents_own_rename_is_one_symbol(chat, known):
    chat.prompt()
    chat.write("a.py", known.function("price", 3, "cost"))
    chat.finish()
    known.repo.configure({"model.backend": "builtin"})
    known.answer("a.py")
    chat.turn("a.py", "def price", "def charge")
    assert known.states() == {"a.py::charge": "understood"}
