"""Code as a model and the person read it: numbered lines, with the changes marked."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from uptake.code.symbol_diff import SymbolChange
from uptake.code.symbols import Symbol
from uptake.core.plain_text import clip

_MAX_LINE_CHARS = 300
_SHORT_LINES = 40  # a supporting symbol up to this long is shown whole
_PROSE_LINES = 8  # a longer comment or docstring is cut down to its opening
_CONTEXTS = (100, 50, 25, 10, 3)
_GUTTER = re.compile(r"^ *\d+ ?[ +]?")
_MEMBER = re.compile(r"\s+(?:(?:private|public|protected|readonly|static|pub) )*['\"]?([\w$]+)")

Row = tuple[str, int | None, str]  # mark, line number in the new file, text
_GAP: Row = ("…", None, "")


def listing(change: SymbolChange, limit: int, constants: Sequence[Symbol] = ()) -> str:
    """The symbol with its changes marked, cut down to `limit` characters, below all of `constants`."""
    rows = _rows(change)
    above = [row for constant in constants for row in (*_as_shown(_own_rows(constant), constant), _GAP)]
    is_module = change.symbol.kind == "module" and not change.symbol.cell
    changed = [i for i, row in enumerate(rows) if row[0] in "+-"] or [0]
    # Top-level code far from a change has nothing to do with it.
    contexts = (10, 3) if is_module and len(rows) > _SHORT_LINES else (len(rows), *_CONTEXTS)
    for context in contexts:
        text = _render([*above, *_as_shown(_around(rows, changed, context, change.symbol), change.symbol)])
        if len(text) <= limit:
            return text
    lines = text.split("\n")
    fitting = text[: max(0, limit - 2)].count("\n")
    return "\n".join([*lines[: max(fitting, len(above))], "…"])


def excerpt(symbol: Symbol, line: int | None = None) -> str:
    """A supporting symbol: whole if short, else round `line` or its opening."""
    rows = _brief(_own_rows(symbol), symbol)
    centre = next((i for i, row in enumerate(rows) if line and row[1] == line), None)
    if len(rows) > _SHORT_LINES:
        context = _SHORT_LINES if centre is None else _SHORT_LINES // 4
        rows = _around(rows, [centre or 0], context, symbol)
    return _render(_as_shown(rows, symbol))


def whole(symbol: Symbol, limit: int, words: Collection[str] = ()) -> str:
    """A definition without its long comments. Past `limit`, its lines with one of `words`, or its opening."""
    rows = _brief(_own_rows(symbol), symbol)
    text = _render(_as_shown(rows, symbol))
    if len(text) > limit and words:
        firsts = ((i, _MEMBER.match(row[2])) for i, row in enumerate(rows))
        if named := [i for i, first in firsts if first and first[1] in words]:
            text = _render(_as_shown(_around(rows, named, 1, symbol), symbol))
    return text if len(text) <= limit else text[: limit - 2].rpartition("\n")[0] + "\n…"


def holds(listed: str, symbol: Symbol) -> bool:
    """Whether a listing has the symbol's code as it is now, at whatever line."""
    lines = {"".join(_GUTTER.sub("", line).split()) for line in listed.split("\n") if _GUTTER.match(line)}
    return all(
        "".join(clip(text, _MAX_LINE_CHARS).split()) in lines
        for n, text in symbol.own_lines
        if n in symbol.code_lines
    )


def _own_rows(symbol: Symbol) -> list[Row]:
    return [(" ", number, text) for number, text in symbol.own_lines]


def _rows(change: SymbolChange) -> list[Row]:
    rows: list[Row] = []
    old_code = change.before.code_lines if change.before else frozenset()
    last = 0
    for old, new in change.rows:
        if new:
            rows += [_GAP] if last and new[0] != last + 1 else []
            rows.append((" " if old else "+", *new))
            last = new[0]
        # A comment that is gone says nothing about the code.
        elif old and (old[0] in old_code or old[1].lstrip().startswith(tuple("()[]{}"))):
            rows.append(("-", None, old[1]))
    return _brief(rows, change.symbol)


def _brief(rows: Sequence[Row], symbol: Symbol) -> list[Row]:
    kept: list[Row] = []
    prose = 0
    for row in rows:
        prose = prose + 1 if row[1] and row[1] not in symbol.code_lines else 0
        if prose <= _PROSE_LINES + 1:
            kept.append(row if prose <= _PROSE_LINES else _GAP)
    return kept


def _around(rows: Sequence[Row], centres: Sequence[int], context: int, symbol: Symbol) -> list[Row]:
    """The rows near `centres`, and the one that names the symbol."""
    kept = {i for i, row in enumerate(rows) if row[1] and row[1] == symbol.name_line}
    reached = 0
    for centre in centres:
        kept.update(range(max(reached, centre - context), reached := min(len(rows), centre + context + 1)))
    result: list[Row] = []
    for index, row in enumerate(rows):
        shown = row if index in kept else _GAP
        if shown != _GAP or result[-1:] != [_GAP]:
            result.append(shown)
    return result


def _as_shown(rows: Sequence[Row], symbol: Symbol) -> list[Row]:
    return [(mark, number and number - symbol.lines_above, text) for mark, number, text in rows]


def _render(rows: Sequence[Row]) -> str:
    width = len(str(max((number or 0 for _, number, _ in rows), default=0)))
    lines = (
        f"{row[1] or '':>{width}} {row[0]} {clip(row[2], _MAX_LINE_CHARS)}" if row != _GAP else "…"
        for row in rows
    )
    return "\n".join(line.rstrip() for line in lines)
