"""`note` and `scan`."""

from __future__ import annotations

from pathlib import Path

import click

from uptake.agents import is_agents_shell
from uptake.cli.framework import Data, Run, command, text_from
from uptake.core.errors import UptakeError
from uptake.core.plain_text import count, one_line, storable
from uptake.core.times import timestamp
from uptake.lessons.owning_session import session_for
from uptake.store import sessions, signals
from uptake.store.signals import Signal, SignalState
from uptake.wrapup.signals import capture


def signal_data(signal: Signal) -> Data:
    plain = ("kind", "text", "quote", "source", "session", "state", "outcome", "hindsight", "found_by")
    return {
        "id": signal.handle,
        **{name: getattr(signal, name) for name in plain},
        "at": timestamp(signal.at),
    }


def show_signal(run: Run, signal: Signal) -> None:
    run.say(signal.handle, end="", fg="cyan")
    run.say(f" · {signal.kind.replace('_', ' ')} · from the {signal.source}", dim=True)
    run.paragraph(one_line(signal.text), "  ")


def current_session(run: Run, given: str | None) -> str | None:
    """The one named or running, else the latest."""
    session = session_for(run.project, given, run.now)
    if (
        given
        and session
        and not sessions.find(run.project.store, session)
        and not signals.of_session(run.project.store, session)
    ):
        raise UptakeError(
            "not_found",
            f"There is no session {given!r}.",
            "`uptake wrap-up --dry-run` lists those with signals.",
        )
    latest = sessions.latest(run.project.store)
    return session or (latest.id if latest else None)


def notice(run: Run, session: str) -> list[Signal]:
    from uptake.wrapup.signals import by_model

    try:
        return by_model.notice(run.project, session, background=False)
    except UptakeError as error:
        run.project.warn(f"Only the built-in rules have read the transcript. {error}")
        return []


@command("note", free_text=True)
@click.argument("text", nargs=-1, required=True)
@click.option(
    "--kind", type=click.Choice(signals.KINDS, case_sensitive=False), help="Default: judged from its words."
)
@click.option(
    "--source",
    type=click.Choice(signals.SOURCES, case_sensitive=False),
    help="Default: person, or agent when it runs this.",
)
@click.option("--session", metavar="ID", help="Default: the one that is running.")
def note_command(
    run: Run, text: tuple[str, ...], kind: str | None, source: str | None, session: str | None
) -> Data:
    """Jot something down for the next wrap-up. It is not a lesson yet, and the agent is not given it.

    \b
    uptake note "Maybe the report job holds the lock"
    """
    source = source or (signals.AGENT if is_agents_shell() else signals.PERSON)
    session = session_for(run.project, session, run.now)
    signal = capture.note(
        run.project, text_from(text, capture.MAX_NOTE_CHARS), kind, source, session, run.now
    )
    run.say(f"Noted {signal.handle} as a {signal.kind.replace('_', ' ')}, for `uptake wrap-up`.")
    return {"signals": [signal_data(signal)]}


@command("scan")
@click.option(
    "--transcript",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Read this transcript, and not the session's own.",
)
@click.option("--session", metavar="ID", help="Default: the one that is running, else the latest.")
def scan_command(run: Run, transcript: Path | None, session: str | None) -> Data:
    """Capture a session's signals now, and list those that wait for a wrap-up."""
    project = run.project
    if transcript:
        session = capture.session_of(project, str(transcript), session and storable(session), run.now)
        new = capture.read(project, str(transcript), session, run.now)
        reading = capture.reading_of(project, str(transcript), session)
        if reading.rows and not reading.understood:
            raise UptakeError(
                "unknown_format",
                f"No row of {transcript} is understood.",
                "Give a session's transcript, in JSON Lines and UTF-8.",
            )
    else:
        session = current_session(run, session)
        new = capture.read_session(project, session, run.now) if session else []
    fresh = {signal.id for signal in new + (notice(run, session) if session else [])}
    known = signals.of_session(project.store, session)
    if session and not transcript:  # notes made outside any session
        known += signals.of_session(project.store, None)
    pending = [signal for signal in known if signal.state == SignalState.PENDING]
    for signal in pending:
        show_signal(run, signal)
    total = f"\n{count(len(pending), 'signal')} for `uptake wrap-up`, {len(fresh)} of them new."
    run.say(total if pending else "No signal waits in this session.")
    return {
        "session": session,
        "signals": [signal_data(signal) | {"new": signal.id in fresh} for signal in pending],
    }
