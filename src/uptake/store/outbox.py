"""The records that a server has not been sent yet."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from typing import NamedTuple

from uptake.store import records
from uptake.store.database import Store
from uptake.store.records import KINDS, Fields

_SYNCED = [name for name, kind in KINDS.items() if kind.synced]


class Batch(NamedTuple):
    records: list[tuple[str, Fields]]
    mark: int  # for `clear`, once they are sent; 0 if nothing waits


def is_kept(store: Store) -> bool:
    """Whether this store syncs with a server."""
    return bool(store.row("SELECT 1 FROM sqlite_master WHERE type = 'trigger' AND name LIKE 'outbox%'"))


def start_over(store: Store) -> None:
    """Queue the whole record, and from now on each change to it.

    The triggers are no part of the schema, since every hook would pay for reading them.
    """
    with store.writing():
        store.run("DELETE FROM outbox")
        for kind in _SYNCED:
            table, changes = records.table_of(kind), KINDS[kind].changes
            store.run(
                f"INSERT INTO outbox (kind, key) SELECT ?, key FROM ({records.keys(store, kind)})", kind
            )
            note = (
                f"BEGIN INSERT INTO outbox (kind, key) VALUES ('{kind}', {records.key_sql(kind, 'new')}); END"
            )
            store.run(f"CREATE TRIGGER IF NOT EXISTS outbox_new_{kind} AFTER INSERT ON {table} {note}")
            if changes:
                differs = " OR ".join(f"new.{name} IS NOT old.{name}" for name in changes)
                store.run(
                    f"CREATE TRIGGER IF NOT EXISTS outbox_changed_{kind} AFTER UPDATE ON {table} "
                    f"WHEN {differs} {note}"
                )


def peek(store: Store, limit: int) -> Batch:
    """The oldest records."""
    rows = store.rows("SELECT n, kind, key FROM outbox ORDER BY n LIMIT ?", limit)
    found = [
        (kind, fields)
        for kind, run in groupby(rows, lambda row: row["kind"])
        for fields in records.find(store, kind, dict.fromkeys(row["key"] for row in run))
    ]
    return Batch(found, rows[-1]["n"] if rows else 0)


def clear(store: Store, mark: int) -> None:
    store.run("DELETE FROM outbox WHERE n <= ?", mark)


def size(store: Store) -> int:
    return int(store.value("SELECT count(*) FROM outbox"))


def add_history(store: Store, lesson: str) -> None:
    """Queue all its revisions again, for those that were held back while no server knew the lesson."""
    sql = "INSERT INTO outbox (kind, key) SELECT ?, json_array(id) FROM revision WHERE lesson = ? ORDER BY id"
    store.run(sql, records.LESSON, lesson)


def reclaim(store: Store, lesson: str) -> None:
    """It was taken for another repository's."""
    store.run("UPDATE lesson SET borrowed = 0 WHERE id = ?", lesson)


@contextmanager
def bypassed(store: Store) -> Iterator[None]:
    """One transaction, whose writes came from the server and need not go back."""
    with store.writing():
        before = store.value("SELECT max(n) FROM outbox") or 0
        yield
        # A purge does go back, to erase what this store has sent about its lesson.
        store.run("DELETE FROM outbox WHERE n > ? AND kind != ?", before, records.TOMBSTONE)
