"""Read the lesson files only when they have changed."""

from __future__ import annotations

from uptake.project import Project
from uptake.store import lesson_files
from uptake.sync.git.stamps import current_stamps


def pick_up(project: Project, now: float) -> None:
    """Take in what a pull or a hand edit has changed, and tell the person once."""
    found = current_stamps(project.root)
    if not found and not project.has_store:
        return
    if found == {name: each.stamp for name, each in lesson_files.stamps(project.store, project.root).items()}:
        return
    from uptake.sync.git.pull import announce, read_folder

    announce(project, read_folder(project, now), now)
