"""The jobs that capture signals."""

from __future__ import annotations

from contextlib import suppress

from uptake.core.options import BUILTIN
from uptake.models.backend import ModelError
from uptake.project import Project
from uptake.store import jobs, sessions, state
from uptake.store.jobs import Job, JobKind
from uptake.wrapup.reminder import waiting_signals

KINDS = ("capture", "pick_up", "notice")


def run(project: Project, job: Job, now: float) -> None:
    from uptake.wrapup.signals import capture

    project, store = project.in_worktree(project.root), project.store
    session = sessions.find(store, job.key)
    if session is None:
        return
    if job.kind == JobKind.READ_EARLIER_TRANSCRIPTS:
        capture.pick_up(project, session.id, now)
        with store.writing():
            if (text := waiting_signals(store, session.id)) and not job.payload["told"]:
                state.tell(store, session.id, text, now)
    elif job.kind == JobKind.READ_TRANSCRIPT:
        capture.read_session(project, session.id, now)
        if project.backend != BUILTIN and (session.attended or project.settings["questions.unattended"]):
            jobs.enqueue(store, JobKind.FIND_SIGNALS_BY_MODEL, session.id, now, provider=session.provider)
    elif not job.tries and not state.is_paused(store, session.id, now):
        from uptake.wrapup.signals.by_model import notice

        # It is never tried again here: the excerpt stays, for the next capture or the wrap-up.
        with suppress(ModelError):
            notice(project, session.id, background=True)
