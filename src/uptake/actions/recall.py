"""Find and read lessons, for a person or an agent who asks."""

from __future__ import annotations

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from uptake.actions.lesson_view import LessonView, checked_views
from uptake.core.errors import UptakeError
from uptake.core.plain_text import storable
from uptake.core.times import parse_duration
from uptake.lessons import edit, lookup
from uptake.lessons.check_outcomes import CheckOutcome, check_outcomes
from uptake.lessons.drafts import category_named, tags_of
from uptake.lessons.search import ranking
from uptake.project import Project
from uptake.store import deliveries, followed, lesson_fields, lesson_queries, lessons, proposals, sessions
from uptake.store.anchor_checks import AnchorState
from uptake.store.deliveries import Delivery
from uptake.store.lesson_queries import Filters
from uptake.store.lessons import PERSONAL, PROJECT, Lesson, LessonStatus, Revision
from uptake.store.proposals import Proposal

MAX_QUERY_CHARS = 100_000
MAX_LIMIT = 10_000_000
_MAY_BE_IN_FILES = (followed.MEMORY, lessons.GIT, lessons.POSTGRES)  # though they were not written there here
CATEGORIES, SHOWN = lessons.CATEGORIES, lesson_fields.SHOWN
SCOPES = (PROJECT, PERSONAL)
STATUSES = ("active", "stale", "archived", "merged", "proposed", "rejected", "all")
_RELATED = 5


@dataclass(frozen=True)
class LessonRecord:
    view: LessonView
    history: list[Revision]
    rivals: list[Lesson]
    evidence: list[dict[str, Any]]
    proposal: Proposal | None
    keeper: Lesson | None  # that it was merged into
    merged: list[Lesson]  # into it
    related: list[ranking.Hit]
    deliveries: list[Delivery]


@dataclass(frozen=True)
class Delivered:
    delivery: Delivery
    lesson: Lesson | None  # unless it was erased
    session_number: int | None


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
) -> list[LessonView]:
    """The best matches, or with no query the newest."""
    if len(query) > MAX_QUERY_CHARS:
        raise UptakeError(
            "too_large", f"The query is over {MAX_QUERY_CHARS:,} characters.", "Paste its telling part."
        )
    if status not in STATUSES:
        raise UptakeError("bad_status", f"{status!r} is not a status.", f"Use one of {', '.join(STATUSES)}.")
    _check_limit(limit)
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
        # A personal lesson cites no code, so it is never stale.
        filters.numbers = [] if scope == PERSONAL else lookup.stale_numbers(project, now)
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
    return checked_views(project, found, now)


def related(project: Project, name: str, limit: int, now: float) -> list[LessonView]:
    _check_limit(limit)
    hits = ranking.related(project, edit.require(project, name), limit)
    return checked_views(project, [(hit.lesson, hit.score) for hit in hits], now)


def in_full(project: Project, lesson: Lesson, now: float) -> LessonRecord:
    store = project.store_for(lesson.scope)
    return LessonRecord(
        view=checked_views(project, [(lesson, None)], now)[0],
        history=lessons.revisions(store, lesson),
        rivals=lookup.rivals_of(project, lesson),
        evidence=lessons.evidence(store, lesson),
        proposal=proposals.find(project.store, lesson.id),
        keeper=lessons.find(store, lesson.merged_into or "-"),
        merged=lessons.merged_into(store, lesson),
        related=ranking.related(project, lesson, _RELATED),
        deliveries=deliveries.of_lesson(project.store, lesson.id),
    )


def delivered(project: Project, session: str | None, limit: int) -> list[Delivered]:
    """What the agent was given most lately."""
    store = project.store
    return [
        Delivered(each, edit.find(project, each.lesson), sessions.number_of(store, each.session))
        for each in deliveries.latest(store, limit, sessions.names_of(store, session)[0] if session else None)
    ]


def checked(project: Project, session: str | None) -> list[CheckOutcome]:
    return check_outcomes(project, session=sessions.names_of(project.store, session)[0] if session else None)


def loaded_from_files(project: Project) -> dict[str, int]:
    """For each client that is set up, how many lessons it loads by itself. No hook delivers those."""
    from uptake.lessons.already_loaded import is_loaded
    from uptake.wrapup.routes.destinations import agents

    store, counts = project.store, dict.fromkeys(agents(project), 0)
    may_be = {each.lesson for each in followed.every(store)} | {each.id for each in lessons.placed(store)}
    for each in project.stores:
        for lesson in lessons.every(each):
            if each is not store or lesson.id in may_be or lesson.source in _MAY_BE_IN_FILES:
                for agent in counts:
                    counts[agent] += is_loaded(store, lesson.handle, project.root, agent, with_files=True)
    return counts


def _moment(text: str, now: float, days_on: int = 0) -> float:
    """So long ago, or the local midnight `days_on` days after a date begins."""
    with suppress(ValueError, OverflowError):
        return time.mktime((date.fromisoformat(text.strip()) + timedelta(days_on)).timetuple())
    with suppress(UptakeError):
        return now - parse_duration(text)
    raise UptakeError("bad_time", f"{text!r} is no date or duration.", "Write it like 2026-03-31 or 7d.")


def _check_limit(limit: int) -> None:
    if not 1 <= limit <= MAX_LIMIT:
        raise UptakeError("bad_limit", f"{limit} is not a limit.", f"Use 1 to {MAX_LIMIT:,}.")
