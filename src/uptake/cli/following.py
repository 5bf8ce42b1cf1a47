"""Bring the person's files in step with lessons that a command has changed, and say which."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from uptake.cli.framework import Run
from uptake.store import proposals
from uptake.store.lessons import Lesson

# Routing is imported late: most projects' lessons are in no file, and its libraries are slow to load.


def follow(run: Run, *lessons: Lesson, restored: bool = False) -> list[str]:
    if not proposals.any_approved(run.project.store):
        return []
    from uptake.wrapup.routes import update_files

    changed = [path for each in lessons for path in update_files.follow(run.project, each, run.now, restored)]
    return _said(run, list(dict.fromkeys(changed)))


@contextmanager
def erasing(run: Run, lesson: Lesson) -> Iterator[list[str]]:
    """Its places are erased with it, so they are read first. Yields the list of files that will change."""
    from uptake.wrapup.routes import update_files

    placed = update_files.placed_with_duplicates(run.project, lesson)
    changed: list[str] = []
    yield changed
    changed += _said(run, update_files.withdraw(run.project, placed))


def name_leftovers(run: Run) -> None:
    if proposals.any_approved(run.project.store):
        from uptake.wrapup.routes import update_files

        update_files.name_leftovers(run.project)


def _said(run: Run, changed: list[str]) -> list[str]:
    if changed:
        run.say(f"Updated {', '.join(changed)}.")
    return changed
