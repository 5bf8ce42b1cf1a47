"""Which session a lesson belongs to."""

from __future__ import annotations

from uptake.agents import calling_sessions
from uptake.core.times import HOUR
from uptake.lessons.drafts import checked
from uptake.project import Project
from uptake.store import sessions

_STILL_RUNNING = 2 * HOUR


def session_for(project: Project, given: str | None, now: float) -> str | None:
    """The one named, by number or id; else the one that runs this command, or is running here."""
    if name := checked("session", given):
        return sessions.names_of(project.store, name)[0]
    calling = next(filter(None, (sessions.find(project.store, id) for id in calling_sessions())), None)
    running = calling or sessions.running_in(project.store, project.root, now - _STILL_RUNNING)
    return running.id if running else None
