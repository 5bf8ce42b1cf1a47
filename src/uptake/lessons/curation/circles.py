"""Keep one of some lessons that each gave way to the next, as when two clones merge a pair opposite ways."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from uptake.store import lessons
from uptake.store.database import Store
from uptake.store.lessons import GIT, Lesson, LessonStatus

GAVE_WAY = "gave way to "  # with a handle: the note by which every version of uptake records a settlement


def break_circles(store: Store, ids: Iterable[str], in_git: Mapping[str, str], now: float) -> list[Lesson]:
    """Those that are active again. Every store keeps the same one of a circle: the oldest.

    `in_git` has, for lessons whose files were deleted, the ids of those that took their place.
    """
    revived = []
    for id in ids:
        path: dict[str, Lesson] = {}
        lesson = lessons.find(store, id)
        while lesson and lesson.id not in path:
            path[lesson.id] = lesson
            lesson = successor(store, lesson, in_git)
        if lesson:
            oldest = path[min(list(path)[list(path).index(lesson.id) :])]
            note, active = "kept, of lessons that gave way to each other", LessonStatus.ACTIVE
            revived.append(
                lessons.revise(store, oldest, "uptake", note, now, status=active, merged_into=None)
            )
    return revived


def successor(store: Store, lesson: Lesson, in_git: Mapping[str, str]) -> Lesson | None:
    """The lesson that it was merged into, or that was kept when the two were settled."""
    if lesson.status == LessonStatus.MERGED:
        return lessons.find(store, lesson.merged_into or "-")
    if lesson.status != LessonStatus.ARCHIVED:
        return None
    history = {each.id: each for each in lessons.revisions(store, lesson)}
    has_lost_its_file = False
    for each in reversed(history.values()):
        status, parent = each.fields["status"], history.get(each.parent or "")
        if status == LessonStatus.ACTIVE and parent and parent.fields["status"] == status:
            continue
        if status == LessonStatus.ARCHIVED and each.actor == GIT:  # a deletion does not say why
            has_lost_its_file = True
        elif status == LessonStatus.MERGED:
            return lessons.find(store, each.fields["merged_into"] or "-")
        elif each.note.startswith(GAVE_WAY):
            return lessons.find(store, each.note.removeprefix(GAVE_WAY))
        elif status == LessonStatus.ACTIVE or not parent or parent.fields["status"] != status:
            is_unexplained = has_lost_its_file and status == LessonStatus.ACTIVE
            return lessons.find(store, in_git.get(lesson.id, "-")) if is_unexplained else None
    return None
