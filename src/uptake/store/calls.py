"""The ledger of model calls, from which the call budget is counted."""

from __future__ import annotations

from collections.abc import Mapping

from uptake.core.ids import new_id
from uptake.core.times import DAY, HOUR
from uptake.store import past_sessions
from uptake.store.database import Store

# The person agrees to the calls for past sessions by their number, so the budget leaves them out.
_BUDGETED = f"charged AND coalesce(session, '') NOT IN {past_sessions.IDS}"


def next_call_at(store: Store, per_hour: int, per_day: int, now: float, background: bool = False) -> float:
    """When the budget next allows a call: `now`, later, or infinity. It may count background calls alone."""
    among = "AND id IN (SELECT id FROM background_call)" if background else ""
    earliest = now
    for limit, window in ((per_hour, HOUR), (per_day, DAY)):
        if limit <= 0:
            return float("inf")
        sql = f"""SELECT at FROM model_call WHERE {_BUDGETED} AND at > ? AND at < ? {among}
                  ORDER BY at DESC LIMIT 1 OFFSET ?"""
        if (blocking := store.value(sql, now - window, now + window, limit - 1)) is not None:
            earliest = max(earliest, blocking + window)
    return earliest


def used_since(store: Store, since: float) -> int:
    return int(store.value(f"SELECT count(*) FROM model_call WHERE {_BUDGETED} AND at > ?", since))


def charge(
    store: Store, purpose: str, backend: str, session: str | None, now: float, background: bool = False
) -> str:
    id = new_id(now)
    store.insert(
        "model_call", {"id": id, "at": now, "session": session, "purpose": purpose, "backend": backend}
    )
    if background:
        store.run("DELETE FROM background_call WHERE at < ?", now - DAY)
        store.insert("background_call", {"id": id, "at": now})
    return id


def complete(store: Store, id: str, fields: Mapping[str, object]) -> None:
    assignments = ", ".join(f"{name} = ?" for name in fields)
    store.run(f"UPDATE model_call SET {assignments} WHERE id = ?", *fields.values(), id)
