"""Whether this Python's SQLite can search text."""

from __future__ import annotations

import sqlite3
import sys
from contextlib import closing

from uptake.core.errors import UptakeError


def require_full_text() -> None:
    try:
        with closing(sqlite3.connect(":memory:")) as trial:
            trial.execute("CREATE VIRTUAL TABLE trial USING fts5 (words)")
    except sqlite3.OperationalError:
        raise UptakeError(
            "no_fts5",
            f"uptake searches with SQLite's FTS5, and the SQLite of {sys.executable} was built without it.",
            "Install uptake with another Python, such as one from python.org or `uv python install`.",
        ) from None
