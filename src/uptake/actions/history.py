"""`scan --history`: find past sessions, read them here, and send them only once the person has agreed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from uptake.core.clients import CLIENTS
from uptake.core.errors import UptakeError
from uptake.core.options import BUILTIN
from uptake.core.times import parse_duration
from uptake.models.backend import ModelError
from uptake.models.routing import recipient_of
from uptake.project import Project
from uptake.store import past_sessions, signals
from uptake.store.past_sessions import PastSession
from uptake.store.signals import Signal
from uptake.wrapup.history import finding

Progress = Callable[[int, int], None]

_FAILURES_IN_A_ROW = 3


@dataclass
class History:
    sessions: list[PastSession]  # newest first
    unread: list[PastSession]  # by the rules, or by a model that could read them

    @property
    def by_client(self) -> Counter[str]:
        return Counter(CLIENTS[session.agent].title for session in self.sessions)


@dataclass(frozen=True)
class Sending:
    session: PastSession
    recipient: str
    calls: int


@dataclass
class Scan:
    signals: list[Signal] = field(default_factory=list)  # the new ones
    plan: list[Sending] = field(default_factory=list)
    no_recipient: int = 0  # sessions whose provider cannot be reached from here
    sent: int = 0
    failure: UptakeError | None = None

    @property
    def calls(self) -> int:
        return sum(each.calls for each in self.plan)


def find(project: Project, since: str | None, now: float) -> History:
    found = finding.find(project, now - parse_duration(since) if since else 0)
    return History(found, [session for session in found if _is_unread(project, session)])


def _as_read(project: Project, session: PastSession) -> PastSession | None:
    """None if the transcript is new, or has changed since."""
    known = past_sessions.find(project.store, session.id)
    return known if known and known.size == session.size else None


def _is_unread(project: Project, session: PastSession) -> bool:
    known = _as_read(project, session)
    return not known or (not known.is_sent and recipient_of(project, session) is not None)


def read(project: Project, history: History, dry_run: bool, progress: Progress, now: float) -> Scan:
    """Read with the rules, and count the calls that a model would need. Nothing is sent."""
    from uptake.wrapup.history import reading

    scan, done, total = Scan(), 0, sum(session.size for session in history.unread)
    for session in history.unread:
        recipient = recipient_of(project, session)
        try:
            # What was kept for a model is pruned in time, and is then read again.
            if not dry_run and not (
                _as_read(project, session) and signals.readings_in(project.store, session.id)
            ):
                scan.signals += reading.by_rules(project, session, now)
            if recipient:
                calls = (
                    reading.foresee_calls(project, session, now)
                    if dry_run
                    else reading.calls_for(project, session)
                )
                if calls:
                    scan.plan.append(Sending(session, recipient, calls))
                elif not dry_run:
                    _mark_sent(project, session)
            elif project.backend != BUILTIN:
                scan.no_recipient += 1
        except (OSError, UptakeError) as error:
            project.warn(f"{session.transcript} was not read. {error}")
        progress(done := done + session.size, total)
    return scan


def send(project: Project, scan: Scan, progress: Progress) -> None:
    """Calling this is the person's consent to `scan.plan`. What fails is left for the next scan."""
    from uptake.models.call import OUTAGES
    from uptake.wrapup.signals import by_model

    with project.store.writing():
        for each in scan.plan:
            past_sessions.put(project.store, each.session.but(recipient=each.recipient))
    done = 0
    failures: Counter[str] = (
        Counter()
    )  # in a row, of each recipient: one that is down must not stop the others
    for each in scan.plan:
        progress(done, scan.calls)
        done += each.calls
        if failures[each.recipient] >= _FAILURES_IN_A_ROW:
            continue
        try:
            scan.signals += by_model.notice(project, each.session.id, background=False)
        except ModelError as error:
            scan.failure = error
            failures[each.recipient] += _FAILURES_IN_A_ROW if error.code in OUTAGES else 1
        else:
            _mark_sent(project, each.session)
            scan.sent += 1
            failures[each.recipient] = 0


def _mark_sent(project: Project, session: PastSession) -> None:
    if known := past_sessions.find(project.store, session.id):
        past_sessions.put(project.store, known.but(is_sent=True))


def has_signals_waiting(project: Project) -> bool:
    return bool(past_sessions.with_signals_waiting(project.store))
