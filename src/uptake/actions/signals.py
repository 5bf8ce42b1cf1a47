"""Note a signal, and scan a session for more."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from uptake.agents import is_agents_shell
from uptake.core.errors import UptakeError
from uptake.core.plain_text import storable
from uptake.lessons.drafts import required
from uptake.lessons.owning_session import session_for
from uptake.project import Project
from uptake.store import sessions, signals
from uptake.store.signals import OBSERVATION, PERSON, Signal, SignalState
from uptake.wrapup.signals import capture, phrases

KINDS, SOURCES, AGENT = signals.KINDS, signals.SOURCES, signals.AGENT
MAX_NOTE_CHARS = 4000


@dataclass(frozen=True)
class Scanned:
    session: str | None
    pending: list[Signal]
    new: set[str]  # the ids of those that this scan found


def note(
    project: Project,
    text: str,
    now: float,
    *,
    kind: str | None = None,
    source: str | None = None,
    session: str | None = None,
) -> Signal:
    if len(text) > MAX_NOTE_CHARS:
        raise UptakeError("too_large", f"A note has at most {MAX_NOTE_CHARS:,} characters.", "Shorten it.")
    text = required("content", text)
    kind = kind or phrases.kind_of_note(text) or OBSERVATION
    source = source or (AGENT if is_agents_shell() else PERSON)
    signal = Signal(at=now, kind=kind, source=source, found_by="note", text=text, quote=text, detail={})
    capture.keep(project, [signal], session_for(project, session, now))
    return signals.find(project.store, signal.key) or signal


def scan(project: Project, transcript: Path | None, session: str | None, now: float) -> Scanned:
    """With no `transcript`, the session's own is read."""
    if transcript:
        session = capture.session_of(project, str(transcript), session and storable(session), now)
        new = capture.read(project, str(transcript), session, now)
        reading = capture.reading_of(project, str(transcript), session)
        if reading.rows and not reading.understood:
            hint = "Give a session's transcript, in JSON Lines and UTF-8."
            raise UptakeError("unknown_format", f"No row of {transcript} is understood.", hint)
    else:
        session = current_session(project, session, now)
        new = capture.read_session(project, session, now) if session else []
    if session:
        new += read_by_model(project, session)
    known = signals.of_session(project.store, session)
    if session and not transcript:  # notes made outside any session
        known += signals.of_session(project.store, None)
    pending = [signal for signal in known if signal.state == SignalState.PENDING]
    return Scanned(session, pending, {signal.id for signal in new})


def _report_unheard(project: Project, session: str) -> None:
    unheard = signals.without_prompts(project.store, 0)
    for reading in signals.readings_in(project.store, session):
        if reading.path in unheard:
            project.warn(
                f"No prompt could be read from {reading.path}, so your corrections are missed. "
                "The client may have changed its format: upgrade uptake."
            )


def current_session(project: Project, given: str | None, now: float) -> str | None:
    """The one named or running, else the latest."""
    session = session_for(project, given, now)
    store = project.store
    if given and session and not sessions.find(store, session) and not signals.of_session(store, session):
        hint = "`uptake wrap-up --dry-run` lists those with notes."
        raise UptakeError("not_found", f"There is no session {given!r}.", hint)
    latest = sessions.latest(store)
    return session or (latest.id if latest else None)


def read_by_model(project: Project, session: str) -> list[Signal]:
    from uptake.wrapup.signals import by_model

    _report_unheard(project, session)
    try:
        return by_model.notice(project, session, background=False)
    except UptakeError as error:
        project.warn(f"Only the built-in rules have read the transcript. {error}")
        return []
