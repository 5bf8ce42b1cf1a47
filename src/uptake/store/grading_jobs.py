"""The jobs that grade answers, as seen by those who are waiting for them."""

from __future__ import annotations

import json

from uptake.store import state
from uptake.store.jobs import GRADING, MAY_RUN, Job, JobKind

TYPE_CHECKING = False
if TYPE_CHECKING:
    from uptake.store.database import Store

_LATE = "grader_is_late"


def next_due(store: Store, provider: str, now: float) -> Job | None:
    """Whatever more urgent jobs there are."""
    sql = f"""SELECT * FROM job WHERE {MAY_RUN} AND due_at <= ?2 AND kind IN (?3, ?4)
             ORDER BY priority, id LIMIT 1"""
    row = store.row(sql, provider, now, *GRADING)
    return (
        Job(**{**row, "kind": JobKind(row["kind"]), "payload": json.loads(row["payload"])}) if row else None
    )


def is_under_way(store: Store, key: str) -> bool:
    """Whether the job with this key is running or about to, and has met no obstacle."""
    return bool(
        store.row("SELECT 1 FROM job WHERE kind IN (?, ?) AND key = ? AND cause IS NULL", *GRADING, key)
    )


def is_late(store: Store) -> bool:
    """A turn has waited for the grader in vain, and it has not replied since."""
    return bool(state.get(store, _LATE))


def set_late(store: Store, late: bool) -> None:
    if late != is_late(store):
        state.put(store, _LATE, late)
