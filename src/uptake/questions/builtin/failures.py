"""The question about how a function fails."""

from __future__ import annotations

import re
from collections.abc import Iterator

from uptake.code.symbol_diff import SymbolChange
from uptake.code.syntax import parts
from uptake.questions.builtin.dialects import CALLS
from uptake.questions.builtin.edits import QuestionDraft, display_name
from uptake.questions.builtin.expressions import bare, callee
from uptake.questions.builtin.flow import Exit, Flow
from uptake.questions.builtin.phrasing import listing, quote

_PLACEHOLDER = re.compile(r"NotImplemented|Unsupported(Operation)?Exception|AssertionError|unreachable")
_COMPARATOR = re.compile(r"cmp|compar", re.IGNORECASE)
_MOST_LISTED = 4


def failure_paths(change: SymbolChange, flow: Flow) -> Iterator[QuestionDraft]:
    if _COMPARATOR.search(change.symbol.short_name):  # -1 is an answer there
        return
    failures = [e for e in flow.exits.values() if e.fails and not _PLACEHOLDER.search(e.value)]
    if any(e.kind == "goto" for e in failures):  # the label's own `return` is the same failure
        failures = [e for e in failures if flow.when(e.node)]
    passed_on = [e for e in failures if flow.error_source(e.branch) and "(" not in e.value]
    own = [e for e in failures if e not in passed_on and not (e.kind == "raise" and flow.is_tried(e.node))]
    has_choice = any(flow.when(e.node) for e in own) or len(flow.exits) > len(failures)
    if not own or not has_choice:
        return
    told = [f"{flow.action(e, 100)} {_case(flow, e)}" for e in own]
    key = f"It will {told[0]}."
    if len(told) > 1:
        key = f"Any one of these is a good answer. It will {'; '.join(told[:_MOST_LISTED])}."
    if rest := own[_MOST_LISTED:]:
        key += f" There is more at line {listing(str(flow.line_of(e.node)) for e in rest)}."
    if sources := [flow.error_source(e.branch) for e in passed_on] + _question_marks(flow):
        key += f" It also passes on an error from {listing(map(quote, sources))}."
    verb = flow.dialect.error_verb if all(e.kind == "error" for e in own) else "fail"
    question = f"You want a test that makes {display_name(change)} {verb}. "
    question += "What situation would you set up, and what should the test expect?"
    # In a function that is nothing but one check, the answer is close to reciting it.
    is_slight = len(own) == 1 and (len(flow.all_statements) <= 3 or not own[0].branch)
    value = 0.45 if is_slight else 0.6 + 0.03 * min(len(own), 3)
    yield QuestionDraft(change, "failure-paths", "test", question, key, change.symbol.start_line, value)


def _case(flow: Flow, way_out: Exit) -> str:
    if when := flow.when(way_out.node):
        return when
    earlier = [e for e in flow.exits.values() if e.node.end_byte <= way_out.node.start_byte]
    tests = [
        flow.holds(e.branch, e.when)
        for e in earlier
        if e.branch and flow.statement_of(way_out.node) in flow.following(e.branch.node)
    ]
    if 0 < len(tests) == len(earlier) <= 2:
        return "unless " + " or ".join(tests)
    return f"if it reaches line {flow.line_of(way_out.node)} without having left earlier"


def _question_marks(flow: Flow) -> list[str]:
    """The calls whose errors Rust's `?` hands to the caller."""
    tried = (bare(parts(node)[0]) for node in flow.nodes if node.type == "try_expression")
    return [callee(node).partition("(")[0] for node in tried if node.type in CALLS]
