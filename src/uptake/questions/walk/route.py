"""The stops of a walk, the order in which to read them, and what code alone can say of each."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from uptake.code.complexity import branches_in
from uptake.code.dependencies import Dependencies
from uptake.code.mentions import bare
from uptake.code.symbol_diff import SymbolChange
from uptake.code.symbols import Symbol
from uptake.core.notebooks import place_in_cell
from uptake.core.plain_text import count, first_few, one_line
from uptake.questions.code_listing import listing
from uptake.store.questions import Question

_CODE_CHARS = 30_000
_DEPTH = 3  # of calls through changed symbols that are no stops
_USERS_TRIED, _USERS_NAMED = 12, 3


@dataclass(frozen=True)
class Stop:
    change: SymbolChange
    why: str
    question: Question | None = None

    @property
    def path(self) -> str:
        return self.change.path

    @property
    def symbol(self) -> str:
        return self.change.name

    @property
    def line(self) -> int:
        """As the listing numbers it."""
        if self.question:
            return self.question.listed_line
        return self.change.line - self.change.symbol.lines_above

    @property
    def cell(self) -> int | None:
        return self.change.symbol.cell and self.change.symbol.cell.number

    @property
    def place(self) -> str:
        where, symbol = place_in_cell(one_line(self.path), self.cell, self.line), self.change.symbol
        return where if symbol.kind == "module" else f"{where} in {one_line(symbol.base_name)}"

    @cached_property
    def code(self) -> str:
        return listing(self.change, _CODE_CHARS)

    def hunk(self, most: int) -> list[str]:
        """That many rows of the code, round the stop's line."""
        rows = self.code.split("\n")
        centre = next((i for i, row in enumerate(rows) if row.split()[:1] == [str(self.line)]), 0)
        first = max(0, min(centre - most // 3, len(rows) - most))
        shown = rows[first : first + most]
        if first and shown[0] != "…":
            shown.insert(0, "…")
        if first + most < len(rows) and shown[-1] != "…":
            shown.append("…")
        return shown


class Uses:
    """Which of the changed symbols use which."""

    def __init__(self, subjects: Sequence[SymbolChange], dependencies: Dependencies) -> None:
        self._changed = {(change.path, change.name): change for change in subjects}
        self._dependencies = dependencies

    def used_by(self, change: SymbolChange) -> list[SymbolChange]:
        places = ((path, symbol.name) for path, symbol in self._dependencies.of(change.path, change.symbol))
        return [self._changed[place] for place in places if place in self._changed]

    def users_of(self, change: SymbolChange) -> list[SymbolChange]:
        name = change.symbol.short_name
        others = (each for each in self._changed.values() if each.symbol.kind in ("function", "method"))
        likely = [each for each in others if each is not change and name in each.symbol.text]
        return [each for each in likely[:_USERS_TRIED] if any(used is change for used in self.used_by(each))]

    def in_reading_order(self, changes: Sequence[SymbolChange]) -> list[SymbolChange]:
        """What is used comes before what uses it. Otherwise the order stays."""
        waiting, ordered = set(map(id, changes)), []

        def visit(change: SymbolChange) -> None:
            if id(change) in waiting:
                waiting.remove(id(change))
                reached = self._reached(change)
                for other in changes:
                    if id(other) in reached:
                        visit(other)
                ordered.append(change)

        for change in changes:
            visit(change)
        return ordered

    def _reached(self, change: SymbolChange) -> set[int]:
        reached, edge = {id(change)}, [change]
        for _ in range(_DEPTH):
            found = {id(used): used for each in edge for used in self.used_by(each)}
            edge = [used for key, used in found.items() if key not in reached]
            reached.update(found)
        return reached


def reason_for(change: SymbolChange, uses: Uses) -> str:
    """Only what can be counted."""
    added = sum(number in change.symbol.code_lines for number, _ in change.added)
    branches = _branches(change.symbol)
    logic = f", with {count(branches, 'condition or loop', 'conditions and loops')}" if branches else ""
    if change.before is None:
        reason = f"It is new: {count(added, 'line')} of code{logic}."
    else:
        removed = sum(number in change.before.code_lines for number, _ in change.removed)
        size = count(len(change.symbol.code_lines), "line")
        reason = f"It gains {count(added, 'line')} of code and loses {removed:,}. It now has {size}{logic}."
    names = [f"`{one_line(each.symbol.base_name)}`" for each in uses.users_of(change)]
    if names:
        reason += f" Other changed code uses it: {first_few(list(dict.fromkeys(names)), _USERS_NAMED)}"
    return reason if reason.endswith((".", "…")) else f"{reason}."


def _branches(symbol: Symbol) -> int:
    """Without the "or" and "for" of its messages. With no grammar those cannot be told apart."""
    if symbol.source is None:
        return 0
    lines = enumerate(bare(symbol.source.language, symbol.text).split("\n"), symbol.start_line)
    return branches_in(symbol, lines)
