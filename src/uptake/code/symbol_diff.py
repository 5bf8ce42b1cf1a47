"""Turn changed files into changed symbols, leaving out formatting, moves and renames."""

from __future__ import annotations

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

from uptake.code.cells import is_cell
from uptake.code.symbols import Line, Symbol, symbols

# Aligning lines is quadratic at worst, so longer stretches use difflib's shortcut for common lines.
_EXACT_ALIGNMENT_LINES = 1000
_WORD = re.compile(r"\w+")
_ALIKE = 0.5


@dataclass(frozen=True)
class FileChange:
    path: str
    before: str | None
    after: str | None


@dataclass(frozen=True)
class SymbolChange:
    file: FileChange
    before: Symbol | None
    after: Symbol | None

    @property
    def path(self) -> str:
        return self.file.path

    @property
    def symbol(self) -> Symbol:
        """The symbol as it is now, or as it was if it is gone."""
        symbol = self.after or self.before
        assert symbol is not None
        return symbol

    @property
    def name(self) -> str:
        return self.symbol.name

    @property
    def added(self) -> list[Line]:
        return [new for old, new in self.rows if new and not old]

    @property
    def removed(self) -> list[Line]:
        return [old for old, new in self.rows if old and not new]

    @property
    def line(self) -> int:
        """The first changed line in the new file; for a deleted symbol, where it used to start."""
        changed = False
        for old, new in self.rows:
            changed = changed or not (old and new)
            if changed and new:
                return new[0]
        return self.after.end_line if self.after and changed else self.symbol.start_line

    @cached_property
    def diff(self) -> str:
        """A unified diff with all of the symbol's own lines as context."""
        hunks: list[list[tuple[Line | None, Line | None]]] = []
        last = [0, 0]
        for row in self.rows:
            numbers = [(side, line[0]) for side, line in enumerate(row) if line]
            if not hunks or any(last[side] not in (0, number - 1) for side, number in numbers):
                hunks.append([])
                last = [0, 0]
            hunks[-1].append(row)
            for side, number in numbers:
                last[side] = number
        out = [f"--- a/{self.path}", f"+++ b/{self.path}"]
        for hunk in hunks:
            out.append(f"@@ -{_range(old for old, _ in hunk)} +{_range(new for _, new in hunk)} @@")
            for old, new in hunk:
                if new:
                    out.append((" " if old else "+") + new[1])
                elif old:
                    out.append("-" + old[1])
        return "\n".join(out) + "\n"

    @cached_property
    def rows(self) -> list[tuple[Line | None, Line | None]]:
        """Old and new lines side by side: both if unchanged, else one."""
        old = self.before.own_lines if self.before else []
        new = self.after.own_lines if self.after else []
        rows: list[tuple[Line | None, Line | None]] = []
        for tag, i, j, k, m in align([text for _, text in old], [text for _, text in new]):
            if tag == "equal":
                rows += zip(old[i:j], new[k:m], strict=True)
            else:
                rows += [(line, None) for line in old[i:j]]
                rows += [(None, line) for line in new[k:m]]
        return rows


def align(old: Sequence[str], new: Sequence[str]) -> Sequence[tuple[str, int, int, int, int]]:
    """The steps from old lines to new ones, as `SequenceMatcher.get_opcodes` gives them."""
    return SequenceMatcher(None, old, new, autojunk=len(new) > _EXACT_ALIGNMENT_LINES).get_opcodes()


def _range(lines: Iterable[Line | None]) -> str:
    numbers = [line[0] for line in lines if line]
    return f"{numbers[0]},{len(numbers)}" if numbers else "0,0"


_Located = tuple[int, Symbol]  # with the index of its file


def symbol_changes(files: Iterable[FileChange]) -> list[SymbolChange]:
    """The symbols whose logic changed, by file and then by line."""
    changed = [file for file in files if file.before != file.after]
    old = [(i, s) for i, file in enumerate(changed) for s in symbols(file.path, file.before or "")]
    new = [(i, s) for i, file in enumerate(changed) for s in symbols(file.path, file.after or "")]

    def pair(key: Callable[[int, Symbol], Hashable]) -> list[tuple[int, Symbol | None, Symbol | None]]:
        """Take the symbols that agree on `key` out of both lists."""
        waiting: defaultdict[Hashable, deque[_Located]] = defaultdict(deque)
        for item in old:
            waiting[key(*item)].append(item)
        pairs: list[tuple[int, Symbol | None, Symbol | None]] = []
        unmatched = []
        for index, symbol in new:
            if candidates := waiting.get(key(index, symbol)):
                pairs.append((index, candidates.popleft()[1], symbol))
            else:
                unmatched.append((index, symbol))
        old[:] = [item for candidates in waiting.values() for item in candidates]
        old.sort(key=lambda item: (item[0], item[1].start_line))
        new[:] = unmatched
        return pairs

    # Equal text needs no digest, but a Go constant also depends on its neighbours.
    pair(lambda i, s: (i, s.base_name, s.digest if s.kind == "constant" else s.text))
    # A digest is costly, and cannot pair a symbol whose name is on one side only.
    on_both = {(i, s.base_name) for i, s in old} & {(i, s.base_name) for i, s in new}
    pair(lambda i, s: (i, s.base_name, s.digest if (i, s.base_name) in on_both else None))
    # A cell's name says little: it follows from its first line, and several may share one.
    edited: list[tuple[int, Symbol | None, Symbol | None]] = []
    for index, before, after in _edited_cells(old, new):
        old.remove((index, before))
        new.remove((index, after))
        if before.digest != after.digest:
            edited.append((index, before, after))
    # Overloads are told apart by their first line, since adding one renumbers the others. Where that
    # is the same, the longest goes with the longest, so that a stub is not taken for the implementation.
    for side in (old, new):
        side.sort(key=lambda item: item[1].start_line - item[1].end_line)
    edited += pair(lambda i, s: (i, s.base_name, _heading(s)))
    edited += pair(lambda i, s: (i, s.base_name))
    if old and new:
        pair(lambda _, s: (s.short_name, s.body_digest))
        pair(lambda _, s: s.body_digest)
    edited += [(index, symbol, None) for index, symbol in old]
    edited += [(index, None, symbol) for index, symbol in new]
    result = [(index, SymbolChange(changed[index], before, after)) for index, before, after in edited]
    result.sort(key=lambda item: (item[0], item[1].symbol.start_line))
    return [change for _, change in result]


def _edited_cells(old: list[_Located], new: list[_Located]) -> list[tuple[int, Symbol, Symbol]]:
    """In each notebook, the cells that have most of their words in common, the most alike first."""

    def words_of(side: list[_Located]) -> dict[int, dict[Symbol, set[str]]]:
        found: defaultdict[int, dict[Symbol, set[str]]] = defaultdict(dict)
        for index, symbol in (item for item in side if is_cell(item[1].name)):
            found[index][symbol] = {word for _, text in symbol.own_lines for word in _WORD.findall(text)}
        return found

    earlier, pairs = words_of(old), []
    for index, later in words_of(new).items():
        alike = [
            (share, before, after)
            for before, had in earlier[index].items()
            for after, has in later.items()
            if (share := len(had & has) / (len(had | has) or 1)) >= _ALIKE
        ]
        for _, before, after in sorted(alike, key=lambda each: -each[0]):
            if before in earlier[index] and after in later:
                del earlier[index][before], later[after]
                pairs.append((index, before, after))
    return pairs


def _heading(symbol: Symbol) -> str:
    return next((line.strip() for line in symbol.text.split("\n") if symbol.short_name in line), "")
