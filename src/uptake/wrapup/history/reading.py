"""Read one past session: first with the rules, here, and then with a model if the person agrees."""

from __future__ import annotations

from uptake.project import Project
from uptake.store import past_sessions, signals
from uptake.store.past_sessions import PastSession
from uptake.store.signals import Signal
from uptake.wrapup.signals import by_model, capture
from uptake.wrapup.signals.by_rules import Watcher
from uptake.wrapup.signals.excerpt import Excerpt, is_eventful, parts
from uptake.wrapup.signals.transcripts import Transcript


def by_rules(project: Project, session: PastSession, now: float) -> list[Signal]:
    """It goes on from where an earlier reading stopped."""
    store = project.store
    # First, so that nothing of the session is ever stored without the mark that keeps it from being sent.
    past_sessions.put(store, session.but(size=-1))
    there = project if session.worktree == project.root else project.in_worktree(session.worktree)
    new = capture.read(there, session.transcript, session.id, now)
    with store.writing():
        past_sessions.drop_routine_signals(store, session.id)
        past_sessions.put(store, session)
    return [signal for signal in new if signals.find(store, signal.id)]


def calls_for(project: Project, session: PastSession) -> int:
    """Of a session that the rules have read."""
    return by_model.calls_for(project, session.id, by_model.unread(project, session.id))


def foresee_calls(project: Project, session: PastSession, now: float) -> int:
    """The same count, with nothing stored."""
    reading = capture.reading_of(project, session.transcript, session.id)
    transcript = Transcript(session.transcript, reading)
    watcher = Watcher(project.repo, project.settings["privacy.ignore"], reading.memory, now)
    excerpt = Excerpt(reading.excerpt, watcher.name_path, now)
    for steps in transcript.rows():
        for step in steps:
            if watcher.see(step) is not None:
                excerpt.add(step)
    rows = excerpt.saved()
    return by_model.calls_for(project, session.id, parts(rows)) if is_eventful(rows) else 0
