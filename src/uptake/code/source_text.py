"""What a file holds besides symbols: its code apart from its prose, and tests that are calls with a title."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from textwrap import shorten
from typing import TYPE_CHECKING

from uptake.code.cells import in_notebook
from uptake.code.languages import Language, language_of
from uptake.code.syntax import first_line, last_line
from uptake.core.notebooks import is_notebook
from uptake.core.paths import role_of

if TYPE_CHECKING:
    from tree_sitter import Node

_PROSE = re.compile(r"comment$|^(?:\w+_)?string(?:_literal)?$|^heredoc_body$|^regex$|^jsx_text$")
_COMMENT = re.compile(r"\s*(?:#|//|/?\*|--)")
# A test that is a call with a title, and so no symbol.
_CASE = re.compile(r"""\s*(?:await )?(?:\w+\.)?(?:test|it)(?:\.\w+)?[ (]+(["'`])(.+?)\1""")


def lines_of(text: str | None) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _language(path: str, text: str) -> Language | None:
    language = language_of(path, text)
    return in_notebook(language) if language and is_notebook(path) else language


@lru_cache(maxsize=32)
def _parsed(path: str, text: str) -> Node | None:
    language = _language(path, text)
    return language.parse(f"{text}\n".encode(errors="replace")) if language else None


def cases_in(path: str, text: str) -> list[tuple[int, int, str]]:
    """The first line, last line and title of each outermost `test("…", …)`."""
    root = _parsed(path, text) if role_of(path) == "test" else None
    found: list[tuple[int, int, str]] = []
    for number, line in enumerate(lines_of(text), 1):
        if root and (case := _CASE.match(line)) and (not found or number > found[-1][1]):
            point = (number - 1, case.start(1))
            node = root.descendant_for_point_range(point, point)
            while node and node.type not in ("call_expression", "call"):
                node = node.parent
            if node and first_line(node) == number:
                found.append((number, last_line(node), shorten(case[2], 80, placeholder="…")))
    return found


@lru_cache(maxsize=32)
def bare_lines(path: str, text: str) -> Sequence[str]:
    """With comments and strings blanked."""
    root, language = _parsed(path, text), _language(path, text)
    if root is None or language is None:
        return ["" if _COMMENT.match(line) else line for line in text.split("\n")]
    data, pending = bytearray(language.mend(f"{text}\n".encode(errors="replace"))[:-1]), [root]
    while pending:
        node = pending.pop()
        if _PROSE.search(node.type):
            span = slice(node.start_byte, node.end_byte)
            data[span] = re.sub(rb"[^\n]", b" ", data[span])
        else:
            pending += node.named_children
    return data.decode(errors="replace").split("\n")
