"""The worker's loop, and what becomes of a job that fails."""

from __future__ import annotations

import os
import sqlite3
import sys
import time
import traceback

from filelock import FileLock, Timeout

from uptake.conversation import inbox
from uptake.core import spawn_worker
from uptake.core.errors import UptakeError
from uptake.core.log import LogEntry, log
from uptake.core.provider import current_provider
from uptake.core.settings import RulesUnreadable
from uptake.models.backend import ModelError
from uptake.project import Project
from uptake.store import database, jobs, lifecycle, state
from uptake.store.jobs import Job, JobKind
from uptake.worker import tasks
from uptake.worker.side_grader import grading_beside

_TRIES = 3
_RETRY_SECONDS = 3
_ROOM_SECONDS = 2 * spawn_worker.LINGER  # so that the worker exits, and a later hook starts one
_SETTINGS_SECONDS = 60
_POLL_SECONDS = 0.1
# While we wait for the last worker to leave, hooks and that worker count on us. On Windows they cannot
# see us, and each starts another.
_HANDOVER_SECONDS = 2 if sys.platform == "win32" else 120


def work(root: str) -> None:
    project = Project.at(root)
    project.in_background = True
    os.chdir(project.repo.common)  # the work tree may be removed while we run
    if not _has_store(project):
        return
    try:
        with FileLock(project.home / "worker.lock", timeout=_HANDOVER_SECONDS), project:
            _drain(project)
            # A hook that came just now found us running and started nobody, so look again once it can tell.
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            project.close()  # the file may be another one by now
            if _has_store(project) and (inbox.waiting(project.repo) or _next(project)):
                spawn_worker.wake(project.repo)
    except Timeout:
        pass
    except Exception as error:
        _log_failure(project, "worker", error)


def _log_failure(project: Project, name: str, error: Exception) -> str:
    code, detail = "crashed", traceback.format_exc()
    if isinstance(error, UptakeError):
        code, detail = error.code, str(error)
    elif database.is_passing(error):
        fault = lifecycle.explain(error, project.home) if isinstance(error, sqlite3.Error) else error
        code, detail = "cannot_write", str(fault)
    log(project.repo, LogEntry(at=time.time(), kind="job", name=name, outcome=code, detail=detail))
    return code


def _has_store(project: Project) -> bool:
    """`delete-data` may run at any time, and must not be undone by us."""
    return (project.home / database.FILE).exists()


def _next(project: Project) -> Job | None:
    return jobs.next_job(project.store, current_provider(), time.time(), spawn_worker.LINGER)


def _drain(project: Project) -> None:
    store = project.store
    try:
        while store.is_current():
            if inbox.waiting(project.repo):
                inbox.replay(project.repo, store, project.in_worktree(project.root).settings)
            elif (job := _next(project)) is None:
                inbox.tidy(project.repo, time.time())
                project.back_up(time.time())
                project.keep_copies()
                return
            elif job.due_at > time.time():
                time.sleep(min(_POLL_SECONDS, max(0, job.due_at - time.time())))
            else:
                with grading_beside(project, job, _run):
                    _run(project, job)
    except sqlite3.Error:
        if store.is_current():
            raise


def _run(project: Project, job: Job) -> None:
    store, now = project.store, time.time()
    if project.in_worktree(project.root).settings.closed_by:  # a hook hurries it once the settings change
        jobs.postpone(store, job, now + _SETTINGS_SECONDS, "bad_setting", job.tries)
        return
    if job.tries >= _TRIES:
        with store.writing():
            tasks.give_up(project, job, now)
            jobs.finish(store, job)
        return
    # Counted first, so that a job which kills the worker cannot do so for ever.
    jobs.postpone(store, job, job.due_at, None, job.tries + 1)
    try:
        tasks.run(project, job, now)
    except RulesUnreadable as error:  # in the job's own work tree
        jobs.postpone(store, job, time.time() + _SETTINGS_SECONDS, error.code, job.tries)
    except ModelError as error:
        if job.kind == JobKind.CHOOSE_QUESTION and (
            error.retry_at is None or error.code in ("budget", "bad_setting")
        ):
            jobs.finish(store, job)  # the next change brings another chance
        elif error.retry_at is not None:
            jobs.postpone(store, job, error.retry_at, error.code, job.tries)
            if job.kind == JobKind.GRADE_ANSWER and error.code == "budget":  # they were promised feedback
                state.tell_once(
                    store, "budget", f"uptake will grade your answer later. {error}", now, job.key
                )
        else:
            jobs.postpone(store, job, time.time() + _RETRY_SECONDS, error.code, job.tries + 1)
    except Exception as error:
        if database.is_damage(error):
            raise
        if not store.is_current():
            return
        code = _log_failure(project, job.kind, error)
        if database.is_passing(error):  # no fault of the job's, so it costs no try
            jobs.postpone(store, job, time.time() + _ROOM_SECONDS, code, job.tries)
        else:
            jobs.postpone(store, job, time.time() + _RETRY_SECONDS, code, job.tries + 1)
        state.tell_once(
            store,
            "job",
            "uptake's background work failed. `uptake doctor` has the cause.",
            now,
            about=f"{job.kind} {code}",
        )
    else:
        jobs.finish(store, job)
