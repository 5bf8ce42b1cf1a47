"""Keep lessons and files in step, both ways."""

from __future__ import annotations

import sqlite3
from collections.abc import Sequence
from contextlib import suppress

from uptake.core.errors import UptakeError
from uptake.project import Project
from uptake.store import proposals
from uptake.store.lessons import Lesson, LessonStatus
from uptake.sync.git.folder import pick_up


def take_in(project: Project, now: float) -> None:
    """Read the lesson files that have changed. Each front end calls this once, as it opens the project."""
    with suppress(sqlite3.Error, UptakeError):  # an action that needs the store will say so itself
        pick_up(project, now)


def follow_up(project: Project, changed: Sequence[Lesson], now: float, restored: bool = False) -> list[str]:
    """Queue these lessons' cues, and update their text in the person's files. Returns those files."""
    from uptake.lessons.edit import prepare_later

    if any(lesson.status == LessonStatus.ACTIVE for lesson in changed):
        prepare_later(project, now)
    if not proposals.any_approved(project.store):  # as in most projects, and routing is slow to load
        return []
    from uptake.wrapup.routes.update_files import follow

    return list(dict.fromkeys(path for each in changed for path in follow(project, each, now, restored)))
