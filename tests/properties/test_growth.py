"""Repetition must not make a parser's work grow with the square of its input.

This is no measure of speed. Each case takes a small part of the allowance, and a quadratic one takes minutes.
"""

import signal
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from uptake.core.errors import UptakeError
from uptake.core.parsing import parse_toml
from uptake.core.redaction import redact
from uptake.install.commented_json import blanked
from uptake.lessons.extraction import comments, markers
from uptake.lessons.search.scoring import Query
from uptake.text import front_matter
from uptake.wrapup.routes.managed_section import END, START, Document

CPU_SECONDS = 5
pytestmark = pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="It needs a CPU timer.")


@contextmanager
def allowance():
    earlier = signal.signal(signal.SIGVTALRM, lambda *_: pytest.fail(f"Over {CPU_SECONDS} s of CPU time."))
    signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS)
    try:
        with suppress(ValueError, UptakeError):
            yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, earlier)


def in_comment(text):
    text = f"# LEARNING: a{text}x\n"
    return list(comments.in_comments("a.py", text, comments.lexer_for("a.py", text)))


# The parser, and what to repeat. The first few are those that once were quadratic.
PARSERS = {
    "front matter": (lambda text: front_matter.split(f"---\ntitle: a{text}b\n---\n"), [" ", "\t", "-", ":"]),
    "comment": (in_comment, ["*", "-", "\n# LEARNING: a", " ", "="]),
    "block": (lambda text: Document.parse(Path(), f"{START}\n{text}x\n{END}\n"), ["\n", " ", "\r\n", "a"]),
    "settings": (blanked, ['\\"', "/* ", "//", '"']),
    "toml": (lambda text: parse_toml(f"a{text} = 1"), [".a", '."a"', " ", ".'", '.\\"']),
    "commit": (
        lambda text: list(markers.passages(f"LEARNING: {text}".split("\n"))),
        [" ", "\n- ", ". ", "A-"],
    ),
    "query": (lambda text: Query(text * 3, 300), ["\u0301\u0316", "a.", "A", "_", "漢"]),
    "redaction": (redact, ["password=", '"', "<private>", "aB3", "://", "@", "eyJ.", "\\", "Bearer ", "\n"]),
}


def repeated(piece):
    return piece * (59_000 // len(piece))


@pytest.mark.parametrize("name", PARSERS)
def test_work_grows_with_the_input_and_no_faster(name):
    parse, pieces = PARSERS[name]
    for piece in pieces[:3]:
        with allowance():
            parse(repeated(piece))

    @settings(max_examples=max(1, settings().max_examples // 20))
    @given(st.lists(st.sampled_from(pieces), min_size=2, max_size=4))
    def check(mixed):
        with allowance():
            parse(repeated("".join(mixed)))

    check()
