"""Cut a file into pieces that read well: code at symbols, Markdown at headings, other text at lines."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from itertools import groupby, pairwise, takewhile
from typing import TYPE_CHECKING, NamedTuple

from uptake.code.cells import cells_in, is_cell
from uptake.code.languages import language_of
from uptake.code.source_text import cases_in
from uptake.code.symbols import Symbol, symbols
from uptake.core.notebooks import is_notebook

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

WHOLE_CHARS = 5000  # a function up to this long is never cut
_PIECE_CHARS = 3000
_SMALL_CHARS = 900
_LOOSE, _BOILERPLATE = -1, -2  # owners of lines that are in no symbol
_COMMENT = ("#", "//", "/*", "*")
_LICENCE = re.compile(r"(?i)copyright (?:\(c\)|©|\d{4})|spdx-license|licen[sc]ed (?:under|to)|\blicen[sc]e:")
_PREAMBLE = re.compile(
    r"""(?:import\s|from \S+ import\s|#include\b|(?:using|use|package|namespace) [\w.\\:]+;?$"""
    r"""|['"]use strict)"""
    r"(?:.*[^,({\s])?$"
)


class Piece(NamedTuple):
    start: int  # lines, from 1 and inclusive
    end: int
    name: str  # a symbol, a test's title or a heading
    defines: tuple[str, ...] = ()
    boilerplate: bool = False  # a licence header or imports


def cut(path: str, text: str) -> list[Piece]:
    lines = text.removesuffix("\n").split("\n")
    if path.lower().endswith((".md", ".markdown", ".mdx")):
        pieces = _at_headings(text, lines)
    elif is_notebook(path):
        pieces = _at_cells(lines, symbols(path, text))
    else:
        language = language_of(path)
        cases = cases_in(path, text) if language and language.titled_tests else []
        pieces = _at_symbols(lines, symbols(path, text) if language else [], cases)
    return list(filter(None, (_trimmed(lines, piece) for piece in pieces)))


def _size(lines: list[str], start: int, end: int) -> int:
    return sum(map(len, lines[start - 1 : end])) + end - start


def _at_symbols(lines: list[str], parsed: list[Symbol], cases: list[tuple[int, int, str]]) -> Iterator[Piece]:
    """Whatever did not parse is in no symbol, and so is cut at lines."""
    found = [symbol for symbol in parsed if symbol.kind != "module"]
    owners = _owners(lines, found, _boilerplate(lines, parsed))
    titles = [symbol.base_name for symbol in found]
    classes = {owner for owner, symbol in enumerate(found) if symbol.kind == "class"}
    for first, last, title in cases:  # a test that is a call with a title counts as a function
        if owners[first] == _LOOSE:
            owners[first : last + 1] = [len(titles)] * (last + 1 - first)
            titles.append(title)
    named: dict[int, list[str]] = {}
    for symbol in found:
        named.setdefault(symbol.start_line, []).append(symbol.base_name)
    for owner, run in groupby(range(1, len(lines) + 1), owners.__getitem__):
        numbers = list(run)
        name = titles[owner] if owner >= 0 else ""
        piece = Piece(numbers[0], numbers[-1], name, boilerplate=owner == _BOILERPLATE)
        whole = name and owner not in classes and _size(lines, piece.start, piece.end) <= WHOLE_CHARS
        for part in [piece] if whole else _at_lines(lines, piece):
            yield part._replace(
                defines=tuple(name for n in range(part.start, part.end + 1) for name in named.get(n, ()))
            )


def _at_cells(lines: list[str], parsed: list[Symbol]) -> Iterator[Piece]:
    """No piece spans two cells. Code that is in no function is named after its cell."""
    cells = cells_in(lines)
    markers = {1, *(cell.first - 1 for cell in cells)}
    names = {symbol.start_line: symbol.base_name for symbol in parsed if is_cell(symbol.name)}
    # Without their markers, which look like comments.
    bare = ["" if number in markers else line for number, line in enumerate(lines, 1)]
    pieces = list(_at_symbols(bare, parsed, []))
    for first, last, is_code, _ in cells:
        name = next((names[number] for number in range(first, last + 1) if number in names), "")
        if not is_code:
            yield from _at_lines(lines, Piece(first, last, ""))
            continue
        for piece in pieces:
            start, end = max(first, piece.start), min(last, piece.end)
            if start <= end:
                yield piece._replace(start=start, end=end, name=piece.name or name)


def _owners(lines: list[str], found: list[Symbol], boilerplate: set[int]) -> list[int]:
    """Each line goes to the innermost function or class that holds it. A small class stays whole."""
    owners = [_BOILERPLATE if number in boilerplate else _LOOSE for number in range(len(lines) + 1)]
    whole_until = 0
    for index, symbol in sorted(enumerate(found), key=lambda item: (item[1].start_line, -item[1].end_line)):
        is_small = len(symbol.text) <= _SMALL_CHARS
        if symbol.end_line <= whole_until or (symbol.kind == "constant" and is_small):
            continue
        start = symbol.start_line
        while (
            start - 1 > whole_until
            and start - 1 not in boilerplate
            and lines[start - 2].lstrip().startswith(_COMMENT)
        ):
            start -= 1  # its comment
        owners[start : symbol.end_line + 1] = [index] * (symbol.end_line + 1 - start)
        if symbol.kind != "class" or is_small:
            whole_until = symbol.end_line
    return owners


def _boilerplate(lines: list[str], parsed: list[Symbol]) -> set[int]:
    """The lines of the licence header and of the imports, with the blank lines after them."""
    top = len(list(takewhile(lambda line: line.lstrip().startswith(_COMMENT), lines)))
    numbers = set(range(1, top + 1)) if _LICENCE.search("\n".join(lines[:top])) else set()
    if parsed and parsed[0].source:
        spans = set(parsed[0].source.claimed) - {(symbol.start_line, symbol.end_line) for symbol in parsed}
        numbers.update(number for first, last in spans for number in range(first, last + 1))
    for number, line in enumerate(lines[:200], 1):
        if _PREAMBLE.match(line) or (number - 1 in numbers and not line.strip()):
            numbers.add(number)
    return numbers


@cache
def _markdown() -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt().disable("inline")


def _at_headings(text: str, lines: list[str]) -> Iterator[Piece]:
    parsed = _markdown().parse(text.replace("\r", " "))
    headings = {
        token.map[0] + 1: inner.content
        for token, inner in pairwise(parsed)
        if token.type == "heading_open" and token.map
    }
    for start, following in pairwise([*sorted({1, *headings}), len(lines) + 1]):
        yield from _at_lines(lines, Piece(start, following - 1, headings.get(start, "")[:80]))


def _at_lines(lines: list[str], piece: Piece) -> Iterator[Piece]:
    """After a blank line if there is one, and at the least indentation, so that blocks stay whole."""
    start = piece.start
    while start <= piece.end:
        size, following = 0, piece.end + 1
        breaks = []
        for number in range(start, piece.end + 1):
            line = lines[number - 1]
            if size > _SMALL_CHARS and (text := line.lstrip()):
                breaks.append(
                    (bool(lines[number - 2].strip()), len(line) - len(text), text[0] in ")]}", number)
                )
            size += len(line) + 1
            if size > _PIECE_CHARS and breaks:
                following = min(breaks)[-1]
                break
        yield piece._replace(start=start, end=following - 1)
        start = following


def _trimmed(lines: list[str], piece: Piece) -> Piece | None:
    filled = [number for number in range(piece.start, piece.end + 1) if lines[number - 1].strip()]
    has_words = any(letter.isalnum() for number in filled for letter in lines[number - 1])
    return piece._replace(start=filled[0], end=filled[-1]) if has_words else None
