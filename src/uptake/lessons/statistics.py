"""Counts of lessons, and their course over sessions."""

from __future__ import annotations

import time
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from uptake.project import Project
from uptake.store import handovers, lesson_queries, lessons, sessions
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
    closing: Handover | None = None
    latest: list[Lesson] = field(default_factory=list)


def statistics(project: Project) -> dict[str, Any]:
    statuses, categories, tags = (
        sum((Counter(tally(store)) for store in project.stores), Counter[str]())
        for tally in (lesson_queries.by_status, lesson_queries.by_category, lesson_queries.by_tag)
    )
    busiest = sorted((s for s in _stretches(project) if s.session), key=lambda s: (-s.count, -s.last_at))[:5]
    return {
        "total": statuses[LessonStatus.ACTIVE],
        "personal": sum(
            lesson_queries.by_status(store).get(LessonStatus.ACTIVE, 0) for store in project.stores[1:]
        ),
        "statuses": {name: number for name, number in statuses.items() if name != LessonStatus.NOTED},
        "categories": {category: categories[category] for category in CATEGORIES},
        "tags": dict(tags.most_common(_TOP)),
        "sessions": [
            {"session": s.session, "number": sessions.number_of(project.store, s.session), "count": s.count}
            for s in busiest
        ],
    }


def timeline(project: Project, most: int) -> list[TimelineRow]:
    """Newest first."""

    found = {(s.session, s.day): s for s in _stretches(project)}
    for closing in handovers.latest(project.store, most):
        day = None if closing.session else time.strftime("%Y-%m-%d", time.localtime(closing.at))
        stretch = found.setdefault(
            (closing.session, day), TimelineRow(closing.session, day, closing.at, closing.at)
        )
        stretch.closing, stretch.last_at = stretch.closing or closing, max(stretch.last_at, closing.at)
    stretches = sorted(found.values(), key=lambda s: -s.last_at)[:most]
    for each in stretches:
        each.number = sessions.number_of(project.store, each.session)
        each.latest = lesson_queries.latest_of(project.store, each.session, each.first_at, each.last_at, 3)
    return stretches


def _stretches(project: Project) -> list[TimelineRow]:
    return [TimelineRow(**row) for row in lesson_queries.by_session(project.store_for(lessons.PROJECT))]
