"""A copy of a store on which to try changes out."""

from __future__ import annotations

import sqlite3
from contextlib import closing
from pathlib import Path

from uptake.store import database, lifecycle
from uptake.store.database import Store


def empty() -> Store:
    """A file with no tables. SQLite removes it when the process ends, in whatever way."""
    file = sqlite3.connect("", isolation_level=None, factory=Store)
    file.row_factory = sqlite3.Row
    file.execute("PRAGMA foreign_keys = ON")
    return file


def copy_of(home: Path) -> Store:
    """Of the store in `home`, or an empty one."""
    copy = empty()
    if database.was_created(home):
        with closing(database.connect(str(home / database.FILE))) as store:
            database.version_of(store)
            store.backup(copy)
    lifecycle.migrate(copy)
    return copy
