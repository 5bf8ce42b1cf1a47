"""What a session did and what comes next, for the session after it."""

from __future__ import annotations

from uptake.core.record import Record
from uptake.store.database import Store

_LATE = 600  # seconds into a session for which a note is still news


class Handover(Record):
    id: str
    session: str | None
    at: float
    summary: str
    learned: str | None
    next: str | None
    lesson: str | None


def add(store: Store, closing: Handover) -> None:
    store.insert("closing", vars(closing))


def latest(store: Store, limit: int = 1) -> list[Handover]:
    return [Handover(**row) for row in store.rows("SELECT * FROM closing ORDER BY id DESC LIMIT ?", limit)]


def write(store: Store, session: str, at: float, summary: str, next: str | None) -> None:
    """A model's note. It replaces the one that was written earlier in that session."""
    store.insert("handover", {"session": session, "at": at, "summary": summary, "next": next}, "REPLACE")


def written_for(store: Store, session: str) -> Handover | None:
    return next(iter(_written(store, "WHERE session = ?", session)), None)


def written_before(store: Store, session: str) -> list[Handover]:
    """The latest notes of sessions that started before this one."""
    earlier = "JOIN session ON session.id = session WHERE number < (SELECT number FROM session WHERE id = ?)"
    return _written(store, f"{earlier} ORDER BY at DESC LIMIT 10", session)


def awaited_by(store: Store, session: str, now: float) -> bool:
    """Whether the session is young, and a model has written a note that may be for it."""
    sql = "SELECT 1 FROM session WHERE id = ? AND started_at > ? AND EXISTS (SELECT 1 FROM handover)"
    return bool(store.row(sql, session, now - _LATE))


def exist(store: Store) -> bool:
    return bool(store.row("SELECT 1 FROM closing UNION ALL SELECT 1 FROM handover LIMIT 1"))


def _written(store: Store, clauses: str, session: str) -> list[Handover]:
    rows = store.rows(f"SELECT session, at, summary, next FROM handover {clauses}", session)
    return [Handover(id="", learned=None, lesson=None, **row) for row in rows]
