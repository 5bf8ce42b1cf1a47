"""Which lessons the agent was given, and why."""

from __future__ import annotations

from uptake.core.record import Record
from uptake.store.database import Store


class Delivery(Record):
    id: str
    lesson: str
    handle: str
    digest: str
    session: str
    context: str
    turn: str | None
    at: float
    moment: str
    reason: str
    tokens: int


class Held(Record):
    session: str
    context: str
    lesson: int
    at: float
    moment: str
    reason: str


def add(store: Store, delivery: Delivery) -> None:
    store.insert("delivery", vars(delivery))


def _select(store: Store, clauses: str, *values: object) -> list[Delivery]:
    return [Delivery(**row) for row in store.rows(f"SELECT * FROM delivery {clauses}", *values)]


def in_context(store: Store, session: str, context: str) -> list[Delivery]:
    return _select(store, "WHERE session = ? AND context = ?", session, context)


def in_turn(store: Store, session: str, turn: str) -> list[Delivery]:
    return _select(store, "WHERE session = ? AND turn = ? ORDER BY id DESC", session, turn)


def latest(store: Store, limit: int, session: str | None = None) -> list[Delivery]:
    return _select(store, "WHERE session = coalesce(?, session) ORDER BY id DESC LIMIT ?", session, limit)


def of_lesson(store: Store, lesson: str) -> list[Delivery]:
    return _select(store, "WHERE lesson = ? ORDER BY id", lesson)


def totals(store: Store, since: float, session: str | None) -> dict[str, int]:
    sql = """SELECT count(*) AS deliveries, count(DISTINCT lesson) AS lessons,
             coalesce(sum(tokens), 0) AS tokens
             FROM delivery WHERE at >= ? AND session = coalesce(?, session)"""
    return dict(store.rows(sql, since, session)[0])


def hold(store: Store, held: Held) -> None:
    store.insert("held_delivery", vars(held), "REPLACE")


def held(store: Store, session: str, context: str, since: float) -> list[Held]:
    sql = "SELECT * FROM held_delivery WHERE session = ? AND context = ? AND at > ? ORDER BY at"
    return [Held(**row) for row in store.rows(sql, session, context, since)]


def release(store: Store, session: str, context: str, lesson: int) -> None:
    store.run(
        "DELETE FROM held_delivery WHERE session = ? AND context = ? AND lesson = ?", session, context, lesson
    )
