"""Grade answers while the worker is busy with a slower job, since the end of a turn is waiting for them."""

from __future__ import annotations

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress

from uptake.core.errors import UptakeError
from uptake.core.provider import current_provider
from uptake.project import Project
from uptake.store import database, grading_jobs, jobs
from uptake.store.jobs import Job

_POLL_SECONDS = 0.25

RunJob = Callable[[Project, Job], None]


@contextmanager
def grading_beside(project: Project, job: Job, run: RunJob) -> Iterator[None]:
    """The block ends only when any grading that began has ended, so no job is taken twice."""
    if job.kind in jobs.GRADING:
        yield
        return
    done = threading.Event()
    thread = threading.Thread(target=_grade_until, args=(done, project, run), daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def _grade_until(done: threading.Event, project: Project, run: RunJob) -> None:
    # The job stays queued, so the worker's own loop meets the same fault and reports it.
    with suppress(sqlite3.Error, OSError, UptakeError):
        while not done.wait(_POLL_SECONDS):
            # A connection serves one thread. Unlike a project, a bare one never creates a deleted store.
            with closing(database.connect(project.repo.private(database.FILE))) as store:
                job = grading_jobs.next_due(store, current_provider(), time.time())
            if job:
                with Project(project.repo) as own:
                    run(own, job)
