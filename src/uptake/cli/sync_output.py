"""What the ways to sync have in common."""

from __future__ import annotations

import click

from uptake.cli.following import follow
from uptake.cli.framework import Data, Run
from uptake.core.errors import UptakeError
from uptake.lessons.already_loaded import is_outdated
from uptake.store import lessons, proposals
from uptake.store.lessons import LessonStatus
from uptake.store.questions import PERSON

strict_option = click.option("--strict", is_flag=True, help="Fail, and not only warn, if it is not set up.")


def skip(run: Run, strict: bool, lacking: str, remedy: str) -> Data:
    """A workflow that runs on forks has no credentials there, and should not fail for that."""
    if strict:
        raise UptakeError("not_configured", lacking, remedy)
    run.warnings.append(f"Nothing was synced. {lacking} {remedy}")
    return {"synced": False}


def follow_others(run: Run) -> list[str]:
    """Bring what wrap-up wrote in step with what others have done to its lessons. Returns the files."""
    store, changed = run.project.store, []
    for lesson in lessons.select(store, "WHERE handle IN (SELECT marker FROM placement) ORDER BY n"):
        if lesson.status == LessonStatus.ACTIVE:
            placed = proposals.marked(store, lesson.handle)
            is_due = not lesson.contested and any(is_outdated(store, lesson, each) for each in placed)
        else:  # what curation has retired stays in its file
            is_due = lessons.revisions(store, lesson)[-1].actor in (lessons.GIT, PERSON)
        changed += [lesson] * is_due
    return follow(run, *changed)
