"""Questions about a comparison whose edge moved."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from uptake.code.syntax import text_of
from uptake.questions.builtin.body import Key, contains
from uptake.questions.builtin.edits import Edit, QuestionDraft, Surroundings, sole_pairs, unmatched
from uptake.questions.builtin.expressions import bare, binary, number, without_not
from uptake.questions.builtin.flow import Branch, Flow
from uptake.questions.builtin.phrasing import contrast, one_line, quote

if TYPE_CHECKING:
    from tree_sitter import Node

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


@dataclass(frozen=True)
class _Comparison:
    node: Node
    left: Node
    operator: str
    right: Node
    sides: tuple[Key, Key]


def boundaries(edit: Edit, _: Surroundings) -> Iterator[QuestionDraft]:
    def whole(found: _Comparison) -> object:
        return found.sides, found.operator

    def direction(found: _Comparison) -> object:
        return found.sides, found.operator[0]

    def variable(found: _Comparison) -> object:
        return found.sides[0], found.operator

    old, new = _comparisons(edit.old), _comparisons(edit.new)
    old, new = unmatched(old, new, lambda c: _placed(edit.old, c), lambda c: _placed(edit.new, c))
    old, new = unmatched(old, new, whole, whole)
    for was, now in sole_pairs(old, new, direction, direction):
        if not _is_safe_to_compare(edit, was, now):
            continue
        holds_now = now.operator.endswith("=")
        left, right = quote(now.left, 45), quote(now.right, 45)
        yield edit.draft(
            "boundary",
            "predict",
            f"In {edit.name}, the comparison of {left} with {right} changed. "
            "What happens now when the two are exactly equal, and what happened before?",
            f"{quote(was.node)} became {quote(now.node)}, so equal values now make it "
            f"{str(holds_now).lower()}.{_effect(edit, was, now, holds_now)}",
            now.node,
            0.95,
        )
    for was, now in sole_pairs(old, new, variable, variable):
        before, after = number(text_of(was.right)), number(text_of(now.right))
        if before is None or after is None or before == after or not _is_safe_to_compare(edit, was, now):
            continue
        low, high = (text_of(c.right) for c in ((was, now) if before < after else (now, was)))
        span = f"above {low}, up to and including {high}"
        if now.operator in ("<", ">="):
            span = f"from {low} up to, but not including, {high}"
        holds_now = (after > before) == (now.operator[0] == "<")
        yield edit.draft(
            "threshold",
            "test",
            f"In {edit.name}, the limit on {quote(now.left, 45)} moved. "
            "Which value would you put in a test to tell the new code from the old, and what should happen?",
            f"Any value {span}: {quote(was.node)} became {quote(now.node)}, which is now "
            f"{str(holds_now).lower()} there.{_effect(edit, was, now, holds_now)}",
            now.node,
            0.9,
        )


def _comparisons(flow: Flow) -> list[_Comparison]:
    found = []
    for node in flow.nodes:
        if (split := binary(node)) and split[1] in _MIRRORED:
            left, operator, right = split
            if number(text_of(left)) is not None:
                left, operator, right = right, _MIRRORED[operator], left
            found.append(_Comparison(node, left, operator, right, (flow.key(left), flow.key(right))))
    return found


def _placed(flow: Flow, found: _Comparison) -> object:
    """Tells equal comparisons apart by the code that they guard."""
    branch = _branch_of(flow, found.node)
    return found.sides, found.operator, flow.key(branch.then if branch else flow.statement_of(found.node))


def _branch_of(flow: Flow, node: Node) -> Branch | None:
    return next((branch for branch in flow.branches.values() if contains(branch.condition, node)), None)


def _is_safe_to_compare(edit: Edit, was: _Comparison, now: _Comparison) -> bool:
    """Whether both are the same test in the same place, and not two that happen to look alike."""
    before, after = _branch_of(edit.old, was.node), _branch_of(edit.new, now.node)
    if before and after:
        if after.is_loop and _start(edit.old, before) != _start(edit.new, after):
            return False  # counting from one may only have replaced counting from zero
        same_body = edit.old.key(before.then) == edit.new.key(after.then)
        return same_body or (before.node.type == after.node.type and _rest(before, was) == _rest(after, now))
    return before is after


def _start(flow: Flow, loop: Branch) -> Key:
    header = flow.parent(loop.condition) or loop.node
    return flow.key(
        header.child_by_field_name("initializer")
        or header.child_by_field_name("init")
        or header.child_by_field_name("initialize")
    )


def _rest(branch: Branch, found: _Comparison) -> str:
    return one_line(branch.condition).replace(one_line(found.node), "")


def _effect(edit: Edit, was: _Comparison, now: _Comparison, holds_now: bool) -> str:
    before, after = _result(edit.old, was.node, not holds_now), _result(edit.new, now.node, holds_now)
    if before and after and before != after:
        return f" At that point the code {contrast(after, before)}."
    if branch := _branch_of(edit.new, now.node):
        action = edit.new.outcome(branch, branch.runs_when)
        return f" It is part of {quote(branch.condition)}, which decides whether to {action}."
    statement = edit.new.statement_of(now.node)
    return "" if bare(statement) == now.node else f" The result is used in {quote(statement)}."


def _result(flow: Flow, comparison: Node, truth: bool) -> str:
    """What the comparison's value leads to, if it alone decides."""
    if branch := _branch_of(flow, comparison):
        inner, same = without_not(branch.condition)
        return flow.outcome(branch, truth == same) if inner == comparison else ""
    way_out = flow.exits.get(bare(flow.statement_of(comparison)).id)
    if way_out and way_out.kind == "return" and way_out.value == one_line(comparison):
        return f"return {str(truth).lower()}"
    return ""
