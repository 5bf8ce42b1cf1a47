"""What the map holds: symbols, their questions and their code."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any

from uptake.code.index_rows import Located
from uptake.core.files import read_source
from uptake.report.size_budget import SizeBudget, clipped
from uptake.review.coverage import UNCHECKED, Covered
from uptake.store import reporting
from uptake.store.database import Store

Row = dict[str, Any]

MAX_LINES = 120
_MAX_LINE_CHARS = 200
_MAX_TEXT_CHARS = 1500
_LATEST_ATTEMPTS = 8


def by_worth(listed: Sequence[Covered]) -> list[Covered]:
    """What the person has answered on, then the riskiest."""
    return sorted(listed, key=lambda each: (each.state == UNCHECKED, -each.risk))


def symbol_rows(listed: Sequence[Covered], budget: SizeBudget) -> list[Row]:
    rows = (
        {
            "path": clipped(each.symbol.path, 4096),
            "name": clipped(each.symbol.name, _MAX_LINE_CHARS),
            "line": each.symbol.start_line,
            "size": max(1, each.symbol.size),
            "state": each.state,
            "by": each.authorship,
            "risk": each.risk,
            "why": (each.symbol.branches, each.changes, each.callers),
        }
        for each in listed
    )
    return list(filter(budget.takes, rows))


def add_questions(
    store: Store,
    shown: Sequence[tuple[Covered, Row]],
    attempts: Sequence[Row],
    budget: SizeBudget,
    outdated: set[str],
) -> int:
    """Returns how many did not fit."""
    by_place = {(each.symbol.path, each.symbol.name): (each, row) for each, row in shown}
    by_handle = {card["handle"]: (each, row) for each, row in shown for card in each.cards}  # follows moves
    tries = defaultdict(list)
    for attempt in attempts:
        tries[attempt["question_id"]].append(attempt)
    left_out = 0
    for question in reporting.questions_seen(store):
        if found := by_handle.get(question["handle"]) or by_place.get((question["path"], question["symbol"])):
            covered, row = found
            told = _question(question, tries[question["handle"]], covered, question["handle"] in outdated)
            if budget.takes(told):
                row.setdefault("questions", []).append(told)
            else:
                left_out += 1
    return left_out


def _question(question: Row, attempts: Sequence[Row], covered: Covered, is_retired: bool) -> Row:
    # An answer or its feedback gives the key away as surely as the key does.
    is_open = question["sealed"] or not any(attempt["outcome"] == "answered" for attempt in attempts)
    outdated = is_retired or question["body_digest"] != covered.symbol.body_digest

    def text(value: str | None) -> str:
        return "" if is_open else clipped(value, _MAX_TEXT_CHARS)

    return {
        "id": question["handle"],
        "kind": question["kind"],
        "text": clipped(question["text"], _MAX_TEXT_CHARS),
        "key": "" if outdated else text(question["key"]),
        "sealed": bool(question["sealed"]),
        "outdated": outdated,
        "due": None if outdated or question["retired"] else question["due_at"],
        "attempts": [
            {
                "at": round(attempt["time"]),
                "skipped": attempt["outcome"] == "skipped",
                "grade": attempt["grade"],
                "answer": text(attempt["answer"]),
                "feedback": "" if outdated else text(attempt["feedback"]),
            }
            for attempt in attempts[-_LATEST_ATTEMPTS:]
        ],
    }


def add_code(root: str, shown: Sequence[tuple[Covered, Row]], budget: SizeBudget) -> int:
    """Returns for how many symbols it did not fit."""

    @cache
    def lines_of(path: str) -> list[str]:
        return (read_source(root, path) or "").split("\n")

    for index, (covered, row) in enumerate(shown):
        fields = _code(covered.symbol, lines_of(covered.symbol.path))
        if not budget.takes(fields):
            return len(shown) - index
        row |= fields
    return 0


def _code(symbol: Located, lines: Sequence[str]) -> Row:
    """Runs of lines, each with its first number. Members are left out, since they have tiles of their own."""
    runs, left = [], MAX_LINES
    opening = "".join(lines[symbol.start_line - 1 : symbol.start_line])
    indent = opening.removesuffix(opening.lstrip())
    for span in symbol.spans.split():
        first, last = map(int, span.split("-"))
        if shown := lines[first - 1 : last][: max(0, left)]:
            runs.append(
                (first, "\n".join(clipped(line.removeprefix(indent), _MAX_LINE_CHARS) for line in shown))
            )
        left -= last - first + 1
    return {"code": runs, "more": max(0, -left)}
