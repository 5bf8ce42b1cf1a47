"""What a session did and what comes next, for the session after it."""

from __future__ import annotations

from uptake.core.record import Record
from uptake.store.database import Store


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
    row = store.row("SELECT session, at, summary, next FROM handover WHERE session = ?", session)
    return Handover(id="", learned=None, lesson=None, **row) if row else None
