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
