"""What follows from a change to a lesson."""

from __future__ import annotations

from collections.abc import Sequence

from uptake.core.errors import UptakeError
from uptake.lessons.edit import prepare_later
from uptake.project import Project
from uptake.store import lesson_files, proposals
from uptake.store.lessons import Lesson, LessonStatus


def follow_up(project: Project, changed: Sequence[Lesson], now: float, restored: bool = False) -> list[str]:
    """Queue these lessons' cues, and update their text in the person's files. Returns those files."""
    if any(lesson.status == LessonStatus.ACTIVE for lesson in changed):
        prepare_later(project, now)
    updated = update_uncommitted(project, changed, now)
    if not proposals.any_approved(project.store):  # as in most projects, and routing is slow to load
        return updated
    from uptake.wrapup.routes.update_files import follow

    updated += (path for each in changed for path in follow(project, each, now, restored))
    return list(dict.fromkeys(updated))


def update_uncommitted(project: Project, changed: Sequence[Lesson], now: float) -> list[str]:
    """The files that `sync git` wrote for these lessons, if no commit has them yet."""
    if not (files := lesson_files.in_work_trees(project.store, [lesson.id for lesson in changed])):
        return []
    from uptake.sync.git import uncommitted

    try:
        return uncommitted.update(project, files, now)
    except (UptakeError, OSError) as error:
        project.warn(f"Its file has the earlier text. Run `uptake sync git` before you commit. {error}")
        return []
