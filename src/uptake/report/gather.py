"""Compute everything that the page says."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from uptake.changes.agent_symbols import Scope
from uptake.code.pool import Progress
from uptake.core.plain_text import count
from uptake.project import Project
from uptake.project.metrics import measure
from uptake.report import lessons, treemap, trends
from uptake.report.size_budget import PAYLOAD_BYTES, SizeBudget, clipped
from uptake.review import coverage
from uptake.review.coverage import Covered
from uptake.store import reporting, research

# The most that symbols, questions and lessons may each take. Code has whatever they leave.
_SHARES = (0.3, 0.2, 0.35)


@dataclass(frozen=True)
class Report:
    name: str
    at: float
    listed: list[Covered]
    totals: dict[str, int]
    lines: tuple[int, int]  # understood, and all
    inferred: int
    unknown: int
    symbols: list[treemap.Row]
    answers: trends.PassRate
    grades: trends.Timeline
    retention: list[trends.PassRate]
    calibration: list[trends.PassRate]
    due_now: int
    coming: list[trends.ChartColumn]
    later: int
    kept: lessons.LessonRows
    metrics: dict[str, Any]
    left_out: list[str]


def _lines(listed: Iterable[Covered]) -> int:
    return sum(max(1, each.symbol.size) for each in listed)


def gather(
    project: Project, now: float, progress: Progress | None = None, size: int = PAYLOAD_BYTES
) -> Report:
    store = project.store
    listed = coverage.coverage(project, now, Scope(), progress)
    _, attempts = research.table(store, "attempts")
    graded = [attempt for attempt in attempts if attempt["grade"] is not None]
    outdated = coverage.outdated_keys(project, listed, now)
    due = [at for handle, at in reporting.due_times(store).items() if handle not in outdated]
    coming, later = trends.coming(due, now)

    budgets = for_symbols, for_questions, for_lessons = [SizeBudget(int(size * share)) for share in _SHARES]
    ranked = treemap.by_worth(listed)
    symbols = treemap.symbol_rows(ranked, for_symbols)
    shown = list(zip(ranked, symbols, strict=False))
    questions = treemap.add_questions(store, shown, attempts, for_questions, outdated)
    kept = lessons.lesson_rows(project, now, for_lessons)
    code = treemap.add_code(project.root, shown, SizeBudget(size - sum(budget.used for budget in budgets)))
    cuts = (
        (len(listed) - len(symbols), "{} of least risk, from the map", "symbol"),
        (code, "the code of {} of least risk", "symbol"),
        (questions, "{}, the oldest", "question"),
        (kept.total - len(kept.rows), "{}, the least used, from the list and its search", "lesson"),
        (kept.total - lessons.MOST_COMPARED, "{}, the oldest, from the check for conflicts", "lesson"),
    )
    return Report(
        name=clipped(project.name, 100),
        at=now,
        listed=listed,
        totals=coverage.tally(listed),
        lines=(_lines(each for each in listed if each.state == coverage.UNDERSTOOD), _lines(listed)),
        inferred=sum(each.authorship == "inferred" for each in listed),
        unknown=sum(each.authorship == "unknown" for each in listed),
        symbols=symbols,
        answers=trends.overall(graded),
        grades=trends.timeline(((attempt["time"], attempt["grade"]) for attempt in graded), 4, now),
        retention=trends.retention(graded),
        calibration=trends.calibration(graded),
        due_now=sum(at <= now for at in due),
        coming=coming,
        later=later,
        kept=kept,
        metrics=measure(project, 0, None),
        left_out=[form.format(count(number, noun)) for number, form, noun in cuts if number > 0],
    )
