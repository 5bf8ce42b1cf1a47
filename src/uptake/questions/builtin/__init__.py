"""Questions with no model: compare syntax trees, and ask only about what they make certain."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from uptake.code.symbol_diff import SymbolChange
from uptake.code.symbols import is_inline_test
from uptake.questions.builtin.boundaries import boundaries
from uptake.questions.builtin.conditions import conditions
from uptake.questions.builtin.edits import QuestionDraft, Surroundings, edits, flow_of
from uptake.questions.builtin.flow import Flow
from uptake.questions.builtin.handlers import handler_print, handlers
from uptake.questions.builtin.reactions import reactions
from uptake.questions.builtin.signatures import signatures

if TYPE_CHECKING:
    from uptake.code.references import Reference

MAX_QUESTION_LENGTH = 240

_RULES = (boundaries, conditions, handlers, reactions, signatures)


def draft_questions(
    changes: Sequence[SymbolChange], callers: Callable[[SymbolChange], Sequence[Reference]]
) -> list[QuestionDraft]:
    """The questions worth asking about these edits, best first. New code gets none."""
    flows = [(change, flow_of(change.before), flow_of(change.after)) for change in changes]
    around = Surroundings(callers, set(), set())
    for _, old, new in flows:
        before, after = _prints(old), _prints(new)
        around.lost.update(before - after)
        around.gained.update(after - before)
    drafts: list[QuestionDraft] = []
    for change, old, new in flows:
        if old is None or new is None or is_inline_test(change.path, change.symbol):
            continue
        small = (edit for edit in edits(change, old, new) if not edit.is_rewrite)
        found = [draft for edit in small for rule in _RULES for draft in rule(edit, around)]
        drafts += [replace(draft, value=round(draft.value * _focus(change), 3)) for draft in found]
    drafts.sort(key=lambda draft: -draft.value)
    best: dict[Hashable, QuestionDraft] = {}
    for draft in drafts:
        if len(draft.question) <= MAX_QUESTION_LENGTH:
            best.setdefault((draft.change.path, draft.line), draft)
    # A question that fits two places has two answers.
    wordings = Counter((draft.change.path, draft.question) for draft in best.values())
    return [draft for draft in best.values() if wordings[draft.change.path, draft.question] == 1]


def _prints(flow: Flow | None) -> Counter[Hashable]:
    return Counter(map(handler_print, flow.handlers) if flow else [])


def _focus(change: SymbolChange) -> float:
    """One detail says less about a rewrite than about a small edit."""
    return 1 - min(len(change.added) + len(change.removed), 80) / 400
