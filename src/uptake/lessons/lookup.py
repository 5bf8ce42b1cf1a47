"""Find lessons for a person or an agent who asks."""

from __future__ import annotations

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

from uptake.core.errors import UptakeError
from uptake.core.plain_text import storable
from uptake.core.times import parse_duration
from uptake.lessons.drafts import category_named, tags_of
from uptake.lessons.search import ranking
from uptake.project import Project
from uptake.store import anchor_checks, lesson_queries, lessons, sessions
from uptake.store.anchor_checks import AnchorCheck, AnchorState
from uptake.store.lesson_queries import Filters
from uptake.store.lessons import PERSONAL, PROJECT, Lesson, LessonStatus

MAX_QUERY_CHARS = 100_000
MAX_LIMIT = 10_000_000
STATUSES = (
    LessonStatus.ACTIVE,
    AnchorState.STALE,
    LessonStatus.ARCHIVED,
    LessonStatus.MERGED,
    LessonStatus.PROPOSED,
    LessonStatus.REJECTED,
    "all",
)


@dataclass(frozen=True)
class Recalled:
    lesson: Lesson
    score: float | None
    standing: AnchorCheck | None  # for a lesson with anchors


def recall(
    project: Project,
    query: str,
    now: float,
    *,
    category: str | None = None,
    tags: Sequence[str] = (),
    session: str | None = None,
    scope: str | None = None,
    project_name: str | None = None,
    since: str | None = None,
    until: str | None = None,
    status: str = LessonStatus.ACTIVE,
    limit: int = 10,
) -> list[Recalled]:
    """The best matches, or with no query the newest."""
    if len(query) > MAX_QUERY_CHARS:
        raise UptakeError(
            "too_large", f"The query is over {MAX_QUERY_CHARS:,} characters.", "Paste its telling part."
        )
    if status not in STATUSES:
        raise UptakeError("bad_status", f"{status!r} is not a status.", f"Use one of {', '.join(STATUSES)}.")
    check_limit(limit)
    query, store = storable(query).strip(), project.store
    filters = Filters(
        statuses=STATUSES
        if status == "all"
        else [LessonStatus.ACTIVE if status == AnchorState.STALE else status],
        category=category and category_named(category),
        tags=tags_of(tags),
        sessions=sessions.names_of(store, session) if session else (),
        project=project_name and storable(project_name),
        since=_moment(since, now) if since else None,
        until=_moment(until, now, days_on=1) if until else None,
    )
    if status == AnchorState.STALE:
        standings_of(project, lessons.numbered(store, anchor_checks.anchored(store)), now)
        # A personal lesson cites no code, so it is never stale.
        filters.numbers = [] if scope == PERSONAL else anchor_checks.stale(store, project.root)
        scope = PROJECT
    stores = [project.store_for(scope)] if scope else project.stores
    found: Sequence[tuple[Lesson, float | None]]
    if query:
        found = [(hit.lesson, hit.score) for hit in ranking.rank(project, stores, query, filters, limit)]
        if used := [lesson for lesson, _ in found if lesson.scope == PROJECT]:
            lessons.note_use(store, used, now)
    else:
        listed = [lesson for each in stores for lesson in lesson_queries.newest(each, filters, limit)]
        found = [(lesson, None) for lesson in sorted(listed, key=lambda lesson: -lesson.at)[:limit]]
    checked = standings_of(project, [lesson for lesson, _ in found], now)
    return [Recalled(lesson, score, checked.get(lesson.id)) for lesson, score in found]


def _moment(text: str, now: float, days_on: int = 0) -> float:
    """So long ago, or the local midnight `days_on` days after a date begins."""
    with suppress(ValueError, OverflowError):
        return time.mktime((date.fromisoformat(text.strip()) + timedelta(days_on)).timetuple())
    with suppress(UptakeError):
        return now - parse_duration(text)
    raise UptakeError("bad_time", f"{text!r} is no date or duration.", "Write it like 2026-03-31 or 7d.")


def check_limit(limit: int) -> None:
    if not 1 <= limit <= MAX_LIMIT:
        raise UptakeError("bad_limit", f"{limit} is not a limit.", f"Use 1 to {MAX_LIMIT:,}.")


def stale_numbers(project: Project, now: float) -> list[int]:
    """Of the active lessons whose code has changed, after a fresh check of them all."""
    store = project.store
    standings_of(project, lessons.numbered(store, anchor_checks.anchored(store)), now)
    return anchor_checks.stale(store, project.root)


def stale(project: Project, now: float, limit: int) -> list[tuple[Lesson, str]]:
    """Newest first, each with the reason."""
    filters = Filters(statuses=[LessonStatus.ACTIVE], numbers=stale_numbers(project, now))
    found = lesson_queries.newest(project.store, filters, limit)
    checks = standings_of(project, found, now)
    return [(lesson, checks[lesson.id].reason) for lesson in found]


def contested(project: Project) -> list[Lesson]:
    return [lesson for store in project.stores for lesson in lessons.contested(store)]


def rivals_of(project: Project, lesson: Lesson) -> list[Lesson]:
    """The lesson in each other text that was written at the same time as the one in force."""
    return [lesson.but(**each.fields) for each in lessons.rivals(project.store_for(lesson.scope), lesson)]


def standings_of(project: Project, found: Sequence[Lesson], now: float) -> dict[str, AnchorCheck]:
    """By id, for those with anchors."""
    anchored = [lesson for lesson in found if lesson.anchors]
    if not anchored:
        return {}
    from uptake.lessons.staleness import check

    return check(project, anchored, now)
