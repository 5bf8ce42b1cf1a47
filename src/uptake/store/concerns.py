"""A model's suspicion that the behaviour which a question asks about was not intended."""

from __future__ import annotations

from enum import StrEnum

from uptake.core.plain_text import clean
from uptake.core.record import Record
from uptake.store.questions import DISPROVED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from uptake.store.database import Store


class ConcernState(StrEnum):
    OPEN = "open"
    DISMISSED = "dismissed"
    FIXED = "fixed"
    NOT_REPRODUCED = "not_reproduced"

    @property
    def in_words(self) -> str:
        return self.replace("_", " ")


class Concern(Record):
    question: str
    at: float
    text: str  # it gives the answer away. Empty if the person raised the concern
    head: str | None = None
    mentioned: bool = False
    state: ConcernState = ConcernState.OPEN
    closed_at: float | None = None


def add(store: Store, question: str, text: str, now: float, head: str | None) -> None:
    store.insert("concern", {"question": question, "at": now, "text": clean(text), "head": head})


def find(store: Store, question: str) -> Concern | None:
    row = store.row("SELECT * FROM concern WHERE question = ?", question)
    return Concern(**{**row, "state": ConcernState(row["state"])}) if row else None


def suspicion(store: Store, question: str) -> str | None:
    """What the model suspects, while that is open."""
    concern = find(store, question)
    return concern.text if concern and concern.text and concern.state == ConcernState.OPEN else None


def disproved_handles(store: Store) -> list[str]:
    return store.column(f"SELECT handle FROM question WHERE id IN {DISPROVED}")


def any_unmentioned(store: Store) -> bool:
    return bool(store.row("SELECT 1 FROM concern WHERE state = ? AND NOT mentioned", ConcernState.OPEN))


def note_mentioned(store: Store, questions: list[str]) -> None:
    for question in questions:
        store.run("UPDATE concern SET mentioned = 1 WHERE question = ?", question)


def still_open(store: Store) -> list[Concern]:
    """Oldest first."""
    sql = "SELECT * FROM concern WHERE state = ? ORDER BY question"
    return [Concern(**row) for row in store.rows(sql, ConcernState.OPEN)]


def close(store: Store, question: str, state: ConcernState, now: float) -> bool:
    """False if it was closed already: the first word on a concern is the last, unless the key is false."""
    sql = """UPDATE concern SET state = ?1, closed_at = ?2
             WHERE question = ?3 AND ?1 NOT IN (state, ?4) AND (state = ?4 OR ?1 = ?5)"""
    return store.run(sql, state, now, question, ConcernState.OPEN, ConcernState.NOT_REPRODUCED) > 0
