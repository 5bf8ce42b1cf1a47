"""A model's suspicion that the behaviour which a question asks about was not intended."""

from __future__ import annotations

from enum import StrEnum

from uptake.core.plain_text import clean
from uptake.core.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from uptake.store.database import Store


class ConcernState(StrEnum):
    OPEN = "open"
    DISMISSED = "dismissed"
    FIXED = "fixed"
    NOT_REPRODUCED = "not_reproduced"


class Concern(Record):
    question: str
    at: float
    text: str  # it gives the answer away
    state: ConcernState = ConcernState.OPEN
    closed_at: float | None = None


def add(store: Store, question: str, text: str, now: float) -> None:
    store.insert("concern", {"question": question, "at": now, "text": clean(text)})


def find(store: Store, question: str) -> Concern | None:
    row = store.row("SELECT * FROM concern WHERE question = ?", question)
    return Concern(**row) if row else None


def still_open(store: Store) -> list[Concern]:
    """Oldest first."""
    sql = "SELECT * FROM concern WHERE state = ? ORDER BY question"
    return [Concern(**row) for row in store.rows(sql, ConcernState.OPEN)]


def close(store: Store, question: str, state: ConcernState, now: float) -> bool:
    """False if it was closed already: the first word on a concern is the last."""
    sql = "UPDATE concern SET state = ?1, closed_at = ?2 WHERE question = ?3 AND state = ?4 AND ?1 != ?4"
    return store.run(sql, state, now, question, ConcernState.OPEN) > 0
