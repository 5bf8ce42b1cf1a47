"""What follows from a change to a lesson."""

from __future__ import annotations

from collections.abc import Sequence

from uptake.lessons.edit import prepare_later
from uptake.project import Project
from uptake.store import proposals
from uptake.store.lessons import Lesson, LessonStatus


def follow_up(project: Project, changed: Sequence[Lesson], now: float, restored: bool = False) -> list[str]:
    """Queue these lessons' cues, and update their text in the person's files. Returns those files."""
    if any(lesson.status == LessonStatus.ACTIVE for lesson in changed):
        prepare_later(project, now)
    if not proposals.any_approved(project.store):  # as in most projects, and routing is slow to load
        return []
    from uptake.wrapup.routes.update_files import follow

    return list(dict.fromkeys(path for each in changed for path in follow(project, each, now, restored)))
