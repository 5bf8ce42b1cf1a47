"""The tool calls that broke a check: those that were refused, and those with which the agent went ahead."""

from __future__ import annotations

from uptake.core.record import Record
from uptake.store.database import Store

REFUSED, OVERRIDDEN = "refused", "overridden"


class Refusal(Record):
    id: str
    lesson: str
    handle: str
    session: str
    context: str
    at: float
    outcome: str
    text: str


def add(store: Store, refusal: Refusal) -> None:
    store.insert("refusal", vars(refusal))


def _select(store: Store, clauses: str, *values: object) -> list[Refusal]:
    return [Refusal(**row) for row in store.rows(f"SELECT * FROM refusal {clauses} ORDER BY at", *values)]


def in_context(store: Store, lesson: str, session: str, context: str) -> list[Refusal]:
    return _select(store, "WHERE lesson = ? AND session = ? AND context = ?", lesson, session, context)


def of_lesson(store: Store, lesson: str) -> list[Refusal]:
    return _select(store, "WHERE lesson = ?", lesson)


def since(store: Store, start: float, session: str | None = None) -> list[Refusal]:
    return _select(store, "WHERE at >= ? AND session = coalesce(?, session)", start, session)
