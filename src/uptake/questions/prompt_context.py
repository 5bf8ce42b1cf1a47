"""Choose the code that a model sees: the changed functions, then what they use, their callers and tests."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice, zip_longest
from typing import TypeVar

from uptake.code.mentions import bare
from uptake.code.modules import Dependency
from uptake.code.references import Reference, References, is_example
from uptake.code.related_tests import is_named_after
from uptake.code.symbol_diff import SymbolChange
from uptake.code.symbols import Line, Symbol
from uptake.core.batching import batched
from uptake.core.paths import role_of
from uptake.questions.code_listing import excerpt, listing, whole
from uptake.questions.material import Material, Section

T = TypeVar("T")

# Shares of the whole size. What one part does not use is left for the next.
_CHANGED_SHARE = 0.72
_NEEDED_SHARE = 0.4
_USED_SHARE = 0.75  # of what the changed code leaves
# A small change gets this much round it, or twice its own size.
_LEAST_SUPPORT = 10_000
_LEAST_CHARS = 1000  # a listing is cut below this only if the whole size is smaller
_HEADING_CHARS = 200
_TRIED = 150  # changed symbols, of which far fewer fit
_FOLLOWED = 8  # changed symbols whose definitions are looked for
_SEARCHED = 3  # and those whose callers and tests are
_CALLERS = 4
_DEFINITION_CHARS, _TYPE_CHARS = 3000, 1200
_LOGIC = re.compile(
    r"\b(if|elif|else|unless|for|while|switch|match|case|try|except|catch|rescue|finally|raise|throw|return|"
    r"await|yield|defer|break|continue|and|or|not)\b|&&|\|\||[<>=!]=|\?\?"
)
_ASSERTION = re.compile(r"assert|expect|should|verify|check|raises|require\.|\bt\.\w+\(", re.IGNORECASE)
_WORD = re.compile(r"[\w$]+")
_LOGGER = re.compile(r"_?log(ger)?(\.|$)", re.IGNORECASE)  # called everywhere, and decides nothing


def weight(change: SymbolChange) -> float:
    """How likely a change is to hold something worth asking about."""
    lines = _changed_code(change.after, change.added) + _changed_code(change.before, change.removed)
    logic = sum(map(has_logic, lines))
    kind = 1.0 if change.symbol.kind in ("function", "method") else 0.6
    return float(
        kind
        * (1.3 if change.before and change.after else 1.0)
        * (min(len(lines), 20) + 4 * min(logic, 12)) ** 0.5
    )


def novelty(change: SymbolChange) -> float:
    """Its added lines of code, which tell best where a later fix will land. Types and data count for less."""
    added, removed = _changed_code(change.after, change.added), _changed_code(change.before, change.removed)
    lines = len(added) + min(len(removed), 10) / 4
    if change.symbol.kind in ("function", "method"):
        return lines
    if change.symbol.source is None:  # a whole file of markup, styles or the like
        return min(lines, 20) / 4
    code = bare(change.symbol.source.language, "\n".join(added))  # a table's texts have "if" and "or" too
    return lines if has_logic(code) else min(lines, 20) / 4


def has_logic(line: str) -> bool:
    return bool(_LOGIC.search(line))


def _changed_code(symbol: Symbol | None, lines: Sequence[Line]) -> list[str]:
    return [text for number, text in lines if symbol and number in symbol.code_lines]


def gather(
    subjects: Sequence[SymbolChange],
    others: Sequence[SymbolChange],
    references: References,
    max_chars: int,
    max_paths: int,
    needed: Mapping[str, Sequence[Dependency]] | None = None,
) -> Material:
    """`subjects`, best first, may be asked about. `others` changed with them. The model named `needed`."""
    subjects = [change for change in subjects if not is_example(change.path)] or subjects
    material = Material(max_chars, max_paths, subjects)
    wanted = _add_needed(material, needed or {})
    rest = [change for change in subjects if change not in wanted]
    _add_subjects(material, [*wanted, *rest], int(max_chars * _CHANGED_SHARE), len(wanted) or 1)
    end = min(max_chars, material.size + max(_LEAST_SUPPORT, 2 * material.size))
    if len(material.shown) < len(subjects):
        end -= max_chars // 20  # for the rest, which are short
    leading = [change for change in material.shown if change.after][:_FOLLOWED]
    used_end = material.size + int((end - material.size) * _USED_SHARE)
    _add_definitions(material, _used_by(leading, references, changed_lines=True), used_end)
    searched = [Dependency(c.path, c.symbol) for c in leading[:_SEARCHED] if c.symbol.kind != "class"]
    references.expect(searched)
    uses = [references.to(*each, _CALLERS) for each in searched]
    _add_uses(
        material,
        Section.CALLERS,
        _in_turn([r for r in each if not r.is_test] for each in uses),
        _CALLERS,
        end,
    )
    for change in _changed_tests(others, leading, references)[:3]:
        material.add_change(Section.TESTS, change, min(3000, max_chars // 6), end)
    tests = _in_turn([r for r in each if r.is_test] for each in uses)
    _add_uses(material, Section.TESTS, tests, 1 if material.has(Section.TESTS) else 2, end)
    _add_subjects(material, subjects, max_chars, 0)
    _add_definitions(material, _used_by(leading[:_SEARCHED], references, changed_lines=False), end)
    for change in _also_changed(others, leading)[:10]:
        material.add_change(Section.ALSO_CHANGED, change, min(2000, max_chars // 8), end)
    for section, role in ((Section.CALLERS, "code"), (Section.TESTS, "test")):
        if names := [each.symbol.name for each in searched if references.has_unread(each, role)]:
            material.note_unread(section, names)
    return material


def _add_needed(material: Material, needed: Mapping[str, Sequence[Dependency]]) -> list[SymbolChange]:
    """Returns those that changed, which are shown with the others that did."""
    changed = {(change.path, change.name): change for change in material.subjects}
    wanted, end = [], int(material.max_chars * _NEEDED_SHARE)
    # The shortest first, so that one long function does not crowd out several.
    for name in sorted(needed, key=lambda name: sum(len(each.symbol.own_lines) for each in needed[name])):
        if not (found := needed[name]):
            material.refuse(name, "was not found, or is private")
        for each in found:
            if change := changed.get((each.path, each.symbol.name)):
                wanted += [] if change in wanted else [change]
            elif material.add(Section.NEEDED, *each, whole(each.symbol, 2 * material.max_chars), end):
                material.supplied.append(each)
            elif each not in material.supplied:
                material.refuse(name, "is too large to send")
    return wanted


def _add_subjects(material: Material, changes: Sequence[SymbolChange], end: int, foremost: int) -> None:
    """Room goes first to the changed lines of each, and what is spare makes them whole, in order."""
    most = material.max_chars
    changes = [change for change in changes if change not in material.shown][:_TRIED]
    sizes = [len(listing(change, 2 * most)) + _HEADING_CHARS for change in changes]
    limits = [
        max(min(most, _LEAST_CHARS), most // 4 if rank < foremost else min(most // 6, _least_for(change)))
        for rank, change in enumerate(changes)
    ]
    spare = end - material.size - sum(map(min, sizes, limits))
    for change, size, limit in zip(changes, sizes, limits, strict=True):
        if len(changes) == 1:
            # If it must be cut anyway, it leaves room for what it uses.
            limit = size if size <= most else max(limit, most // 2)
        elif 0 < size - limit <= spare:
            limit, spare = size, spare - (size - limit)
        if material.add_change(Section.CHANGED, change, limit, end if material.shown else most):
            material.shown.append(change)


def _least_for(change: SymbolChange) -> int:
    """Enough for its changed lines, and some round them."""
    return _LEAST_CHARS + 2 * sum(len(text) + 8 for _, text in change.added)


def _used_by(
    changes: Sequence[SymbolChange], references: References, changed_lines: bool
) -> Iterator[Dependency]:
    """What each uses, in turn, and then the constants and functions that the first few of those use."""
    resolve = references.dependencies.of
    groups = [
        resolve(c.path, c.symbol, {number for number, _ in c.added} if changed_lines else None)
        for c in changes
    ]
    # A key rests on a constant or a body more often than on a type.
    used = _in_turn(sorted(group, key=lambda each: each.symbol.kind == "class") for group in groups)
    yield from used
    for each in [each for each in used if each.symbol.kind != "class"][:_FOLLOWED]:
        yield from (
            inner for inner in resolve(*each) if inner.path == each.path and inner.symbol.kind == "constant"
        )


def _add_definitions(material: Material, used: Iterable[Dependency], end: int) -> None:
    """Of each dozen, types last and the shortest first, so that one long body cannot crowd out many."""
    changed = {(change.path, change.name): change for change in material.subjects}
    words = {word for c in material.shown[:_FOLLOWED] for _, text in c.added for word in _WORD.findall(text)}
    for batch in batched((each for each in used if not _LOGGER.match(each.symbol.name)), 12):
        if material.size + _HEADING_CHARS > end:
            return
        for path, symbol in sorted(
            batch, key=lambda each: (each.symbol.kind == "class", len(each.symbol.text))
        ):
            if (change := changed.get((path, symbol.name))) is None:
                is_function = symbol.kind in ("function", "method")
                body = whole(symbol, _DEFINITION_CHARS) if is_function else whole(symbol, _TYPE_CHARS, words)
                material.add(Section.USED, path, symbol, body, end)
            elif material.add_change(Section.CHANGED, change, _DEFINITION_CHARS, end):
                material.shown.append(change)


def _changed_tests(
    changes: Sequence[SymbolChange], about: Sequence[SymbolChange], references: References
) -> list[SymbolChange]:
    """Those of this code that gained an assertion, first the ones that use it. The rest is upkeep."""
    names = {(change.path, change.symbol.base_name) for change in about}
    paths = {change.path for change in about}
    users, namesakes = [], []
    tests = (change for change in changes if role_of(change.path) == "test")
    asserting = (t for t in tests if any(map(_ASSERTION.search, _changed_code(t.after, t.added))))
    for test in islice(asserting, 40):
        is_named = any(name.rpartition(".")[2] in test.symbol.text for _, name in names)
        used = references.dependencies.of(test.path, test.symbol) if is_named else []
        if any((path, symbol.base_name) in names for path, symbol in used):
            users.append(test)
        elif any(
            is_named_after(test.path, path) or references.dependencies.imports_from(test.path, path)
            for path in paths
        ):
            namesakes.append(test)
    return users + namesakes


def _also_changed(changes: Sequence[SymbolChange], about: Sequence[SymbolChange]) -> list[SymbolChange]:
    """Settings and the like, and what was deleted from this code or from under it."""
    paths = {change.path for change in about}
    dropped = {word for change in about for _, text in change.removed for word in _WORD.findall(text)}
    return [
        change
        for change in changes
        if role_of(change.path) != "test"
        and not is_example(change.path)
        and (change.after or change.path in paths or change.symbol.short_name in dropped)
    ]


def _in_turn(groups: Iterable[Sequence[T]]) -> list[T]:
    """The first of each group, then the second of each, and so on."""
    return [each for row in zip_longest(*groups) for each in row if each is not None]


def _add_uses(material: Material, section: Section, found: Sequence[Reference], most: int, end: int) -> None:
    # A name in a type's own lines is declared there, and not used.
    for use in [use for use in found if use.symbol.kind != "class"][:40]:
        if most and material.add(section, use.path, use.symbol, excerpt(use.symbol, use.line), end):
            most -= 1
