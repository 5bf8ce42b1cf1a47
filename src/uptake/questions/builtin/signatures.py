"""Questions about a function's parameters and their defaults."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from uptake.code.languages import types
from uptake.code.syntax import parts, text_of
from uptake.questions.builtin.body import Key, contains
from uptake.questions.builtin.dialects import STRINGS
from uptake.questions.builtin.edits import Edit, QuestionDraft, Surroundings, nested_flows
from uptake.questions.builtin.expressions import NULLS, descendants, is_literal, number, words
from uptake.questions.builtin.flow import Flow
from uptake.questions.builtin.parameters import VARIABLES, Parameter, parameters_of
from uptake.questions.builtin.phrasing import heading, listing, one_line, quote, sentence, sightings

if TYPE_CHECKING:
    from tree_sitter import Node

    from uptake.code.references import Reference

_COMMENT = re.compile(r"\s*(//|/?\*+ |#)")
_SECRET = re.compile(r"key|secret|token|passw|pwd|credential|salt|auth|dsn", re.IGNORECASE)
_BY_POSITION = 3  # the last place at which callers are likely to pass a value without its name
_CALL_LINES = 12  # over which one call may be spread
_CONSTRUCTORS = types("__init__ constructor initialize __construct")


def signatures(edit: Edit, around: Surroundings) -> Iterator[QuestionDraft]:
    if edit.is_nested or edit.change.symbol.kind not in ("function", "method"):
        return
    old, new = parameters_of(edit.old), parameters_of(edit.new)
    for name, now in new.items():
        if name in old:
            yield from _default_changed(edit, around, old[name], now)
    gained = [parameter for name, parameter in new.items() if name not in old]
    if old.keys() - new.keys():
        return  # what seems new may be that one, under another name
    if len(gained) == 1:
        yield from _takes_a_place(edit, around, gained[0], list(new.values()))
        yield from _decides(edit, gained[0])
    elif not gained and _body(edit.old) == _body(edit.new):  # or else two names may have been swapped
        before, after = ([p.name for p in side.values() if p.is_positional] for side in (old, new))
        if before != after and sorted(before) == sorted(after):
            yield _reordered(edit, around, before, after)


def _body(flow: Flow) -> Key:
    return flow.key(flow.root.child_by_field_name("body"))


def _callers(edit: Edit, around: Surroundings) -> list[Reference]:
    name = edit.change.symbol.short_name
    if name in _CONSTRUCTORS:  # calls name the class, and every class has one of these
        return []
    call = re.compile(re.escape(name) + (r" ?\(" if edit.new.language.calls_need_brackets else r"\b"))
    references = around.callers(edit.change)
    return [found for found in references if call.search(found.text) and not _COMMENT.match(found.text)]


def _all_name(callers: list[Reference], *parameters: Parameter) -> bool:
    """Whether every known call names one of these, so that no default or order takes one by surprise."""
    by_name = re.compile("|".join(rf"\b{re.escape(each.name.lstrip('$'))}\b" for each in parameters))

    def names_it(caller: Reference) -> bool:
        lines = caller.symbol.own_lines
        return any(by_name.search(text) for number, text in lines if 0 <= number - caller.line < _CALL_LINES)

    return bool(callers) and all(map(names_it, callers))


def _default_changed(
    edit: Edit, around: Surroundings, was: Parameter, now: Parameter
) -> Iterator[QuestionDraft]:
    before, after = was.default, now.default
    if before is None or edit.old.key(before) == edit.new.key(after):
        return
    if not _is_quotable(now.name, before, after or before) or _all_name(_callers(edit, around), now):
        return
    if after is None:
        if now.is_optional or not edit.new.dialect.missing_argument:
            return
        key = f"The default {quote(before)} is gone, so the call now {edit.new.dialect.missing_argument}."
    else:
        amounts = number(one_line(before)), number(one_line(after))
        is_same_amount = amounts[0] is not None and amounts[0] == amounts[1]
        if is_same_amount or not (is_literal(before) and is_literal(after)):
            return  # it may be the same value under a name
        if {one_line(before), one_line(after)} & NULLS:
            return  # the body may fill in the same value
        key = f"The default {_movement(before, after)}.{_role(edit.new, now.name)}"
        key += " Calls that pass their own value do not get the new default."
    yield edit.draft(
        "default-changed",
        "predict",
        f"A call to {edit.name} leaves out {quote(now.name)}. "
        "What happens differently for it after this change?",
        key + sightings(_callers(edit, around)),
        now.node,
        0.9,
    )


def _role(flow: Flow, name: str) -> str:
    """A sentence on where the body uses a parameter; nothing if it does not."""
    start = flow.root.child_by_field_name("body")
    tests, uses = [], []
    for body in nested_flows(flow):
        if body is not flow and name in parameters_of(body):
            continue
        for node in body.nodes:
            if node.type not in VARIABLES or text_of(node) != name or not _is_read(body, node, start):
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
    return f" {quote(name)} is used in {listing(places[:2])}{more}."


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


def _takes_a_place(
    edit: Edit, around: Surroundings, parameter: Parameter, every: list[Parameter]
) -> Iterator[QuestionDraft]:
    """Among the first few, and with a default, so that old calls still run and mean something else."""
    place = every.index(parameter)
    pushed = every[place + 1] if place + 1 < len(every) else None
    if not pushed or not pushed.is_positional or not parameter.default or place > _BY_POSITION:
        return
    if _all_name(_callers(edit, around), pushed, parameter):
        return
    if not edit.change.symbol.text.lstrip().startswith("@"):  # a decorator may be the only caller
        yield edit.draft(
            "parameter-inserted",
            "debug",
            f"{sentence(edit.name)} takes a new parameter, {quote(parameter.name)}, which has a default. "
            "Which of the calls that already exist would go wrong, and how?",
            f"Any that passes {quote(pushed.name)} by position. {quote(parameter.name)} comes before it now, "
            f"and gets that value, unless a type check stops it.{sightings(_callers(edit, around))}",
            parameter.node,
            0.8,
        )


def _decides(edit: Edit, parameter: Parameter) -> Iterator[QuestionDraft]:
    """One that is only passed on, or that turns on new code, does what its name says."""
    old, new = edit.old, edit.new
    known = {old.key(branch.then) for branch in old.branches.values()} | set(map(old.key, old.all_statements))
    for branch in new.branches.values():
        steps = new.statements(branch.then)
        if branch.is_loop or parameter.name.lstrip("$") not in words(branch.condition):
            continue
        # A lone `return` is like any other, so it does not show that this code was there before.
        does_work = any(new.calls_in(step) for step in steps)
        if does_work and (new.key(branch.then) in known or all(new.key(step) in known for step in steps)):
            runs = branch.runs_when
            key = f"When {new.holds(branch, runs)}, it will {new.outcome(branch, runs)}. "
            key += f"Otherwise it will {new.outcome(branch, not runs)}."
            if parameter.default and _is_quotable(parameter.name, parameter.default):
                key += f" Calls that leave it out get {quote(parameter.default)}."
            question = f"{sentence(edit.name)} takes a new parameter, {quote(parameter.name)}. "
            question += "Which of its earlier work now depends on that, and when is it left out?"
            yield edit.draft("parameter-added", "predict", question, key, branch.node, 0.72)
            return


def _is_quotable(name: str, *values: Node) -> bool:
    """A secret quoted away from its name might not be recognised as one."""
    has_text = any(node.type in STRINGS or '"' in text_of(node) for v in values for node in descendants(v))
    return not (has_text and _SECRET.search(name))


def _movement(before: Node, after: Node) -> str:
    old, new = number(one_line(before)), number(one_line(after))
    direction = "" if old is None or new is None or old == new else " up" if new > old else " down"
    return f"went{direction} from {quote(before, 90)} to {quote(after, 90)}"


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
