"""The lessons that bear on a task or a change, as chunks."""

from __future__ import annotations

from collections.abc import Sequence

from uptake.context.chunks import LESSON, Chunk
from uptake.project import Project
from uptake.store import lesson_queries
from uptake.store.lesson_queries import Filters
from uptake.store.lessons import Lesson, LessonStatus


def lessons_for(
    project: Project, queries: Sequence[str], paths: Sequence[str], now: float, asked: Sequence[str] = ()
) -> list[tuple[Lesson, Chunk]]:
    """Best first, and none that is stale. What the person `asked` for may match more loosely than a query."""
    if not project.has_store and not project.has_personal_store:
        return []
    stores = [store for store in project.stores if store.has_lessons()]
    if not stores:
        return []
    from uptake.lessons.lookup import anchor_checks_of
    from uptake.lessons.search import ranking
    from uptake.lessons.search.matching import match
    from uptake.store.anchor_checks import AnchorState

    found = [
        (hit.lesson, f"recalled for “{query}”")
        for query in asked
        for hit in ranking.rank(project, stores, query, Filters(statuses=[LessonStatus.ACTIVE]), 5)
    ]
    found += [
        (lesson, f"about {place}") for lesson, place in lesson_queries.anchored_at(project.store, paths, 10)
    ]
    found += [(each.lesson, f"matches {each.reason}") for query in queries for each in match(stores, query)]
    checks = anchor_checks_of(project, list({lesson.id: lesson for lesson, _ in found}.values()), now)
    kept: dict[str, tuple[Lesson, Chunk]] = {}
    for lesson, reason in found:
        if lesson.id not in checks or checks[lesson.id].state == AnchorState.HOLDS:
            _, chunk = kept.setdefault(lesson.id, (lesson, _chunk(lesson, len(kept))))
            if reason not in chunk.reasons:
                chunk.reasons.append(reason)
    return list(kept.values())


def _chunk(lesson: Lesson, rank: int) -> Chunk:
    text = f"{lesson.title}: {lesson.content}" if lesson.title else lesson.content
    score = round(0.7 * 0.9**rank, 3)  # below the best code, when `select` ranks them together
    return Chunk(f"uptake:{lesson.handle}", 1, text.count("\n") + 1, LESSON, text, score=score)
