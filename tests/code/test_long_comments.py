"""Thousands of comment lines in a row, which Python's grammar reads in quadratic time."""

from uptake.code.languages import language_of
from uptake.code.source_text import bare_lines
from uptake.code.symbols import symbols

RUN = '    # it\'s """ old_call()\n\n' * 2000
BEFORE, AFTER = "def f():\n    x = 1\n", "    return x\n\n\ndef g():\n    pass\n"


def digests(text):
    return [(symbol.name, symbol.digest) for symbol in symbols("a.py", text)]


def test_the_grammar_is_spared_them_and_the_symbols_are_the_same():
    text = BEFORE + RUN + AFTER
    assert b"#" not in language_of("a.py").mend(text.encode())
    assert digests(text) == digests(BEFORE + AFTER)
    assert [(each.start_line, each.end_line) for each in symbols("a.py", text)] == [(1, 4003), (4006, 4007)]
    assert "old_call" in symbols("a.py", text)[0].text
    assert "old_call" not in "".join(bare_lines("a.py", text))


def test_such_lines_in_a_string_are_still_its_value():
    text = 'HELP = """\n' + "# a\n" * 200 + '"""\n'
    assert digests(text) != digests(text.replace("# a", "# b"))
