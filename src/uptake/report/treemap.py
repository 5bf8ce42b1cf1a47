"""What the map holds: symbols and their code."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any

from uptake.core.files import read_source
from uptake.core.notebooks import cell_at
from uptake.core.plain_text import inert
from uptake.core.shell_words import shell_word
from uptake.report.places import OFF_THE_MAP, Places, address_of
from uptake.report.size_budget import SizeBudget, clipped
from uptake.review.coverage import Covered
from uptake.review.goal import Goal, by_risk

Row = dict[str, Any]

MAX_LINES = 120
_MAX_LINE_CHARS = 200


def by_worth(listed: Sequence[Covered], goal: Goal, places: Places) -> list[Covered]:
    """The goal, then what something links to, then the riskiest."""
    first = {address_of(each): each for each in goal.symbols} | places.linked
    return [*first.values(), *(each for each in by_risk(listed) if address_of(each) not in first)]


def symbol_rows(listed: Sequence[Covered], goal: Goal, budget: SizeBudget) -> list[Row]:
    return list(filter(budget.takes, (_symbol_row(each, goal) for each in listed)))


def _symbol_row(each: Covered, goal: Goal) -> Row:
    symbol = each.symbol
    word = shell_word(f"{symbol.path}::{symbol.name}")
    row: Row = {"path": inert(symbol.path), "name": inert(symbol.name), "line": symbol.start_line}
    rare = {
        "place": each.script and inert(each.place),
        "word": word != address_of(each) and word,  # for a command, where its address will not do
        "aside": each.aside,
        "held": symbol in goal.held,
    }
    if each.state != OFF_THE_MAP:
        why = symbol.branches, each.changes, each.callers
        row |= {"state": each.state, "by": each.authorship, "risk": each.risk, "why": why}
    return row | {"size": max(1, symbol.size)} | {name: value for name, value in rare.items() if value}


def add_code(root: str, shown: Sequence[tuple[Covered, Row]], budget: SizeBudget) -> int:
    """Returns for how many symbols it did not fit."""

    @cache
    def lines_of(path: str) -> list[str]:
        return (read_source(root, path) or "").split("\n")

    for index, (covered, row) in enumerate(shown):
        fields = _code(covered, lines_of(covered.symbol.path))
        if not budget.takes(fields):
            return len(shown) - index
        row |= fields
    return 0


def _code(covered: Covered, lines: Sequence[str]) -> Row:
    """Runs of lines, each with its first number. Members are left out, since they have tiles of their own."""
    symbol, runs, left = covered.symbol, [], MAX_LINES
    opening = "".join(lines[symbol.start_line - 1 : symbol.start_line])
    indent = opening.removesuffix(opening.lstrip())
    for span in symbol.spans.split():
        first, last = map(int, span.split("-"))
        if shown := lines[first - 1 : last][: max(0, left)]:
            number = cell_at(covered.script, first)[1] if covered.script else first
            runs.append(
                (number, "\n".join(clipped(line.removeprefix(indent), _MAX_LINE_CHARS) for line in shown))
            )
        left -= last - first + 1
    return {"code": runs, "more": max(0, -left)}
