"""Find the lessons that need a second look: the stale and the contested."""

from __future__ import annotations

from collections.abc import Sequence

from uptake.project import Project
from uptake.store import anchor_checks, lesson_queries, lessons
from uptake.store.anchor_checks import AnchorCheck
from uptake.store.lesson_queries import Filters
from uptake.store.lessons import Lesson, LessonStatus


def stale_numbers(project: Project, now: float) -> list[int]:
    """Of the active lessons whose code has changed, after a fresh check of them all."""
    store = project.store
    anchor_checks_of(project, lessons.numbered(store, anchor_checks.anchored(store)), now)
    return anchor_checks.stale(store, project.root)


def stale(project: Project, now: float, limit: int) -> list[tuple[Lesson, str]]:
    """Newest first, each with the reason."""
    filters = Filters(statuses=[LessonStatus.ACTIVE], numbers=stale_numbers(project, now))
    found = lesson_queries.newest(project.store, filters, limit)
    checks = anchor_checks_of(project, found, now)
    return [(lesson, checks[lesson.id].reason) for lesson in found]


def contested(project: Project) -> list[Lesson]:
    return [lesson for store in project.stores for lesson in lessons.contested(store)]


def rivals_of(project: Project, lesson: Lesson) -> list[Lesson]:
    """The lesson in each other text that was written at the same time as the one in force."""
    return [lesson.but(**each.fields) for each in lessons.rivals(project.store_for(lesson.scope), lesson)]


def anchor_checks_of(project: Project, found: Sequence[Lesson], now: float) -> dict[str, AnchorCheck]:
    """By id, for those with anchors."""
    anchored = [lesson for lesson in found if lesson.anchors]
    if not anchored:
        return {}
    from uptake.lessons.staleness import check

    return check(project, anchored, now)
