"""Questions about a function's parameters and their defaults."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from uptake.code.languages import types
from uptake.code.outline import declared_name
from uptake.code.syntax import parts, text_of
from uptake.questions.builtin.body import contains
from uptake.questions.builtin.edits import Edit, QuestionDraft, Surroundings, nested_flows
from uptake.questions.builtin.expressions import descendants, is_literal, number
from uptake.questions.builtin.flow import Flow
from uptake.questions.builtin.phrasing import heading, listing, one_line, quote, sentence, sightings
from uptake.questions.builtin.values import is_quotable, movement

if TYPE_CHECKING:
    from tree_sitter import Node

    from uptake.code.references import Reference

_NAMES = types("identifier variable_name shorthand_property_identifier_pattern shorthand_property_identifier")
_NO_PARAMETER = types("self_parameter positional_separator attribute_item receiver_parameter")
_VARIADIC = re.compile(r"splat|rest_pattern|variadic|spread|block_parameter|forward")
_COMMENT = re.compile(r"\s*(//|/?\*+ |#)")
_CONSTRUCTORS = types("__init__ constructor initialize __construct")


@dataclass(frozen=True)
class _Parameter:
    name: str
    node: Node
    default: Node | None
    is_optional: bool
    is_positional: bool


def signatures(edit: Edit, around: Surroundings) -> Iterator[QuestionDraft]:
    if edit.is_nested or edit.change.symbol.kind not in ("function", "method"):
        return
    old, new = _parameters(edit.old), _parameters(edit.new)
    for name, now in new.items():
        if name in old:
            yield from _default_changed(edit, around, old[name], now)
    gained = [parameter for name, parameter in new.items() if name not in old]
    lost = [parameter for name, parameter in old.items() if name not in new]
    # With both, one may be the other under a new name.
    if gained and not lost:
        yield from _added(edit, around, gained, list(new.values()))
    elif lost and not gained and not _forwards(edit.new):
        yield from _removed(edit, around, lost, list(old.values()))
    elif not gained:
        before, after = ([p.name for p in side.values() if p.is_positional] for side in (old, new))
        if before != after and sorted(before) == sorted(after):
            yield _reordered(edit, around, before, after)


def _parameters(flow: Flow) -> dict[str, _Parameter]:
    holder: Node | None = flow.root
    while holder and not (
        holder.child_by_field_name("parameters") or holder.child_by_field_name("parameter")
    ):
        inner = parts(holder)[-1:] if holder.type == "reference_declarator" else []
        holder = holder.child_by_field_name("declarator") or next(iter(inner), None)
    if holder is None:
        return {}
    listed = holder.child_by_field_name("parameters")
    pending = [
        (node, True) for node in (parts(listed) if listed else holder.children_by_field_name("parameter"))
    ]
    found: dict[str, _Parameter] = {}
    by_position = True
    while pending:
        node, is_outer = pending.pop(0)
        field = node.child_by_field_name
        target = (
            field("name") or field("pattern") or field("left") or declared_name(field("declarator")) or node
        )
        if target.type == "object_pattern":  # an options object: its keys act as named parameters
            pending[:0] = [(part, False) for part in parts(target)]
            continue
        is_variadic = bool(_VARIADIC.search(node.type + target.type)) or text_of(node).startswith("*")
        default = (
            field("default_value")
            or field("right")
            or (None if node.type == "pair_pattern" else field("value"))
        )
        # Go declares `a, b int` as one.
        for each in node.children_by_field_name("name") or [target]:
            name = next((text_of(part) for part in descendants(each) if part.type in _NAMES), "")
            if name and name not in ("self", "cls") and node.type not in _NO_PARAMETER:
                is_optional = (
                    bool(default) or is_variadic or node.type == "optional_parameter" or not is_outer
                )
                is_positional = (
                    by_position and is_outer and not is_variadic and node.type != "keyword_parameter"
                )
                found[name] = _Parameter(name, node, default, is_optional, is_positional)
        by_position = by_position and not (is_variadic and is_outer)
    return found


def _forwards(flow: Flow) -> bool:
    """Whether a parameter may still arrive, unnamed, through `...` or `**options`."""
    listed = flow.root.child_by_field_name("parameters")
    return listed is not None and any(_VARIADIC.search(part.type) for part in parts(listed))


def _callers(edit: Edit, around: Surroundings) -> list[Reference]:
    name = edit.change.symbol.short_name
    if name in _CONSTRUCTORS:  # calls name the class, and every class has one of these
        return []
    call = re.compile(re.escape(name) + (r" ?\(" if edit.new.language.calls_need_brackets else r"\b"))
    references = around.callers(edit.change)
    return [found for found in references if call.search(found.text) and not _COMMENT.match(found.text)]


def _default_changed(
    edit: Edit, around: Surroundings, was: _Parameter, now: _Parameter
) -> Iterator[QuestionDraft]:
    before, after = was.default, now.default
    if before is None or edit.old.key(before) == edit.new.key(after):
        return
    if not is_quotable(now.name, before, after or before):
        return
    if after is None:
        if now.is_optional or not edit.new.dialect.missing_argument:
            return
        key = f"The default {quote(before)} is gone, so the call now {edit.new.dialect.missing_argument}."
    else:
        amounts = number(one_line(before)), number(one_line(after))
        is_same_amount = amounts[0] is not None and amounts[0] == amounts[1]
        if is_same_amount or (is_literal(before) and after.type in _NAMES | {"constant", "name"}):
            return  # it may be the same value under a name
        key = f"The default {movement(before, after)}.{_role(edit.new, now.name)}"
        key += " Calls that pass their own value do not get the new default."
    yield edit.draft(
        "default-changed",
        "predict",
        f"A call to {edit.name} leaves out {quote(now.name)}. "
        "What happens differently for it after this change?",
        key + sightings(_callers(edit, around)),
        now.node,
        0.9 if after is None or (is_literal(before) and is_literal(after)) else 0.7,
    )


def _role(flow: Flow, name: str, past: bool = False) -> str:
    """A sentence on where the body uses a parameter; nothing if it does not."""
    start = flow.root.child_by_field_name("body")
    tests, uses = [], []
    for body in nested_flows(flow):
        if body is not flow and name in _parameters(body):
            continue
        for node in body.nodes:
            if node.type not in _NAMES or text_of(node) != name or not _is_read(body, node, start):
                continue
            if branch := next((b for b in body.branches.values() if contains(b.condition, node)), None):
                action = body.outcome(branch, branch.runs_when, 70)
                tests.append(
                    f"the condition {quote(branch.condition, 90)} (which decides whether to {action})"
                )
            elif not any(p.type == "anonymous_function_use_clause" for _, p in body.ancestry(node)):
                uses.append(_use(body, node))
    places = list(dict.fromkeys(tests + uses))
    if not places:
        return ""
    more = ", among other places" if len(places) > 2 else ""
    return f" {quote(name)} {'was' if past else 'is'} used in {listing(places[:2])}{more}."


def _is_read(body: Flow, node: Node, start: Node | None) -> bool:
    parent = body.parent(node)
    is_label = parent is not None and node in map(
        parent.child_by_field_name, ("attribute", "field", "method")
    )
    is_label = is_label or (
        parent is not None and parent.type == "keyword_argument" and parts(parent)[0] == node
    )
    is_initialiser = any(p.type == "field_initializer_list" for _, p in body.ancestry(node))
    return not is_label and (contains(start, node) or is_initialiser)


def _use(body: Flow, node: Node) -> str:
    """The statement that holds `node`, or as much of it as fits."""
    statement = body.statement_of(node)
    best = node
    for child, _ in body.ancestry(node):
        if len(one_line(child)) > 90:
            is_readable = best != node and best.type not in ("arguments", "argument_list")
            return quote(best) if is_readable else heading(statement)
        best = child
        if child == statement:
            break
    return quote(best)


def _added(
    edit: Edit, around: Surroundings, gained: list[_Parameter], every: list[_Parameter]
) -> Iterator[QuestionDraft]:
    used = [(parameter, role) for parameter in gained if (role := _role(edit.new, parameter.name))]
    parameter, role = next(iter(used), (gained[0], ""))
    if parameter.name.startswith("_"):
        return
    later = [p for p in every[every.index(parameter) + 1 :] if p.is_positional and p not in gained]
    if later and parameter.is_positional:
        effect = (
            f"It comes before {quote(later[0].name)}, so calls that pass that by position have to change."
        )
    elif parameter.default is not None and is_quotable(parameter.name, parameter.default):
        effect = f"Calls that leave it out get {quote(parameter.default)}."
    elif parameter.is_optional:
        effect = "Calls may leave it out."
    elif edit.new.dialect.missing_argument:
        effect = f"It has no default: a call that leaves it out {edit.new.dialect.missing_argument}."
    else:
        effect = "It has no default, so every call has to supply it."
    ask = "What does it influence" if role else "Does the body do anything with it"
    yield edit.draft(
        "parameter-added",
        "explain",
        f"{sentence(edit.name)} takes a new parameter, {quote(parameter.name)}. "
        f"{ask}, and what does that mean for the calls that already exist?",
        f"{role.strip() or 'The body never names it.'} {effect}{sightings(_callers(edit, around))}",
        parameter.node,
        0.35 if not role else 0.72 if "which decides" in role or later else 0.58,
    )


def _removed(
    edit: Edit, around: Surroundings, lost: list[_Parameter], every: list[_Parameter]
) -> Iterator[QuestionDraft]:
    for parameter in lost:
        role = _role(edit.old, parameter.name, past=True)
        if not role or parameter.name.lstrip("$") in edit.new.words:
            continue
        later = [p for p in every[every.index(parameter) + 1 :] if p.is_positional and p not in lost]
        effect = "Callers can no longer choose it through this parameter."
        if later and parameter.is_positional:
            effect = f"{quote(later[0].name)} moved up, so calls that pass it by position have to change."
        yield edit.draft(
            "parameter-removed",
            "explain",
            f"{sentence(edit.name)} no longer takes {quote(parameter.name)}. "
            "What did it influence, and what does that mean for the calls that already exist?",
            f"{role.strip()} {effect}{sightings(_callers(edit, around))}",
            edit.new.root,
            0.55 if "which decides" in role else 0.45,
        )
        return


def _reordered(edit: Edit, around: Surroundings, before: list[str], after: list[str]) -> QuestionDraft:
    was, now = next(pair for pair in zip(before, after, strict=True) if pair[0] != pair[1])
    return edit.draft(
        "parameters-reordered",
        "debug",
        f"The signature of {edit.name} changed, though it takes the same things. "
        "What goes wrong for a call that nobody updated?",
        f"The order went from {quote(', '.join(before))} to {quote(', '.join(after))}. A call that passes "
        f"by position now hands {quote(now)} the value meant for {quote(was)}, unless a type check stops it."
        + sightings(_callers(edit, around)),
        edit.new.root,
        0.8,
    )
