"""Sessions that no hook saw. One that is resumed under the hooks becomes an ordinary session."""

from __future__ import annotations

from uptake.store.database import Store
from uptake.store.sessions import Session
from uptake.store.signals import PERSON, RULES, SignalState

IDS = "(SELECT id FROM past_session WHERE id NOT IN (SELECT id FROM session))"
_COLUMNS = ("id", "agent", "seen_at", "worktree", "provider", "transcript", "size", "recipient", "is_sent")


class PastSession(Session):
    transcript: str
    size: int
    recipient: str | None = None
    is_sent: bool = False
    # What only hooks know.
    number: int = 0
    started_at: float = 0
    ended_at: float | None = None
    attended: bool = True
    turn: str | None = None
    early_calls: int = 0
    watched: int | None = None


def find(store: Store, id: str | None) -> PastSession | None:
    sql = "SELECT * FROM past_session WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM session WHERE id = ?1)"
    row = store.row(sql, id)
    return PastSession(**row) if row else None


def put(store: Store, session: PastSession) -> None:
    store.insert("past_session", {name: getattr(session, name) for name in _COLUMNS}, "REPLACE")


def with_signals_waiting(store: Store) -> list[str]:
    sql = f"SELECT DISTINCT session FROM signal WHERE state = ? AND session IN {IDS}"
    return store.column(sql, SignalState.PENDING)


def drop_routine_signals(store: Store, id: str) -> None:
    """Errors that came and went, and the agent's guesses. A model finds those that matter by itself."""
    sql = "DELETE FROM signal WHERE session = ? AND state = ? AND found_by = ? AND source != ?"
    store.run(sql, id, SignalState.PENDING, RULES, PERSON)
