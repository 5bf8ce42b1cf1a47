from uptake.code.symbol_diff import FileChange, symbol_changes
from uptake.code.symbols import MODULE

SOURCE = """\
import os

setup(1)


class A:
    size = 1

    # Says hello.
    def f(self):
        a()
        b()
        return 1


run(2)
"""


def changes(before, after, path="a.py"):
    return symbol_changes([FileChange(path, before, after)])


def test_a_method_edit_is_one_change():
    (change,) = changes(SOURCE, "\n" + SOURCE.replace("b()", "c()"))
    assert (change.path, change.name, change.line) == ("a.py", "A.f", 13)
    assert change.added == [(13, "        c()")]
    assert change.removed == [(12, "        b()")]
    assert change.diff.splitlines() == [
        "--- a/a.py",
        "+++ b/a.py",
        "@@ -10,4 +11,4 @@",
        "     def f(self):",
        "         a()",
        "-        b()",
        "+        c()",
        "         return 1",
    ]


def test_module_and_class_report_only_their_own_lines():
    after = SOURCE.replace("1", "3").replace("os", "sys").replace("hello", "bye")
    added = {change.name: change.added for change in changes(SOURCE, after)}
    assert added == {MODULE: [(3, "setup(3)")], "A": [(7, "    size = 3")], "A.f": [(13, "        return 3")]}


def test_a_module_diff_has_a_hunk_for_each_stretch():
    (change,) = changes(SOURCE, SOURCE.replace("run(2)", "run(3)"))
    assert change.diff.splitlines()[2:] == [
        "@@ -3,1 +3,1 @@",
        " setup(1)",
        "@@ -16,1 +16,1 @@",
        "-run(2)",
        "+run(3)",
    ]


def test_a_pure_removal_points_at_the_next_line():
    (change,) = changes(SOURCE, SOURCE.replace("        b()\n", ""))
    assert (change.added, change.line) == ([], 12)


def test_imports_comments_and_formatting_are_no_change():
    assert changes(SOURCE, "import re\n" + SOURCE.replace("a()", "a( )  # first")) == []


def test_new_and_deleted_files():
    (new,) = changes(None, "\ndef f(): pass\n")
    (gone,) = changes("\ndef f(): pass\n", None)
    assert (new.before, new.added, new.line) == (None, [(2, "def f(): pass")], 2)
    assert (gone.after, gone.removed, gone.name) == (None, [(2, "def f(): pass")], "f")


def test_moves_and_renames_are_dropped():
    assert changes("def f(): a()\ndef g(): b()\n", "def g(): b()\ndef h(): a()\n") == []
    assert symbol_changes([FileChange("a.py", SOURCE, None), FileChange("b.py", None, SOURCE)]) == []


def test_a_copy_is_new():
    assert [change.name for change in changes("def f(): a()\n", "def f(): a()\ndef g(): a()\n")] == ["g"]


def test_swapped_bodies_are_changes():
    found = changes("def f(): a()\ndef g(): b()\n", "def f(): b()\ndef g(): a()\n")
    assert [change.name for change in found] == ["f", "g"]


def test_a_new_overload_does_not_shift_the_others():
    before = "class A {\nvoid f(int a) {\nx();\n}\n}"
    after = "class A {\nvoid f() {}\nvoid f(int a) {\ny();\n}\n}"
    new, edited = changes(before, after, "A.java")
    assert new.before is None
    assert (edited.before.name, edited.after.name, edited.added) == ("A.f", "A.f#2", [(4, "y();")])


def test_a_file_without_a_grammar():
    (change,) = changes("a\nb\n", "a\nc\n", "run.sh")
    assert (change.name, change.added) == (MODULE, [(2, "c")])
