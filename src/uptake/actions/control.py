"""Pause and resume uptake, redact text, and delete what it has stored."""

from __future__ import annotations

import sqlite3
from dataclasses import dataclass
from pathlib import Path

from uptake.core import kept_rules, log, settings
from uptake.core.errors import UptakeError
from uptake.core.spawn_worker import wake
from uptake.project import Project
from uptake.store import jobs, kept_files, sessions, state

MAX_REDACTED_BYTES = 100_000_000


@dataclass(frozen=True)
class Paused:
    session: str | None  # None for the whole project
    until: float | None


@dataclass(frozen=True)
class Resumed:
    lifted: list[str]  # sessions, and "" for the project
    project_still_paused: bool


@dataclass(frozen=True)
class Redacted:
    text: str
    kinds: dict[str, int]


def pause(project: Project, session: str | None, seconds: float | None, now: float) -> Paused:
    session, until = session and sessions.names_of(project.store, session)[0], seconds and now + seconds
    state.pause(project.store, session, until, now)
    if session and not sessions.find(project.store, session):
        project.warn(f"No session {session!r} has been seen here. In one, type /uptake:pause session.")
    return Paused(session, until)


def resume(project: Project, session: str | None, now: float) -> Resumed:
    """Lift the pause of one session, with "" that of the project, and with None all of them."""
    session = session and sessions.names_of(project.store, session)[0]
    lifted = state.resume(project.store, None if session is None else [session], now)
    retry_jobs(project, now)
    return Resumed(lifted, "" in state.pauses(project.store, now))


def retry_jobs(project: Project, now: float) -> None:
    """After a change that they may have been waiting for."""
    if project.has_store and jobs.pending(project.store):
        jobs.hurry(project.store, now)
        wake(project.repo)


def redact(given: bytes) -> Redacted:
    from uptake.core.redaction import redact_counted

    if len(given) > MAX_REDACTED_BYTES:
        raise UptakeError("too_large", f"The input is over {MAX_REDACTED_BYTES:,} bytes.", "Split it.")
    if b"\0" in given:  # its secrets would pass unseen
        raise UptakeError("not_text", "The input is binary or UTF-16.", "Convert it to UTF-8 first.")
    text, counts = redact_counted(given.decode(errors="surrogateescape"))
    return Redacted(text, dict(counts))


def delete_logs(project: Project) -> list[str]:
    return kept_files.delete(project.home.glob(log.FOLDER))


def delete_record(project: Project, now: float) -> list[str]:
    """Everything but the settings. A project that was set up, or paused, stays so."""
    from uptake.actions.bring_back import copies_of
    from uptake.install import plugin_note

    # A running worker holds the locks, and a second one would start if they were replaced.
    kept = (settings.FILE, kept_rules.FILE, plugin_note.FILE, "worker.lock", "worker.started")
    set_up, pauses = None, {}
    try:
        if project.has_store:
            set_up, pauses = state.set_up(project.store), state.pauses(project.store, now)
    except (sqlite3.Error, UptakeError):  # a damaged store can be deleted too
        project.warn("The record could not be read, so its set-up is gone too. Run `uptake init` again.")
    project.close()
    # The copies go first: while the store is there, a rerun can find them.
    deleted = ["durable copy"] if kept_files.delete(filter(Path.exists, copies_of(project))) else []
    deleted += kept_files.delete(path for path in project.home.glob("*") if path.name not in kept)
    if set_up:
        state.put(project.store, state.SET_UP, set_up)
    for session, until in pauses.items():
        state.pause(project.store, session, until, now)
    return deleted
