"""Curate the lessons, merge some, and settle a pair."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from uptake.actions.follow_up import follow_up
from uptake.actions.lesson_view import LessonView, view_of
from uptake.core.errors import UptakeError
from uptake.lessons import edit
from uptake.lessons.curation import merge as merging
from uptake.project import Project
from uptake.store import lessons, proposals
from uptake.store.lessons import Lesson, LessonStatus


@dataclass(frozen=True)
class Listed:
    lessons: list[Lesson]  # one, or a pair
    reason: str
    similarity: float | None = None  # of a pair


@dataclass(frozen=True)
class Curated:
    """Both are keyed by the parts of a `CurationReport`."""

    totals: dict[str, int]
    listed: dict[str, list[Listed]]


@dataclass(frozen=True)
class Outcome:
    kept: list[LessonView]
    retired: list[str]  # the handles of those that were merged or archived
    written: list[str]


def curate(project: Project, dry_run: bool, limit: int | None, now: float) -> Curated:
    from uptake.lessons.curation import run
    from uptake.lessons.curation.compare import Pair

    def listed(found: Pair | run.Item) -> Listed:
        store = project.store_for(found.scope)
        if isinstance(found, Pair):
            both = lessons.numbered(store, (found.first.n, found.second.n))
            return Listed(both, found.reason, found.similarity)
        return Listed(lessons.numbered(store, [found.n]), found.reason)

    parts = vars(run.curate(project, now, dry_run))
    if not dry_run and proposals.any_approved(project.store):
        from uptake.wrapup.routes.update_files import withdraw_retired

        for path in withdraw_retired(project):
            project.warn(f"The text of what was archived or merged was taken out of {path}.")
    return Curated(
        totals={name: len(found) for name, found in parts.items()},
        listed={name: [listed(each) for each in found[:limit]] for name, found in parts.items()},
    )


def merge(project: Project, keep: str, others: Sequence[str], now: float) -> Outcome:
    keeper, *rest = (edit.require(project, name) for name in (keep, *others))
    keeper = merging.merge(project, keeper, rest, now)
    merged = list(dict.fromkeys(lesson.handle for lesson in rest))
    written = follow_up(project, [keeper, *(edit.require(project, handle) for handle in merged)], now)
    return Outcome([view_of(project, keeper)], merged, written)


def settle(project: Project, a: str, b: str, keep: str, now: float) -> Outcome:
    """`keep` is the name of one of them, or the word a, b or both."""
    first, second = edit.require(project, a), edit.require(project, b)
    choices = {"both": None, "a": first, "b": second}
    word = keep.strip().lower()
    chosen = choices[word] if word in choices else edit.require(project, keep)
    if chosen and chosen.id not in (first.id, second.id):
        hint = f"Use --keep {first.handle}, {second.handle} or both."
        raise UptakeError("bad_choice", f"{chosen.handle} is not one of the two.", hint)
    settled = merging.settle(project, first, second, chosen, now)
    kept = [view_of(project, lesson) for lesson in settled if lesson.status == LessonStatus.ACTIVE]
    archived = [lesson for lesson in settled if lesson.status != LessonStatus.ACTIVE]
    return Outcome(kept, [lesson.handle for lesson in archived], follow_up(project, archived, now))
