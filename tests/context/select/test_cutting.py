"""Where a file is cut."""

import pytest

from uptake.context.select.cutting import cut


def spans(path, text):
    return [(piece.start, piece.end, piece.name) for piece in cut(path, text) if not piece.boilerplate]


def body(lines, indent):
    return "".join(f"{indent}total_{n} = measure(parcel, {n})\n" for n in range(lines))


def assert_each_line_is_in_one_piece(path, text):
    numbers = [number for piece in cut(path, text) for number in range(piece.start, piece.end + 1)]
    assert numbers == sorted(set(numbers))
    assert {number for number, line in enumerate(text.split("\n"), 1) if line.strip()} <= set(numbers)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "import os\n\n# why\ndef one():\n    return 1\n\ndef two():\n    return 2\n"),
        ("a.ts", "import a from 'a'\n\n// why\nfunction one() {\n}\n\nconst two = () => {\n}\n"),
        ("a.go", "package a\n\n// why\nfunc one() {\n}\n\nfunc two() {\n}\n"),
        ("a.rs", "use std::io;\n\n/// why\nfn one() {\n}\n\nfn two() {\n}\n"),
    ],
)
def test_a_function_is_a_piece_with_its_comment_and_imports_are_boilerplate(path, text):
    assert spans(path, text) == [(3, 5, "one"), (7, 8, "two")]


def test_a_small_class_stays_whole_and_a_large_one_is_cut_at_methods():
    def box(lines):
        return f"class Box:\n    def a(self):\n{body(lines, ' ' * 8)}\n    def b(self):\n        pass\n"

    assert spans("a.py", box(2)) == [(1, 7, "Box")]
    assert spans("a.py", box(40)) == [(1, 1, "Box"), (2, 42, "Box.a"), (44, 45, "Box.b")]


def test_only_a_very_long_function_is_cut_and_its_parts_keep_its_name():
    assert spans("a.py", f"def weigh():\n{body(120, '    ')}") == [(1, 121, "weigh")]
    text = f"def weigh():\n{body(400, '    ')}"
    assert len(spans("a.py", text)) > 3
    assert {name for *_, name in spans("a.py", text)} == {"weigh"}
    assert_each_line_is_in_one_piece("a.py", text)


def test_a_test_with_a_title_is_a_piece():
    text = (
        "describe('cart', () => {\n  it('adds up', () => {\n    check(1)\n  })\n"
        "  it('rounds', () => {\n    check(2)\n  })\n})\n"
    )
    assert spans("cart.test.js", text) == [(1, 1, ""), (2, 4, "adds up"), (5, 7, "rounds")]


def test_a_licence_header_is_not_the_comment_of_the_first_function():
    assert spans("a.py", "# Copyright 2020 Somebody\ndef one():\n    return 1\n") == [(2, 3, "one")]


def test_markdown_is_cut_at_headings_but_not_in_a_fence():
    text = "Intro\n\n# Install\n\n```sh\n# a comment\n```\n\nUse\n---\nRun it.\n"
    assert spans("a.md", text) == [(1, 1, ""), (3, 7, "Install"), (9, 11, "Use")]


@pytest.mark.parametrize("path", ["a.py", "a.ts", "a.test.js", "a.rs", "a.txt"])
def test_what_does_not_parse_is_cut_at_lines_and_none_of_it_is_lost(path):
    text = "".join(f") ]] stray {n} of <<<<<<< the (((merge\n" for n in range(500))
    assert max(end - start for start, end, _ in spans(path, text)) < 150
    assert_each_line_is_in_one_piece(path, text)


@pytest.mark.parametrize("path", ["a.py", "a.md", "a.txt"])
def test_a_file_without_words_has_no_pieces(path):
    assert cut(path, "") == cut(path, "\n\n") == cut(path, "}\n") == []
