"""The cells of a notebook's script: where they are, how each is parsed, and what it is called."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, NamedTuple

from uptake.code import magics
from uptake.code.languages import Language, load_grammar
from uptake.core.notebooks import CODE_MARKER, PYTHON, is_marker

if TYPE_CHECKING:
    from tree_sitter import Node

_PREFIX = "<cell"
_COMMENT = re.compile(r"\s*(?:#|//|--|$)")
_ASSIGNED = re.compile(r"(?:(?:const|let|var|val|auto|mut) +)*\(?([^\W\d]\w*)[^=(<]*(?:=(?!=)|<-)")
_TARGETS = re.compile(r"(?!.*,\s*$)((?:[\w\s,)]|(?<!\w)\()+)(?:=(?!=)|<-)")  # not an argument on its own line
_CALLED = re.compile(r"(?<!\w)([^\W\d]\w*)\(")
_WORD = re.compile(r"[^\W\d]\w*")
_OPENERS = frozenset("if not for while with try assert del await async".split())
_LOOKED_AT, _LONGEST_NAME = 200, 40  # characters


class Cell(NamedTuple):
    first: int  # lines of the script, inclusive and without the marker
    last: int
    is_code: bool
    number: int  # from 1, as Jupyter counts


def cells_in(lines: list[str]) -> list[Cell]:
    """An empty one ends before it starts."""
    markers = [number for number, line in enumerate(lines, 1) if is_marker(line)]
    return [
        Cell(marker + 1, following - 1, lines[marker - 1] == CODE_MARKER, number)
        for number, (marker, following) in enumerate(pairwise([*markers, len(lines) + 1]), 1)
    ]


def is_cell(name: str) -> bool:
    return name.startswith(_PREFIX)


def word_in(name: str) -> str:
    """The part of a cell's name that stands in its code."""
    return name.removeprefix(_PREFIX).strip(" >")


def name_of(code: Iterable[str]) -> str:
    """After the first thing that it sets or calls. Its number changes with each new cell above it."""
    lines = [line.strip()[:_LOOKED_AT] for line in code if not _COMMENT.match(line)]
    line = next((line for line in lines if not magics.sets_up(line)), "")
    found = None if line.startswith(("%", "!")) else _ASSIGNED.match(line) or _CALLED.search(line)
    word = found[1] if found else next((w for w in _WORD.findall(line) if w not in _OPENERS), "")
    return f"{_PREFIX} {word[:_LONGEST_NAME]}>" if word else f"{_PREFIX}>"


def sets(line: str, name: str) -> bool:
    """Whether the line is an assignment to that variable, alone or among several."""
    found = _TARGETS.match(line, 0, _LOOKED_AT)
    return found is not None and name in _WORD.findall(found[1])


@cache
def in_notebook(language: Language) -> Language:
    """The same language, with a parser that passes over all of a script that is not in it."""
    return replace(language, mend=lambda script: language.mend(_only_code(script, language)))


def parsed(lines: list[str], language: Language | None) -> Iterator[tuple[Cell, Node | None]]:
    """Each code cell on its own, as the kernel reads it, so that a mistake in one spoils no other."""
    cells = [cell for cell in cells_in(lines) if cell.is_code and cell.first <= cell.last]
    if language is None:
        yield from ((cell, None) for cell in cells)
        return
    import tree_sitter

    encoded = [line.encode(errors="replace") + b"\n" for line in lines]
    starts, source = [0, *accumulate(map(len, encoded))], language.mend(b"".join(encoded))
    parser = tree_sitter.Parser(load_grammar(language.grammar))
    for cell in cells:
        if magics.is_foreign("\n".join(lines[cell.first - 1 : cell.last])):
            yield cell, None
            continue
        span = (cell.first - 1, 0), (cell.last, 0), starts[cell.first - 1], starts[cell.last]
        parser.included_ranges = [tree_sitter.Range(*span)]
        yield cell, parser.parse(source).root_node


def _only_code(script: bytes, language: Language) -> bytes:
    lines = script.split(b"\n")
    kept = [b" " * len(line) for line in lines]
    for cell in cells_in([line.decode(errors="replace") for line in lines]):
        code = b"\n".join(lines[cell.first - 1 : cell.last])
        if cell.is_code and code and not magics.is_foreign(code.decode(errors="replace")):
            mended = magics.mended(code) if language.name == PYTHON else _without_directives(code)
            kept[cell.first - 1 : cell.last] = mended.split(b"\n")
    return b"\n".join(kept)


def _without_directives(code: bytes) -> bytes:
    """Other kernels have them too: `%maven`, `%use`, `!ls`, `:dep`, `#r`."""
    return re.sub(rb"(?m)^(?:%%?\w|![a-z]+ \w|:[a-z]+ |#r ).*", lambda line: b" " * len(line[0]), code)
