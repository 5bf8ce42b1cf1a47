"""The code that a model sees: whole changed functions first, then what they use, their tests and callers."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from uptake.code.references import Reference, References
from uptake.code.sighting import constants_of
from uptake.code.symbol_diff import SymbolChange
from uptake.code.symbols import Line, Symbol, symbols
from uptake.core.paths import role_of
from uptake.core.plain_text import one_line
from uptake.questions.code_listing import excerpt, listing

_CHANGED_SHARE = 0.8  # of the budget, so that a large change still comes with some tests and callers
_HEADING_CHARS = 200
_LEAST_CHARS = 1000  # a listing is cut below this only if the whole budget is smaller
_SEARCHED = 4  # changed symbols whose callers and tests are looked for
_TESTS_SHARE = 0.93  # which leaves room for a caller
_LOGIC = re.compile(
    r"\b(if|elif|else|unless|for|while|switch|match|case|try|except|catch|rescue|finally|raise|throw|return|"
    r"await|yield|defer|break|continue|and|or|not)\b|&&|\|\||[<>=!]=|\?\?"
)
_ASSERTION = re.compile(r"assert|expect|should|verify|check|raises|require\.|\bt\.\w+\(", re.IGNORECASE)
_NAME = re.compile(r"[A-Za-z_$][\w$]*")
_CALL = re.compile(r"(?<![\w$])([\w$]+)\s*\(")


def weight(change: SymbolChange) -> float:
    """How likely a change is to hold something worth asking about."""
    lines = _changed_code(change.after, change.added) + _changed_code(change.before, change.removed)
    logic = sum(bool(_LOGIC.search(text)) for text in lines)
    kind = 1.0 if change.symbol.kind in ("function", "method") else 0.6
    return float(
        kind
        * (1.3 if change.before and change.after else 1.0)
        * (min(len(lines), 20) + 4 * min(logic, 12)) ** 0.5
    )


def _changed_code(symbol: Symbol | None, lines: Sequence[Line]) -> list[str]:
    return [text for number, text in lines if symbol and number in symbol.code_lines]


@dataclass
class Material:
    max_chars: int
    max_paths: int
    shown: list[SymbolChange] = field(default_factory=list)  # what the question may be about
    sections: dict[str, list[str]] = field(default_factory=dict)
    _included: set[tuple[str, str]] = field(default_factory=set)
    _used: int = 0

    @property
    def text(self) -> str:
        return "\n\n".join(f"## {title}\n\n" + "\n\n".join(parts) for title, parts in self.sections.items())

    def chars_left(self, share: float = 1.0) -> int:
        return int(self.max_chars * share) - self._used

    def add(
        self, section: str, path: str, symbol: Symbol, body: str, note: str = "", share: float = 1.0
    ) -> bool:
        part = f"{_heading(path, symbol, note)}\n{body}"
        paths = {included for included, _ in self._included} | {path}
        key, size = (path, symbol.name), len(part) + (2 if section in self.sections else len(section) + 7)
        if key in self._included or size > self.chars_left(share) or len(paths) > self.max_paths:
            return False
        self.sections.setdefault(section, []).append(part)
        self._included.add(key)
        self._used += size
        return True

    def add_change(self, section: str, change: SymbolChange, limit: int, share: float = 1.0) -> bool:
        note = "changed" if change.before and change.after else "new" if change.after else "deleted"
        body = listing(change, limit - len(_heading(change.path, change.symbol, note)) - len(section) - 8)
        return self.add(section, change.path, change.symbol, body, note, share)


def _heading(path: str, symbol: Symbol, note: str) -> str:
    return f"### path: {one_line(path)} | symbol: {symbol.name}" + (f" | {note}" if note else "")


def gather(
    subjects: Sequence[SymbolChange],
    others: Sequence[SymbolChange],
    references: References,
    max_chars: int,
    max_paths: int,
) -> Material:
    """`subjects`, best first, may be asked about. `others` changed with them."""
    material = Material(max_chars, max_paths)

    def add_subjects(share: float) -> None:
        for change in subjects:
            # The best one may take all the room to be whole. If it must be cut anyway, it leaves some.
            first = not material.shown
            fits = first and len(listing(change, 2 * max_chars)) < max_chars - _HEADING_CHARS
            limit = max_chars if fits else max(max_chars // (2 if first else 3), min(max_chars, _LEAST_CHARS))
            wanted = material.chars_left(share) > 80 and change not in material.shown
            if wanted and material.add_change("Changed code", change, limit, 1.0 if first else share):
                material.shown.append(change)

    add_subjects(_CHANGED_SHARE)
    leading = material.shown[:_SEARCHED]
    found = [references.to(c.path, c.symbol) for c in leading if c.symbol.kind != "class"]
    for change in _changed_tests(others, leading)[:3]:
        material.add_change("Tests", change, max_chars // 6, _TESTS_SHARE)
    tests = _in_turn([[r for r in uses if r.is_test] for uses in found])
    callers = _in_turn([[r for r in uses if not r.is_test] for uses in found])
    _add_references(material, "Tests", tests, 1 if "Tests" in material.sections else 2, _TESTS_SHARE)
    _add_references(material, "Callers (found by name)", callers, 3)
    add_subjects(1.0)
    for path, symbol in list(_used_by(leading))[:10]:
        material.add("Definitions that the changed code uses", path, symbol, excerpt(symbol))
    for change in [c for c in others if role_of(c.path) != "test"][:10]:
        material.add_change("Also changed (for context only)", change, max_chars // 8)
    return material


def _changed_tests(changes: Sequence[SymbolChange], about: Sequence[SymbolChange]) -> list[SymbolChange]:
    """Those that gained an assertion, first the ones that name the changed code. The rest is upkeep."""
    names = {change.symbol.short_name for change in about}
    added = [
        (change, "\n".join(_changed_code(change.after, change.added)))
        for change in changes
        if role_of(change.path) == "test"
    ]
    added.sort(key=lambda item: names.isdisjoint(_NAME.findall(item[1])))
    return [change for change, code in added if _ASSERTION.search(code)]


def _in_turn(groups: Sequence[Sequence[Reference]]) -> list[Reference]:
    """The first of each group, then the second of each, and so on."""
    return [
        group[rank]
        for rank in range(max(map(len, groups), default=0))
        for group in groups
        if rank < len(group)
    ]


def _add_references(
    material: Material, section: str, found: Sequence[Reference], most: int, share: float = 1.0
) -> None:
    # A name in a type's own lines is declared there, and not used.
    for use in [use for use in found if use.symbol.kind != "class"][:40]:
        if most and material.add(section, use.path, use.symbol, excerpt(use.symbol, use.line), share=share):
            most -= 1


def _used_by(changes: Sequence[SymbolChange]) -> Iterator[tuple[str, Symbol]]:
    """Constants that the code names, and functions that its changed lines call: a key often rests on them."""
    for change in changes:
        text, owner = change.file.after or "", change.symbol.base_name.rpartition(".")[0]
        code = "\n".join(_changed_code(change.after, change.added))
        constants = constants_of(change.path, text, change.symbol)
        yield from ((change.path, constant) for constant in constants if constant.short_name in code)
        called = set(_CALL.findall(code))
        for symbol in symbols(change.path, text):
            nearby = symbol.base_name.rpartition(".")[0] in ("", owner) and symbol.kind != "class"
            if nearby and symbol.short_name in called:
                yield change.path, symbol
        if change.symbol.kind != "module":
            yield from ((change.path, constant) for constant in constants if constant.short_name not in code)
