"""Which faults a changed line has room for."""

import pytest

from uptake.code.symbol_diff import FileChange, symbol_changes
from uptake.questions.mutation.faults import faults_in, parses


def faults(path, after, before=None):
    found = [fault for each in symbol_changes([FileChange(path, before, after)]) for fault in faults_in(each)]
    assert all(map(parses, found))
    return {fault.new.strip() for fault in found}


@pytest.mark.parametrize(
    ("path", "source", "expected"),
    [
        ("a.py", "def f(n):\n    if n < 0:\n        raise E\n", {"if n <= 0:", "if False:"}),
        ("a.py", "def f(x):\n    if not x:\n        go()\n", {"if x:"}),
        ("a.py", "def f(x):\n    return x is not None\n", {"return x is None"}),
        ("a.py", "def f(é):\n    return é and b\n", {"return é or b"}),
        ("a.js", "function f(a) {\n  if (a.ok) go()\n}\n", {"if (!a.ok) go()"}),
        ("a.ts", "function f(a: Set<number>) {\n  return a.size > 1\n}\n", {"return a.size >= 1"}),
        (
            "a.go",
            "package a\nfunc f() {\n\tif err != nil {\n\t\treturn\n\t}\n}\n",
            {"if err == nil {", "if false {"},
        ),
        ("a.rs", "fn f(n: Vec<u8>) -> bool {\n    n.len() <= 3\n}\n", {"n.len() < 3"}),
        (
            "a.lua",
            "function f(n)\n  if n > 1 then go('a > b') end\nend\n",
            {"if n >= 1 then go('a > b') end"},
        ),
    ],
)
def test_a_line_gets_small_faults(path, source, expected):
    assert faults(path, source) == expected


def test_only_changed_lines_get_one():
    before = "def f(n):\n    a = n < 1\n    return a\n"
    assert faults("a.py", before.replace("return a", "return n > 9"), before) == {"return n >= 9"}


@pytest.mark.parametrize(
    "line",
    ["return 'a < b'  # n > 1", "return 'a' + n", "assert n > 0", "logger.info(n > 0)", "for a in n: go(a)"],
)
def test_text_comments_and_logging_get_none(line):
    assert faults("a.py", f"def f(n):\n    {line}\n") == set()
