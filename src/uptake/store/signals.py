"""Signals, and how far each transcript has been read for them."""

from __future__ import annotations

import json
from enum import StrEnum

from uptake.core.ids import new_id
from uptake.core.plain_text import storable
from uptake.core.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from uptake.store.database import Store

KINDS = FAILED, CORRECTION, HYPOTHESIS, CHANGE, DISCOVERY, OBSERVATION, FRUSTRATION = (
    "failed_attempt", "correction", "hypothesis", "change_of_direction", "discovery", "process_observation",
    "frustration",
)  # fmt: skip
SOURCES = PERSON, AGENT, ENVIRONMENT = "person", "agent", "environment"
RULES, LEARNING_LOOP = "rules", "learning-loop"  # what found it, if no model or note did


class HypothesisOutcome(StrEnum):
    """Whether a suspected cause turned out to be the real one."""

    CONFIRMED = "confirmed"
    DISPROVED = "disproved"
    OPEN = "open"


class SignalState(StrEnum):
    """Whether a wrap-up has dealt with a signal."""

    PENDING = "pending"
    WRAPPED = "wrapped"
    DISCARDED = "discarded"


class Signal(Record):
    id: str = ""
    handle: str = ""
    key: str = ""
    session: str | None = None
    at: float
    kind: str
    source: str
    found_by: str = RULES
    text: str
    quote: str
    detail: dict[str, Any]
    state: SignalState = SignalState.PENDING
    offered: bool = False
    outcome: str | None = None
    hindsight: str | None = None


class Reading(Record):
    path: str
    session: str
    at: float = 0
    offset: int = 0
    tail: str = ""
    rows: int = 0
    understood: int = 0
    memory: dict[str, Any]
    excerpt: list[list[Any]]


def add(store: Store, signal: Signal) -> bool:
    """False if it is known. Its text must be redacted already."""
    signal.id = new_id(signal.at)
    with store.writing():
        signal.handle = store.new_handle("signal", "s", signal.id)
        fields = {name: getattr(signal, name) for name in Signal.__annotations__}
        return store.insert("signal", fields | {"detail": json.dumps(signal.detail)}, "IGNORE")


def _select(store: Store, where: str, *values: object) -> list[Signal]:
    rows = store.rows(f"SELECT * FROM signal WHERE {where} ORDER BY at, rowid", *values)
    return [Signal(**{**row, "detail": json.loads(row["detail"])}) for row in rows]


def find(store: Store, name: str) -> Signal | None:
    """By handle, id or key."""
    name = storable(name).strip().lower()
    return next(iter(_select(store, "handle IN (?1, 's-' || ?1) OR id = ?1 OR key = ?1", name)), None)


def of_session(store: Store, session: str | None) -> list[Signal]:
    return _select(store, "session IS ? AND state != ?", session, SignalState.DISCARDED)


def waiting(store: Store) -> list[dict[str, Any]]:
    """Each session with pending signals: its id, their count and the time of the last. Newest first."""
    sql = """SELECT session, count(*) AS count, max(at) AS at FROM signal
             WHERE state = ? GROUP BY 1 ORDER BY 3 DESC"""
    return [dict(row) for row in store.rows(sql, SignalState.PENDING)]


def said_between(store: Store, first: float, last: float) -> set[tuple[float, str]]:
    """The time and quote of each signal then, in any session."""
    rows = store.rows("SELECT at, quote FROM signal WHERE at BETWEEN ? AND ?", first, last)
    return {(row["at"], row["quote"]) for row in rows}


def discard_oldest(store: Store, session: str, most: int) -> None:
    """Of what the rules found, leave the latest `most` from each source waiting."""
    store.run(
        """UPDATE signal SET state = ? WHERE id IN (SELECT id FROM (
             SELECT id, row_number() OVER (PARTITION BY source ORDER BY rowid DESC) AS place FROM signal
             WHERE session = ? AND state = ? AND found_by = 'rules') WHERE place > ?)""",
        SignalState.DISCARDED,
        session,
        SignalState.PENDING,
        most,
    )


def take_unoffered(store: Store, but: str) -> int:
    """Pending signals of other sessions that nobody has been told of. Now they have."""
    sql = "UPDATE signal SET offered = 1 WHERE state = ? AND offered = 0 AND session != ?"
    return store.run(sql, SignalState.PENDING, but)


def set_state(store: Store, changed: Iterable[Signal], state: SignalState) -> None:
    store.executemany("UPDATE signal SET state = ? WHERE id = ?", [(state, signal.id) for signal in changed])


def describe(store: Store, signal: Signal) -> None:
    sql = "UPDATE signal SET text = ?, detail = ? WHERE id = ?"
    store.run(sql, signal.text, json.dumps(signal.detail), signal.id)


def resolve(store: Store, signal: Signal) -> None:
    sql = "UPDATE signal SET outcome = ?, hindsight = ? WHERE id = ?"
    store.run(sql, signal.outcome, signal.hindsight, signal.id)


def readings(store: Store) -> list[Reading]:
    return _readings(store, "1")


def _readings(store: Store, where: str, *values: object) -> list[Reading]:
    rows = store.rows(f"SELECT * FROM reading WHERE {where}", *values)
    return [
        Reading(**{**row, "memory": json.loads(row["memory"]), "excerpt": json.loads(row["excerpt"])})
        for row in rows
    ]


def readings_in(store: Store, session: str) -> list[Reading]:
    return _readings(store, "session = ?", session)


def reading_of(store: Store, path: str, session: str) -> Reading:
    return next(
        iter(_readings(store, "path = ?", path)), Reading(path=path, session=session, memory={}, excerpt=[])
    )


def save_reading(store: Store, reading: Reading) -> None:
    fields = {name: getattr(reading, name) for name in Reading.__annotations__}
    store.insert(
        "reading", fields | {name: json.dumps(fields[name]) for name in ("memory", "excerpt")}, "REPLACE"
    )


def not_understood(store: Store, since: float) -> list[str]:
    return store.column("SELECT path FROM reading WHERE rows > 0 AND understood = 0 AND at > ?", since)


def without_prompts(store: Store, since: float) -> list[str]:
    """Transcripts in which the agent worked, or that are long, and nothing was read as the person's."""
    sql = """SELECT path FROM reading WHERE understood > 0 AND at > ? AND json_extract(memory, '$.heard') = 0
             AND (json_extract(memory, '$.acted') OR rows > 50)"""
    return store.column(sql, since)
