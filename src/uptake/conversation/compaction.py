"""Tell when the agent's context is new, for a client that says nothing after it compacts."""

from __future__ import annotations

import os

from uptake.store import jobs, sessions
from uptake.store.jobs import JobKind

TYPE_CHECKING = False
if TYPE_CHECKING:
    from uptake.agents.turn import Turn

_CHUNK_BYTES = 1 << 20
_MAX_BYTES = 16 * _CHUNK_BYTES  # of one turn's rows; a compaction before those goes unnoticed


def watch_from_here(turn: Turn) -> None:
    """The agent has what it needs of all that the transcript holds so far."""
    sessions.update(turn.store, turn.session, watched=_size(turn))


def is_context_new(turn: Turn) -> bool:
    """Whether the session has just started, or has been compacted since the last prompt."""
    session = sessions.find(turn.store, turn.session)
    if session is None or session.watched is None:
        return True
    if not _has_mark(turn, max(session.watched, _size(turn) - _MAX_BYTES)):
        return False
    # This comes before the prompt's own writes, so that its lessons are chosen for the new context.
    with turn.store.writing():
        sessions.note_compaction(turn.store, turn.session, turn.now)
        sessions.update(turn.store, turn.session, watched=None)
        jobs.enqueue(turn.store, JobKind.READ_TRANSCRIPT, turn.session, turn.now)
    return True


def _size(turn: Turn) -> int:
    path = turn.event.transcript or ""
    return os.path.getsize(path) if os.path.isfile(path) else 0


def _has_mark(turn: Turn, start: int) -> bool:
    path, mark = turn.event.transcript or "", turn.event.compaction_mark.encode()
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    with open(path, "rb") as file:
        for offset in range(start, _size(turn), _CHUNK_BYTES):
            file.seek(offset)
            if mark in file.read(_CHUNK_BYTES + len(mark)):
                return True
    return False
