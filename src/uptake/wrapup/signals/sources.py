"""A transcript is a file of JSON Lines, or a session in a client's database that is read as one."""

from __future__ import annotations

import io
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from typing import Any, BinaryIO, Protocol

from uptake.core.clients import CLIENTS
from uptake.store.signals import Reading

_BUFFER_BYTES = 1 << 20


class Database(Protocol):
    """`agents/NAME_database.py`. It makes up a path for each transcript. Each function may raise OSError."""

    def transcripts(self) -> list[str]: ...

    def written_at(self, transcript: str) -> float | None:
        """None if it has no such transcript."""

    def rows(self, transcript: str) -> Iterator[dict[str, Any]]:
        """For the client's `Reader`. The first tells the session and its folder."""


DATABASES: dict[str, Database] = {
    name: import_module(f"uptake.agents.{name}_database") for name in CLIENTS if CLIENTS[name].has_database
}


def written_at(path: str) -> float | None:
    """None if there is no such transcript."""
    with suppress(OSError):
        if os.path.isfile(path):
            return os.path.getmtime(path)
        return next(filter(None, (database.written_at(path) for database in DATABASES.values())), None)
    return None


def exists(path: str) -> bool:
    return written_at(path) is not None


def size(path: str) -> int:
    return len(_as_lines(database, path)) if (database := database_of(path)) else os.path.getsize(path)


def has_more(path: str, reading: Reading) -> bool:
    """A database tells a transcript's size only by reading all of it."""
    if database_of(path):
        return not reading.offset or (written_at(path) or 0) >= reading.at
    return os.path.getsize(path) != reading.offset


def opened(path: str) -> BinaryIO:
    """A database's rows stay in memory: they are not redacted, so no copy of them is written."""
    if database := database_of(path):
        return io.BytesIO(_as_lines(database, path))
    return open(path, "rb", _BUFFER_BYTES)


def database_of(path: str) -> Database | None:
    if os.path.isfile(path):
        return None
    return next((database for database in DATABASES.values() if database.written_at(path)), None)


def _as_lines(database: Database, path: str) -> bytes:
    return "".join(f"{json.dumps(row)}\n" for row in database.rows(path)).encode()
