"""Drafted checks, and what the person decided on each."""

from __future__ import annotations

import json
from typing import Any

from uptake.core.record import Record
from uptake.store.database import Store

DECLINED, WAITING, APPROVED, REJECTED = "declined", "waiting", "approved", "rejected"
_AS_JSON = ("enforce", "trial")
_LATEST_APPROVAL = "SELECT coalesce(max(rowid), 0) FROM approval"


class Draft(Record):
    lesson: str
    said: str
    by_model: bool
    state: str
    enforce: dict[str, str]
    trial: dict[str, Any]
    proposal: str | None = None
    follows: int | None = None


def put(store: Store, draft: Draft) -> None:
    fields = {name: getattr(draft, name) for name in Draft.__annotations__}
    store.insert("drafted_check", fields | {name: json.dumps(fields[name]) for name in _AS_JSON}, "REPLACE")


def _select(store: Store, where: str, *values: object) -> list[Draft]:
    rows = store.rows(f"SELECT * FROM drafted_check WHERE {where} ORDER BY rowid", *values)
    return [Draft(**{**row, **{name: json.loads(row[name]) for name in _AS_JSON}}) for row in rows]


def find(store: Store, lesson: str) -> Draft | None:
    return next(iter(_select(store, "lesson = ?", lesson)), None)


def waiting(store: Store) -> list[Draft]:
    return _select(store, "state = ?", WAITING)


def set_trial(store: Store, lesson: str, trial: dict[str, Any]) -> None:
    store.run("UPDATE drafted_check SET trial = ? WHERE lesson = ?", json.dumps(trial), lesson)


def approve(store: Store, draft: Draft, proposal: str | None) -> None:
    follows = None if proposal else store.value(_LATEST_APPROVAL)
    put(store, draft.but(state=APPROVED, proposal=proposal, follows=follows))


def approved_with(store: Store, proposal: str) -> Draft | None:
    return next(iter(_select(store, "proposal = ?", proposal)), None)


def approved_last(store: Store) -> Draft | None:
    """The latest that was approved alone, unless a proposal has been approved since."""
    return next(reversed(_select(store, f"follows >= ({_LATEST_APPROVAL})")), None)
