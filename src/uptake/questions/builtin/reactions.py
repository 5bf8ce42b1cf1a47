"""Questions about a check that still leaves a function early, but with another result."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING

from uptake.questions.builtin.edits import Edit, QuestionDraft, Surroundings, sole_pairs, unmatched
from uptake.questions.builtin.expressions import BOOLEANS, NULLS, number, subject, words
from uptake.questions.builtin.flow import Branch, Exit, Flow
from uptake.questions.builtin.phrasing import quote, sentence

if TYPE_CHECKING:
    from tree_sitter import Node

_Guard = tuple[Branch, Exit]


def reactions(edit: Edit, _: Surroundings) -> Iterator[QuestionDraft]:
    old, new = edit.old, edit.new
    lost, gained = unmatched(
        _guards(old),
        _guards(new),
        lambda g: (_test(old, g), old.key(g[1].node)),
        lambda g: (_test(new, g), new.key(g[1].node)),
    )
    for was, now in sole_pairs(lost, gained, lambda g: _test(old, g), lambda g: _test(new, g)):
        # Steps that came or went beside the exit may be doing its old job, as a fallback does.
        is_alone = _steps_before(old, was) == _steps_before(new, now) or was[1].kind == "raise"
        is_same_test = not words(now[0].condition) & edit.redefined(was[0].condition, now[0].condition)
        if is_alone and is_same_test:
            yield from _reaction_changed(edit, was[1], now[1])


def _steps_before(flow: Flow, guard: _Guard) -> list[Hashable]:
    return list(map(flow.key, flow.statements(_block(*guard))[:-1]))


def _block(branch: Branch, way_out: Exit) -> Node | None:
    return branch.then if way_out.when == branch.runs_when else branch.otherwise


def _guards(flow: Flow) -> list[_Guard]:
    found = []
    for way_out in flow.exits.values():
        branch = way_out.branch
        block = branch and _block(branch, way_out)
        if branch and block and flow.is_only_exit(way_out, block):
            found.append((branch, way_out))
    return found


def _test(flow: Flow, guard: _Guard) -> Hashable:
    branch, way_out = guard
    return flow.key(branch.condition), way_out.when, tuple(flow.situation(way_out.node))


def _gist(way_out: Exit) -> tuple[str, str]:
    """What a caller could act on: the kind of exit, and the error's type or the value."""
    if way_out.fails and number(way_out.value) is None:
        named = re.match(r"(new |Err\(|\(|.*?, (?=[\w.&]+[({]|\w+$))?([\w.:\\]*)", way_out.value)
        if way_out.kind == "raise":
            named = re.match(r"(new |\()?([\w.:\\]*)", way_out.value)
        return way_out.kind, re.split(r"[.:\\]", named[2].removesuffix(".new"))[-1] if named else ""
    return way_out.kind, "" if way_out.value in NULLS else way_out.value


def _reaction_changed(edit: Edit, was: Exit, now: Exit) -> Iterator[QuestionDraft]:
    if _gist(was) == _gist(now) or now.branch is None:
        return
    if _result_type(edit.old) != _result_type(edit.new):
        return  # every exit follows the new signature
    if not (was.fails or now.fails) and not was.kind == now.kind == "return":
        return  # one jump for another is usually a restructured loop
    if was.kind == now.kind == "raise":
        if not all(re.match(r"[A-Z]", _gist(way_out)[1]) for way_out in (was, now)):
            return  # a factory or a variable hides the type
        effect = "Code that catches only the old type will miss it, unless the new type derives from it."
    elif was.kind == now.kind or {was.kind, now.kind} == {"return", "error"}:
        if number(was.value) is not None and number(now.value) is not None:
            return  # an amount was tuned, or a code renumbered
        plain = all(e.value in BOOLEANS | NULLS or number(e.value) is not None for e in (was, now))
        # Beside an error, any value but a literal or `Ok` may be an error too.
        other = (now if was.fails else was).value.rpartition(", ")[2]
        is_success = was.kind != now.kind and (
            other in BOOLEANS | NULLS or other.startswith("Ok(") or not other
        )
        if not plain and not is_success:
            return
        effect = "Code that tests for the old result will no longer see it."
    elif was.fails != now.fails:
        effect = "That case used to pass quietly." if now.fails else "That case now passes quietly."
        if "return" in (was.kind, now.kind) and "(" in (now if was.fails else was).value:
            return  # the call that is returned may do the failing
    else:
        effect = ""
    outcome = edit.new.outcome(now.branch, now.when)
    yield edit.draft(
        "reaction-changed",
        "debug",
        f"{sentence(edit.name)} now reacts differently when {_short_case(edit.new, now.branch, now.when)}. "
        "What would a caller written for the old behaviour get wrong?",
        f"It will now {outcome}; before, it would {edit.old.action(was)}. {effect}".strip(),
        now.node,
        0.85,
    )


def _result_type(flow: Flow) -> list[Hashable]:
    return [flow.key(flow.root.child_by_field_name(name)) for name in ("result", "return_type", "type")]


def _short_case(flow: Flow, branch: Branch, truth: bool) -> str:
    case = flow.holds(branch, truth)
    # The `else` of a chain depends on more than its last condition.
    if len(case) <= 75 and truth == branch.runs_when:
        return case
    about = subject(branch.condition)
    return f"its check on {quote(about)} trips" if about else "a check trips"
