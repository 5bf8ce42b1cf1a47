"""Questions about errors that a function starts or stops catching."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from uptake.code.syntax import parts
from uptake.questions.builtin.body import contains
from uptake.questions.builtin.dialects import HANDLERS
from uptake.questions.builtin.edits import Edit, QuestionDraft, Surroundings, sole_pairs, unmatched
from uptake.questions.builtin.expressions import bare
from uptake.questions.builtin.flow import Flow, caught, caught_types, handler_body
from uptake.questions.builtin.phrasing import heading, listing, quote, sentence

if TYPE_CHECKING:
    from tree_sitter import Node


def handlers(edit: Edit, around: Surroundings) -> Iterator[QuestionDraft]:
    old, new = edit.old, edit.new
    lost, gained = unmatched(old.handlers, new.handlers, old.key, new.key)
    lost, gained = unmatched(
        lost,
        gained,
        lambda h: (handler_print(h), *(name for _, name in _guarded_calls(old, h))),
        lambda h: (handler_print(h), *(name for _, name in _guarded_calls(new, h))),
    )
    lost, gained = unmatched(lost, gained, handler_print, handler_print)
    for was, now in sole_pairs(
        lost, gained, lambda h: old.key(handler_body(h)), lambda h: new.key(handler_body(h))
    ):
        if _twins(new, now, old) and _is_short(new, now):
            yield edit.draft(
                "handler-changed",
                "debug",
                f"{sentence(edit.name)} changed which errors it catches around {_guarded(new, now)}. "
                "Which errors are treated differently, and what does the handler do with one?",
                f"It was for {_scope(was)} and is now for {_scope(now)}. It will {_response(new, now)}.",
                now,
                0.75,
            )
    for handler in [] if lost else gained:
        if _stands_alone(new, handler, old) and handler_print(handler) not in around.lost:
            yield edit.draft(
                "handler-added",
                "debug",
                f"{sentence(edit.name)} has a new error handler around {_guarded(new, handler)}. "
                "Which failures does it take, and does the caller still get an error?",
                f"It is for {_scope(handler)}, and will {_response(new, handler)}.",
                handler,
                0.8,
            )
    for handler in [] if gained else lost:
        if _stands_alone(old, handler, new) and handler_print(handler) not in around.gained:
            yield edit.draft(
                "handler-removed",
                "debug",
                f"{sentence(edit.name)} lost an error handler around {_guarded(old, handler)}. "
                "What did it do with a failure there, and who has to deal with one now?",
                f"It was for {_scope(handler)}, and would {_response(old, handler)}. "
                "With no handler around the call, such an error is left to the caller.",
                _twins(old, handler, new)[0],
                0.8,
            )


def _stands_alone(flow: Flow, handler: Node, other: Flow) -> bool:
    """Whether the other version makes the very same calls, under no handler at all."""
    twins = _twins(flow, handler, other)
    is_alone = bool(twins) and not any(map(other.is_tried, twins))
    return is_alone and _is_short(flow, handler) and not _passes_on(flow, handler)


def _is_short(flow: Flow, handler: Node) -> bool:
    """Whether a key can say all that it does. The step left out would be the retry or the fallback."""
    steps = flow.statements(handler_body(handler))
    return len([step for step in steps if bare(step).id not in flow.exits]) <= 1


def handler_print(handler: Node) -> tuple[str, ...]:
    return ("catch", *sorted(name.replace("\\", ".").rpartition(".")[2] for name in caught_types(handler)))


def _scope(handler: Node) -> str:
    return caught(handler) if caught_types(handler) else "errors in general"


def _guarded_calls(flow: Flow, handler: Node) -> list[tuple[Node, str]]:
    siblings = parts(flow.parent(handler) or handler)
    tried = [part for part in siblings if part.end_byte <= handler.start_byte and part.type not in HANDLERS]
    return [(node, name) for node, name in flow.calls if any(contains(part, node) for part in tried)]


def _twins(flow: Flow, handler: Node, other: Flow) -> list[Node]:
    """The calls under the handler, as the other version has them. None, unless it has every one."""
    keys = {flow.key(node) for node, _ in _guarded_calls(flow, handler)}
    found = [node for node, _ in other.calls if other.key(node) in keys]
    return found if keys == set(map(other.key, found)) else []


def _guarded(flow: Flow, handler: Node) -> str:
    first, *later = dict.fromkeys(name for _, name in _guarded_calls(flow, handler))
    return quote(first) + (" and the calls after it" if later else "")


def _passes_on(flow: Flow, handler: Node) -> bool:
    """The caller gets the same error with or without it."""
    steps = flow.statements(handler_body(handler))
    way_out = flow.exits.get(bare(steps[-1]).id) if steps else None
    return way_out is not None and way_out.kind == "raise" and "(" not in way_out.value


def _response(flow: Flow, handler: Node) -> str:
    steps = flow.statements(handler_body(handler))
    exits = [way_out for way_out in flow.exits.values() if contains(handler, way_out.node)]
    if len(exits) == 1 and bare(steps[-1]) == exits[0].node:
        lead = f"run {heading(steps[0])}, then " if steps[1:] else ""
        return (
            lead
            + flow.action(exits[0])
            + ("" if exits[0].fails else f", and not {_verb(flow)} the error again itself")
        )
    if exits:
        return listing((f"{flow.action(e, 60)} {_inner_case(flow, e.node)}".strip() for e in exits), 2)
    if not steps or steps[0].type == "pass_statement":
        return "ignore the error, so the caller never hears of it"
    return f"run {heading(steps[0])}, and not {_verb(flow)} the error again itself"


def _verb(flow: Flow) -> str:
    return flow.dialect.raise_verb


def _inner_case(flow: Flow, node: Node) -> str:
    clause = flow.situation(node)[-1]
    return "otherwise" if clause.startswith("it has caught") else f"when {clause}"
