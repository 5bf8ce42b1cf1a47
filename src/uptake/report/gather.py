"""Compute everything that the page says."""

from __future__ import annotations

from contextlib import closing
from dataclasses import dataclass
from functools import cache
from typing import Any

from uptake.changes.agent_symbols import Scope
from uptake.code.pool import Progress
from uptake.core.passed_over import PassedOver
from uptake.core.plain_text import count
from uptake.project import Project
from uptake.project.metrics import measure
from uptake.report import answers, lessons, treemap, trends
from uptake.report.places import Places
from uptake.report.size_budget import PAYLOAD_BYTES, SizeBudget, clipped
from uptake.review import coverage, headline
from uptake.review.coverage import Covered
from uptake.review.deck import Deck
from uptake.review.due import count_due
from uptake.review.goal import Goal, goal_of
from uptake.store import questions, reporting, research
from uptake.store.questions import Question

# The most that symbols, questions and lessons may each take. Code has whatever they leave.
_SHARES = (0.35, 0.25, 0.35)
_MOST_CONCERNS = 100


@dataclass(frozen=True)
class Report:
    name: str
    at: float
    listed: list[Covered]
    totals: dict[str, int]
    goal: Goal
    counted: dict[str, int]  # the totals without what is set aside
    set_aside: str
    passed_over: list[PassedOver]
    inferred: int
    unknown: int
    symbols: list[treemap.Row]
    questions: list[answers.Row]
    concerns: list[answers.Row]
    concern_count: int
    graded: trends.PassRate
    grades: trends.Timeline
    retention: list[trends.PassRate]
    calibration: list[trends.PassRate]
    due_now: int
    at_a_time: int  # cards in one review
    coming: list[trends.ChartColumn]
    later: int
    kept: lessons.LessonRows
    metrics: dict[str, Any]
    left_out: list[str]


def gather(
    project: Project, now: float, progress: Progress | None = None, size: int = PAYLOAD_BYTES
) -> Report:
    store = project.store
    listed, passed_over = coverage.coverage(project, now, Scope(), progress)
    goal, places = goal_of(project, listed, now), Places(project, listed)
    _, attempts = research.table(store, "attempts")
    graded = [attempt for attempt in attempts if attempt["grade"] is not None]
    # Coverage has just found these true, so they need no parsing. A notebook's line is a cell, which does.
    checked = {each.latest_card["id"]: each.symbol for each in listed if each.latest_card and not each.script}
    with closing(Deck(project, now)) as deck, deck.bases.saving_once():

        @cache
        def current(id: str) -> Question | None:
            question = questions.require(store, id)
            if (symbol := checked.get(id)) is None:
                return deck.current(question)
            return question.but(path=symbol.path, symbol=symbol.name, line=symbol.start_line)

        asked = answers.question_rows(project, attempts, current, places)
        not_yet_due = [at for id, at in reporting.due_after(store, now).items() if current(id)]
    due_now = count_due(project, now)
    coming, later = trends.coming([now] * due_now + not_yet_due, now)

    budgets = for_symbols, for_questions, for_lessons = [SizeBudget(int(size * share)) for share in _SHARES]
    concerns = answers.concern_rows(project, asked, places, now)
    concerns_shown = list(filter(for_questions.takes, concerns[:_MOST_CONCERNS]))
    questions_shown = list(filter(for_questions.takes, asked))
    kept = lessons.lesson_rows(project, now, places, for_lessons)
    ranked = treemap.by_worth(listed, goal, places)
    symbols = treemap.symbol_rows(ranked, goal, for_symbols)
    shown = list(zip(ranked, symbols, strict=False))
    code = treemap.add_code(project.root, shown, SizeBudget(size - sum(budget.used for budget in budgets)))
    cuts = (
        (len(ranked) - len(symbols), "{} of least risk, from the map", "symbol"),
        (code, "the code of {} of least risk", "symbol"),
        (len(asked) - len(questions_shown), "{}, the oldest", "question"),
        (len(concerns) - len(concerns_shown), "{}, the oldest", "concern"),
        (kept.total - len(kept.rows), "{}, the least used, from the list and its search", "lesson"),
        (kept.total - lessons.MOST_COMPARED, "{}, the oldest, from the check for conflicts", "lesson"),
    )
    return Report(
        name=clipped(project.name, 100),
        at=now,
        listed=listed,
        totals=coverage.tally(listed),
        goal=goal,
        counted=coverage.tally(each for each in listed if not each.aside),
        set_aside=headline.in_words(each.aside for each in listed),
        passed_over=passed_over,
        inferred=sum(each.authorship == "inferred" for each in listed),
        unknown=sum(each.authorship == "unknown" for each in listed),
        symbols=symbols,
        questions=questions_shown,
        concerns=concerns_shown,
        concern_count=len(concerns),
        graded=trends.overall(graded),
        grades=trends.timeline(((attempt["time"], attempt["grade"]) for attempt in graded), 4, now),
        retention=trends.retention(graded),
        calibration=trends.calibration(graded),
        due_now=due_now,
        at_a_time=project.settings["review.max_cards"],
        coming=coming,
        later=later,
        kept=kept,
        metrics=measure(project, 0, None),
        left_out=[form.format(count(number, noun)) for number, form, noun in cuts if number > 0],
    )
