"""The jobs that look after lessons."""

from __future__ import annotations

import os
from contextlib import suppress

from uptake.core.options import BUILTIN
from uptake.core.provider import current_provider
from uptake.models.backend import ModelError
from uptake.project import Project
from uptake.store import jobs, lesson_queries, lessons, state
from uptake.store.jobs import Job, JobKind
from uptake.sync.git.folder import pick_up

KINDS = ("verify", "extract", "prepare", "curate")


def plan(project: Project, now: float) -> None:
    """Queue what is due when a session starts."""
    pick_up(project, now)
    store, stores = project.store, project.stores
    if project.personal_trouble:
        state.tell_once(store, "personal", f"uptake: {project.personal_trouble}", now)
    else:
        state.settle(store, "personal")
    verify_later(project, project.root, now)
    if project.backend != BUILTIN and any(lessons.unprepared(each, 1) for each in stores):
        jobs.enqueue(store, JobKind.WRITE_CUES, "", now, provider=current_provider())
    if project.settings["curation.auto"] and store.has_lessons():
        jobs.enqueue(store, JobKind.CURATE_LESSONS, "", now, provider=current_provider())


def verify_later(project: Project, worktree: str, now: float) -> None:
    if lesson_queries.has_places(project.store):
        jobs.enqueue(project.store, JobKind.CHECK_ANCHORS, worktree, now)


def run(project: Project, job: Job, now: float) -> None:
    root = job.key or project.root
    if not os.path.isdir(root):
        return
    project = project.in_worktree(root)
    if job.kind == JobKind.CHECK_ANCHORS:
        from uptake.lessons.staleness import verify

        pick_up(project, now)
        verify(project, now)
    elif job.kind == JobKind.EXTRACT_LESSONS:
        from uptake.lessons.extraction import extract

        extract(project, now)
    elif not state.is_paused(project.store, None, now):
        # Neither is urgent, and the next session brings another chance.
        with suppress(ModelError):
            _look_after(project, job, now)


def _look_after(project: Project, job: Job, now: float) -> None:
    if job.kind == JobKind.WRITE_CUES:
        from uptake.lessons.search.cues import prepare

        prepare(project, now)
    else:
        from uptake.lessons.curation import curate_if_due

        curate_if_due(project, now)
