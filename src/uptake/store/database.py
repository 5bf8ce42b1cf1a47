"""Open the store, and write to it in short transactions."""

from __future__ import annotations

import os
import sqlite3

from uptake.core.errors import CtrlC, UptakeError
from uptake.store import mirror

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping
    from typing import Any

FILE = "record.db"
BACKUPS = "backups"
VERSION = 2
_WRITES = ("INSERT", "UPDATE", "DELETE", "REPLACE")


class Store(sqlite3.Connection):
    """A connection. `with store.writing():` is one transaction, and may be nested."""

    _file: tuple[str, os.stat_result]
    changes: mirror.Mirror | None = None  # None in a cache, a backup or a draft

    @property
    def home(self) -> str:
        return os.path.dirname(self._file[0])

    def execute(self, sql: str, values: Any = (), /) -> sqlite3.Cursor:
        return self._watching(super().execute, sql, values)

    def executemany(self, sql: str, values: Iterable[Any], /) -> sqlite3.Cursor:
        return self._watching(super().executemany, sql, list(values) if self.changes else values)

    def _watching(self, run: Callable[[str, Any], sqlite3.Cursor], sql: str, values: Any) -> sqlite3.Cursor:
        """Run a statement so that what it changes reaches the durable copy."""
        if self.changes and not self.in_transaction and _is_write(sql):
            with self.writing():
                return self._watching(run, sql, values)
        while True:
            try:
                return run(sql, values)
            except sqlite3.DatabaseError:
                if not self.changes or not self.changes.missing:
                    if CtrlC.was_pressed:
                        raise KeyboardInterrupt from None  # or it would be taken for damage
                    raise
            self.changes.watch_missing(self)

    def is_current(self) -> bool:
        """False once the file has been deleted or replaced, as `delete-data` and a restore do."""
        path, opened = self._file
        try:
            return os.path.samestat(opened, os.stat(path))
        except FileNotFoundError:
            return False

    def writing(self) -> _Transaction:
        return _Transaction(self)

    def row(self, sql: str, *values: object) -> sqlite3.Row | None:
        rows = self.rows(sql, *values)
        return rows[0] if rows else None

    def rows(self, sql: str, *values: object) -> list[sqlite3.Row]:
        # Always read to the end: an open cursor would keep writers out.
        return self.execute(sql, values).fetchall()

    def value(self, sql: str, *values: object) -> Any:
        row = self.row(sql, *values)
        return row[0] if row else None

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *values)]

    def pairs(self, sql: str, *values: object) -> dict[Any, Any]:
        return {row[0]: row[1] for row in self.rows(sql, *values)}

    def run(self, sql: str, *values: object) -> int:
        """Execute a statement, and return the number of rows that it changed."""
        return self.execute(sql, values).rowcount

    def insert(self, table: str, fields: Mapping[str, object], on_conflict: str = "ABORT") -> bool:
        names, slots = ", ".join(fields), ", ".join("?" * len(fields))
        return (
            self.run(f"INSERT OR {on_conflict} INTO {table} ({names}) VALUES ({slots})", *fields.values()) > 0
        )

    def has_lessons(self) -> bool:
        """It is here so that a hook with none to deliver imports nothing more."""
        return bool(self.row("SELECT 1 FROM lesson WHERE status = 'active' LIMIT 1"))

    def new_handle(self, table: str, prefix: str, id: str) -> str:
        """The shortest free handle, such as q-7f3a, cut from the random end of `id`."""
        handles = (f"{prefix}-{id[-length:]}" for length in range(4, len(id) + 1))
        return next(h for h in handles if not self.row(f"SELECT 1 FROM {table} WHERE handle = ?", h))


def _is_write(sql: str) -> bool:
    sql = sql.lstrip()
    return sql.startswith(_WRITES) or (sql.startswith("WITH") and any(f"{verb} " in sql for verb in _WRITES))


class _Transaction:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.outermost = not store.in_transaction

    def __enter__(self) -> None:
        if self.outermost:
            # A plain BEGIN fails at once, instead of waiting, when two readers both go on to write.
            self.store.execute("BEGIN IMMEDIATE")

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if not self.outermost:
            return
        store, committed = self.store, False
        try:
            if kind is None:
                if store.changes:
                    store.changes.commit(store)
                else:
                    store.commit()
                committed = True
        finally:
            store.rollback()
            if store.changes and not committed:
                store.changes.rolled_back()


def connect(path: str, wait: float = 30, mirrored: bool = True) -> Store:
    """Connect to a file that exists. It keeps the rollback journal: WAL has a race in older SQLites."""
    if not os.path.exists(path):  # connecting would create it
        raise sqlite3.DatabaseError("it is missing")
    store = sqlite3.connect(path, timeout=wait, isolation_level=None, factory=Store)
    store._file = path, os.stat(path)
    store.row_factory = sqlite3.Row
    store.execute("PRAGMA foreign_keys = ON")
    if mirrored and os.path.basename(path) == FILE:
        store.changes = mirror.Mirror(store, store.home)
    return store


def was_created(home: str | os.PathLike[str]) -> bool:
    """Whether `home` has a store, or has lost one that a backup or the durable copy could bring back."""
    if os.path.lexists(os.path.join(home, FILE)):
        return True
    backups, copy = os.path.join(home, BACKUPS), mirror.folder_of(home)
    return (os.path.isdir(backups) and any(name.endswith(".db") for name in os.listdir(backups))) or bool(
        copy and os.path.exists(os.path.join(copy, mirror.FILE))
    )


def version_of(store: Store) -> int:
    version: int = store.value("PRAGMA user_version")
    if version == 0:  # a store is created whole, so this one has been emptied
        raise sqlite3.DatabaseError("it is empty")
    if version > VERSION:
        raise UptakeError("store_too_new", "This record was written by a newer uptake.", "Upgrade uptake.")
    return version


def is_busy(error: BaseException) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)


def is_passing(error: BaseException) -> bool:
    """Whether the same work may succeed later: the store is held, or the disk is full or failing."""
    if isinstance(error, OSError):
        import errno

        return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    full = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)
    return is_busy(error) or getattr(error, "sqlite_errorcode", 0) & 0xFF in full


def is_failure(error: BaseException) -> bool:
    """Whether the store is at fault, rather than the work that was being done with it."""
    return isinstance(error, sqlite3.OperationalError) or is_damage(error)


def is_damage(error: BaseException) -> bool:
    return type(error) is sqlite3.DatabaseError  # its subclasses are faults of use, not of the file
