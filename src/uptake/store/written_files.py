"""Which exports a store has written, and how much it held then."""

from __future__ import annotations

from typing import NamedTuple

from uptake.store import state
from uptake.store.database import Store


class Extent(NamedTuple):
    records: int
    purges: int  # only a purge rightly leaves fewer records

    def covers(self, earlier: Extent) -> bool:
        return self.records >= earlier.records or self.purges > earlier.purges


def extent(store: Store) -> Extent:
    tables = ("revision", "question", "attempt", "grade", "model_call")
    records = sum(store.value(f"SELECT count(*) FROM {table}") for table in tables)
    return Extent(records, store.value("SELECT count(*) FROM tombstone"))


def note(store: Store, place: str, digest: str, extents: list[Extent]) -> None:
    with store.writing():
        state.put(store, f"exported:{place}", [digest, extents])


def noted(store: Store, place: str) -> tuple[str, list[Extent]]:
    digest, extents = state.get(store, f"exported:{place}", ["", []])
    return digest, [Extent(*each) for each in extents]
