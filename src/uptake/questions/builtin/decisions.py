"""Questions about code that is shown whole: how it fails, and what it tests.

They are plain, so they serve only someone who has asked about that code.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from uptake.code.symbol_diff import SymbolChange
from uptake.code.syntax import first_line
from uptake.questions.builtin.edits import QuestionDraft, display_name, flow_of
from uptake.questions.builtin.expressions import atoms
from uptake.questions.builtin.failures import failure_paths
from uptake.questions.builtin.phrasing import one_line, quote, sentence

_CONDITION_CHARS = 90


def decisions(change: SymbolChange) -> Iterator[QuestionDraft]:
    flow = flow_of(change.after)
    if flow is None or change.symbol.kind not in ("function", "method"):
        return
    yield from failure_paths(change, flow)
    tests = Counter(one_line(branch.condition) for branch in flow.branches.values())
    for branch in flow.branches.values():
        test = one_line(branch.condition)
        # A test that is made twice has two answers.
        if branch.is_loop or flow.error_source(branch) or tests[test] > 1 or len(test) > _CONDITION_CHARS:
            continue
        question = (
            f"{sentence(display_name(change))} tests {quote(test)}. Describe a real case on each side of "
            "that test. How does the result differ?"
        )
        key = f"When it holds, the code will {flow.outcome(branch, True)}. "
        key += f"Otherwise it will {flow.outcome(branch, False)}.{flow.gloss(branch.condition)}"
        if when := flow.when(branch.node):
            key += f" The test is only made {when}."
        leaves = any(way_out.branch == branch for way_out in flow.exits.values())
        value = 0.4 + 0.04 * (min(len(atoms(branch.condition)), 3) + leaves + bool(branch.otherwise))
        yield QuestionDraft(change, "decision", "predict", question, key, first_line(branch.node), value)
