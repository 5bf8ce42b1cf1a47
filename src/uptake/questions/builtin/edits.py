"""Pair each body in a changed symbol with its earlier self, and shape what the rules find."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from uptake.code.symbol_diff import SymbolChange
from uptake.code.symbols import Symbol
from uptake.code.syntax import first_line, parts, text_of
from uptake.questions.builtin.dialects import CALLS, STRINGS
from uptake.questions.builtin.expressions import arguments_of, callee, words
from uptake.questions.builtin.flow import Flow
from uptake.questions.builtin.phrasing import one_line, quote

if TYPE_CHECKING:
    from tree_sitter import Node

    from uptake.code.references import Reference

T = TypeVar("T")

# Code beyond either limit is data or generated, and comparing it takes quadratic time.
_MAX_NODES = 20_000
_MAX_DEPTH = 120
_MOST_STATEMENTS = 12  # that an edit may add and remove


@dataclass(frozen=True)
class QuestionDraft:
    change: SymbolChange
    rule: str
    kind: str  # predict | test | debug | explain
    question: str
    key: str
    line: int
    value: float  # 0 to 1, for ranking


@dataclass(frozen=True)
class Surroundings:
    """What the whole set of changes says about any one of them."""

    callers: Callable[[SymbolChange], Sequence[Reference]]
    # Handlers that some body lost or gained. One that is in both has only moved.
    lost: set[Hashable]
    gained: set[Hashable]


@dataclass(frozen=True)
class Edit:
    change: SymbolChange
    name: str  # as a question says it: "`parse`", "the `sort` callback in `parse`"
    old: Flow
    new: Flow
    is_nested: bool

    @property
    def is_rewrite(self) -> bool:
        """Then what looks like one changed detail is often other code in the same shape."""
        gained, lost = self.new.statements_not_in(self.old), self.old.statements_not_in(self.new)
        return len(gained) + len(lost) > _MOST_STATEMENTS

    def redefined(self, was: Node, now: Node) -> set[str]:
        """The names that may stand for other values at `now` than they did at `was`."""
        old, new = self.old, self.new
        lost, gained = unmatched(old.setters_before(was), new.setters_before(now), old.key, new.key)
        return {name for setter in (*lost, *gained) for name in words(parts(setter)[0])}

    def draft(self, rule: str, kind: str, question: str, key: str, at: Node, value: float) -> QuestionDraft:
        return QuestionDraft(self.change, rule, kind, question, key, first_line(at), value)


def flow_of(symbol: Symbol | None) -> Flow | None:
    """None for code that cannot be read with certainty."""
    if symbol is None or symbol.source is None or symbol.node is None or not symbol.source.language.dialect:
        return None
    holes = symbol.source.holes
    stack, count = [(symbol.node, 0)], 0
    while stack:
        node, depth = stack.pop()
        count += 1
        if node.is_error or node.is_missing or depth > _MAX_DEPTH or count > _MAX_NODES:
            return None
        stack += [(child, depth + 1) for child in node.children if child.id not in holes]
    return Flow(symbol.node, symbol.source.language, holes, symbol.lines_above)


def display_name(change: SymbolChange) -> str:
    symbol = change.symbol
    if symbol.kind == "module" and symbol.cell:
        return "this cell"
    if symbol.kind == "module" or symbol.name == "default":
        return quote(change.path.rpartition("/")[2])
    name = ".".join(symbol.base_name.split(".")[-2:])
    return quote(name if len(name) <= 45 else symbol.short_name)


def edits(change: SymbolChange, old: Flow, new: Flow) -> Iterator[Edit]:
    name = display_name(change)
    pending = [Edit(change, name, old, new, is_nested=False)]
    while pending:
        edit = pending.pop()
        yield edit
        before, after = _closures(edit.old), _closures(edit.new)
        for label, bodies in after.items():
            was = [flow for flow in before[label] if all(_differ(flow, other) for other in bodies)]
            now = [flow for flow in bodies if all(_differ(flow, other) for other in before[label])]
            if len(was) == len(now) == 1:
                pending.append(Edit(change, f"{label} in {name}", was[0], now[0], is_nested=True))


def _differ(one: Flow, other: Flow) -> bool:
    return one.key(one.root) != other.key(other.root)


def nested_flows(flow: Flow) -> Iterator[Flow]:
    """A body and every closure under it."""
    stack = [flow]
    while stack:
        current = stack.pop()
        yield current
        stack += [current.inner(node) for node in current.closures]


def _closures(flow: Flow) -> defaultdict[str, list[Flow]]:
    found = defaultdict(list)
    for node in flow.closures:
        found[_closure_label(flow, node)].append(flow.inner(node))
    return found


def _closure_label(flow: Flow, closure: Node) -> str:
    if name := closure.child_by_field_name("name"):
        return quote(name, 30)
    for _, parent in list(flow.ancestry(closure))[:3]:
        if parent.type in flow.dialect.settings and re.fullmatch(r"[\w$.]{1,30}", text_of(parts(parent)[0])):
            return quote(parts(parent)[0])
        if parent.type in CALLS and (called := re.search(r"\w{1,30}$", callee(parent))):
            topic = [one_line(first) for first in arguments_of(parent)[:1] if first.type in STRINGS]
            suffix = f"({topic[0]})" if topic and len(topic[0]) <= 25 else ""
            return f"the {quote(called[0] + suffix)} callback"
    return "a closure"


def unmatched(
    old: Iterable[T], new: Iterable[T], old_key: Callable[[T], Hashable], new_key: Callable[[T], Hashable]
) -> tuple[list[T], list[T]]:
    """What is left of both once items with equal keys cancel out, one for one."""
    waiting: defaultdict[Hashable, list[T]] = defaultdict(list)
    for item in old:
        waiting[old_key(item)].append(item)
    fresh = []
    for item in new:
        if twins := waiting.get(new_key(item)):
            twins.pop(0)
        else:
            fresh.append(item)
    return [item for items in waiting.values() for item in items], fresh


def sole_pairs(
    old: Iterable[T], new: Iterable[T], old_key: Callable[[T], Hashable], new_key: Callable[[T], Hashable]
) -> list[tuple[T, T]]:
    """The pairs whose key occurs exactly once on each side."""
    sides: defaultdict[Hashable, tuple[list[T], list[T]]] = defaultdict(lambda: ([], []))
    for item in new:
        sides[new_key(item)][1].append(item)
    for item in old:
        sides[old_key(item)][0].append(item)
    return [(was[0], now[0]) for was, now in sides.values() if len(was) == len(now) == 1]
