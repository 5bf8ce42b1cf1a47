"""Counts of lessons, and their course over sessions."""

from __future__ import annotations

import time
from collections import Counter
from dataclasses import dataclass, field

from uptake.project import Project
from uptake.store import handovers, lesson_queries, sessions
from uptake.store.handovers import Handover
from uptake.store.lessons import CATEGORIES, Lesson, LessonStatus

_TOP = 10


@dataclass
class TimelineRow:
    """A session, or a day's work outside any."""

    session: str | None
    day: str | None
    first_at: float
    last_at: float
    count: int = 0
    number: int | None = None
    note: Handover | None = None
    latest: list[Lesson] = field(default_factory=list)


@dataclass(frozen=True)
class Statistics:
    personal: int
    statuses: dict[str, int]
    categories: dict[str, int]
    tags: dict[str, int]
    busiest: list[TimelineRow]


def statistics(project: Project) -> Statistics:
    statuses, categories, tags = (
        sum((Counter(tally(store)) for store in project.stores), Counter[str]())
        for tally in (lesson_queries.by_status, lesson_queries.by_category, lesson_queries.by_tag)
    )
    personal = sum(
        lesson_queries.by_status(store).get(LessonStatus.ACTIVE, 0) for store in project.stores[1:]
    )
    busiest = sorted(
        (row for row in _rows(project) if row.session), key=lambda row: (-row.count, -row.last_at)
    )[:5]
    for each in busiest:
        each.number = sessions.number_of(project.store, each.session)
    del statuses[LessonStatus.NOTED]
    by_category = {category: categories[category] for category in CATEGORIES}
    return Statistics(personal, statuses, by_category, dict(tags.most_common(_TOP)), busiest)


def timeline(project: Project, most: int) -> list[TimelineRow]:
    """Newest first."""
    found = {(row.session, row.day): row for row in _rows(project)}
    for note in handovers.latest(project.store, most):
        day = None if note.session else time.strftime("%Y-%m-%d", time.localtime(note.at))
        row = found.setdefault((note.session, day), TimelineRow(note.session, day, note.at, note.at))
        row.note, row.last_at = row.note or note, max(row.last_at, note.at)
    rows = sorted(found.values(), key=lambda row: -row.last_at)[:most]
    for each in rows:
        each.number = sessions.number_of(project.store, each.session)
        each.latest = lesson_queries.latest_of(project.store, each.session, each.first_at, each.last_at, 3)
    return rows


def _rows(project: Project) -> list[TimelineRow]:
    return [TimelineRow(**row) for row in lesson_queries.by_session(project.store)]
