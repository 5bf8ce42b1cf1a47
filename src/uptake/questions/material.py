"""The code in a request, under its headings and within its limits."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from uptake.code.modules import Dependency
from uptake.code.symbol_diff import SymbolChange
from uptake.code.symbols import Symbol
from uptake.core.plain_text import one_line
from uptake.questions.code_listing import listing

_LISTED = 40  # changed symbols that did not fit
_LEAST_ROOM = 80


class Section(StrEnum):
    """In the order in which they are sent."""

    CHANGED = "Changed code"
    LEFT_OUT = "Changed too, but left out for size"
    NEEDED = "What you asked to see"
    USED = "Definitions that the changed code uses"
    CALLERS = "Callers"
    TESTS = "Tests"
    ALSO_CHANGED = "Also changed (for context only)"


@dataclass
class Material:
    """The limits are on code. The notes on what was left out come on top."""

    max_chars: int
    max_paths: int
    subjects: Sequence[SymbolChange]
    shown: list[SymbolChange] = field(default_factory=list)  # what the question may be about
    supplied: list[Dependency] = field(default_factory=list)  # at the model's wish
    size: int = 0
    most_listed: int = _LISTED
    _parts: dict[Section, list[str]] = field(default_factory=dict)
    _included: set[tuple[str, str]] = field(default_factory=set)

    @property
    def text(self) -> str:
        parts = self._parts | {Section.LEFT_OUT: self._left_out()}
        return "\n\n".join(f"## {each}\n\n" + "\n\n".join(parts[each]) for each in Section if parts.get(each))

    def has(self, section: Section) -> bool:
        return section in self._parts

    def add(self, section: Section, path: str, symbol: Symbol, body: str, end: int, note: str = "") -> bool:
        """False if it is there already, or would take the size past `end`."""
        part = f"{_heading(path, symbol, note)}\n{body}"
        paths = {included for included, _ in self._included} | {path}
        key, size = (path, symbol.name), len(part) + (2 if self.has(section) else len(section) + 7)
        if key in self._included or self.size + size > end or len(paths) > self.max_paths:
            return False
        self._parts.setdefault(section, []).append(part)
        self._included.add(key)
        self.size += size
        return True

    def add_change(self, section: Section, change: SymbolChange, limit: int, end: int) -> bool:
        if (change.path, change.name) in self._included or self.size + _LEAST_ROOM > end:
            return False
        note = "changed" if change.before and change.after else "new" if change.after else "deleted"
        body = listing(change, limit - len(_heading(change.path, change.symbol, note)) - len(section) - 8)
        return self.add(section, change.path, change.symbol, body, end, note)

    def refuse(self, name: str, reason: str) -> None:
        self._parts.setdefault(Section.NEEDED, []).append(f"Left out: `{name}` {reason}.")

    def note_unread(self, section: Section, names: Sequence[str]) -> None:
        """Or a model would take the uses that it sees for all that there are."""
        listed = ", ".join(f"`{name}`" for name in names)
        note = f"Incomplete: too many files mention {listed} to search them all, so there may be other uses."
        self._parts.setdefault(section, []).append(note)

    def _left_out(self) -> list[str]:
        missing = [change for change in self.subjects if (change.path, change.name) not in self._included]
        lines = [f"- {one_line(c.path)}:{c.name} (+{len(c.added)})" for c in missing[: self.most_listed]]
        if len(missing) > self.most_listed:
            lines.append(f"- and {len(missing) - self.most_listed:,} more")
        return ["\n".join(lines)] if lines else []


def _heading(path: str, symbol: Symbol, note: str) -> str:
    return f"### path: {one_line(path)} | symbol: {symbol.name}" + (f" | {note}" if note else "")
