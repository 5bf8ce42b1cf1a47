"""The question that fits any symbol. It is the last resort, for someone who has asked about that code."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from uptake.code.symbol_diff import SymbolChange
from uptake.questions.builtin.edits import QuestionDraft, display_name, flow_of
from uptake.questions.builtin.phrasing import listing, quote, sightings

if TYPE_CHECKING:
    from uptake.code.references import Reference

_VALUE_CHARS = 70


def explanation(change: SymbolChange, uses: Sequence[Reference]) -> QuestionDraft:
    """Rules cannot know what code is for, so the key says so, and lists what they can read from it."""
    name, kind = display_name(change), change.symbol.kind
    if kind in ("function", "method"):
        question = f"What does {name} do for its caller, and which input or state would make it go wrong?"
    elif kind == "module":
        question = f"What does the top-level code of {name} do, and what would break without it?"
    else:
        question = f"What is {name} for, and what would break if it were changed or removed?"
    key = " ".join(["No model wrote this, so judge your answer by the code.", *_facts(change)])
    return QuestionDraft(change, "explanation", "explain", question, key + sightings(uses), change.line, 0.1)


def _facts(change: SymbolChange) -> Iterator[str]:
    if (flow := flow_of(change.after)) is None:
        return
    if flow.calls:
        yield f"It calls {listing((quote(name) for _, name in flow.calls), 5)}."
    ways_out = [way for way in flow.exits.values() if way.value and way.kind in ("return", "error", "raise")]
    if ways_out:
        yield f"It can {listing(flow.action(way, _VALUE_CHARS) for way in ways_out)}."
