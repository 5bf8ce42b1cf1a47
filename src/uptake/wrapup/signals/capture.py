"""Capture signals: from a note, or from what a transcript has gained since it was last read."""

from __future__ import annotations

import hashlib
import os
import re
from collections import defaultdict, deque
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain

from uptake.core.plain_text import storable
from uptake.core.provider import current_provider
from uptake.core.times import DAY
from uptake.project import Project
from uptake.store import questions, sessions, signals
from uptake.store.signals import PERSON, Reading, Signal
from uptake.wrapup.signals import sources
from uptake.wrapup.signals.by_rules import Watcher
from uptake.wrapup.signals.excerpt import Excerpt
from uptake.wrapup.signals.transcripts import Transcript, origin_of, require_file

MAX_PENDING = 200  # from each source in one session: more would never be reviewed
_SAVED_EVERY = 50_000_000  # bytes, so that a long read which is killed goes on from there
_PICKED_UP_WITHIN = 14 * DAY


def key_of(signal: Signal, session: str | None) -> str:
    words = " ".join(re.findall(r"\w+", signal.quote.casefold()))
    return hashlib.sha256(f"{session}\n{signal.kind}\n{words}".encode()).hexdigest()[:32]


def keep(project: Project, found: Iterable[Signal], session: str | None) -> list[Signal]:
    """Store those that are new."""
    store, kept = project.store, []
    with store.writing():
        for signal in found:
            signal.session, signal.key = session, key_of(signal, session)
            if signals.add(store, signal):
                kept.append(signal)
    return kept


def reading_of(project: Project, path: str, session: str) -> Reading:
    return signals.reading_of(project.store, storable(os.path.realpath(path)), session)


def read(project: Project, path: str, session: str, now: float) -> list[Signal]:
    """The new signals that the rules find. What a model should see is saved for it."""
    from filelock import FileLock

    with FileLock(project.home / "capture.lock"):
        reading = reading_of(project, path, session)
        earlier = {signal.id for signal in signals.of_session(project.store, reading.session)}
        transcript = Transcript(path, reading)
        watcher = Watcher(project.repo, project.settings["privacy.ignore"], reading.memory, now)
        excerpt = Excerpt(reading.excerpt, watcher.name_path, now)
        found: dict[str, deque[Signal]] = defaultdict(lambda: deque(maxlen=MAX_PENDING))

        def save() -> None:
            said = _first_hand(project, chain(*found.values()), reading.session)
            reading.at, reading.memory, reading.excerpt = now, watcher.memory(), excerpt.saved()
            with project.store.writing():
                keep(project, said, reading.session)
                signals.discard_oldest(project.store, reading.session, MAX_PENDING)
                signals.save_reading(project.store, transcript.bookmarked())
            found.clear()

        save_at = reading.offset + _SAVED_EVERY
        for steps in transcript.rows():
            for step in steps:
                if (seen := watcher.see(step)) is not None:
                    excerpt.add(step)
                    for signal in seen:
                        found[signal.source].append(signal)
            if reading.offset > save_at:
                save()
                save_at = reading.offset + _SAVED_EVERY
        save()
        return [each for each in signals.of_session(project.store, reading.session) if each.id not in earlier]


def _first_hand(project: Project, found: Iterable[Signal], session: str) -> list[Signal]:
    """Not echoes, answers to uptake's questions ("No, it returns…"), or what a forked session inherited."""
    from uptake.wrapup.signals.echoes import Echoes

    store, echoes, found = project.store, Echoes(project), sorted(found, key=lambda signal: signal.at)
    known = signals.said_between(store, found[0].at, found[-1].at) if found else set()
    return [
        signal
        for signal in found
        if (signal.at, signal.quote) not in known
        and not echoes.holds(signal)
        and not (signal.source == PERSON and questions.is_answer(store, session, signal.quote))
    ]


def read_session(project: Project, session: str, now: float) -> list[Signal]:
    known = sessions.find(project.store, session)
    if not known or not known.transcript or not sources.exists(known.transcript):
        return []
    there = project.in_worktree(known.worktree) if os.path.isdir(known.worktree) else project
    return read(there, known.transcript, session, now)


def pick_up(project: Project, but: str | None, now: float) -> None:
    """Read what other sessions left unread, as when their client crashed."""
    for session in sessions.with_transcripts(project.store, now - _PICKED_UP_WITHIN):
        path = session.transcript or ""
        if session.id == but or not sources.exists(path):
            continue
        with suppress(OSError):  # one transcript that cannot be read must not hide the others
            if sources.has_more(path, reading_of(project, path, session.id)):
                read_session(project, session.id, now)


def session_of(project: Project, path: str, given: str | None, now: float) -> str:
    """The session of a transcript that someone names. One that uptake never saw is added."""
    store = project.store
    require_file(path)
    named = sessions.names_of(store, given)[0] if given else None
    client, own = origin_of(path)
    session = (
        reading_of(project, path, "").session
        or named
        or storable(own or os.path.splitext(os.path.basename(path))[0])[:200]
    )
    if not sessions.find(store, session):
        with store.writing():
            sessions.see(store, session, client or "unknown", project.root, True, current_provider(), now)
            sessions.update(store, session, ended_at=now, transcript=storable(os.path.realpath(path)))
    return session
