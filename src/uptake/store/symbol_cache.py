"""The disposable cache behind `coverage`: each code file's symbols, and what git history says of them."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from uptake.core.files import remove
from uptake.store.database import Store, connect, is_busy

FILE = "atlas-4.db"  # a new layout takes a new name
_EARLIER_FILES = "atlas-[1-3].db*"
_RULES = 1  # goes up when what an earlier version cached may be wrong
_TABLES = """
CREATE TABLE IF NOT EXISTS file (
  path TEXT PRIMARY KEY, stamp TEXT NOT NULL, content TEXT NOT NULL, calls TEXT NOT NULL
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS symbol (
  path TEXT NOT NULL REFERENCES file ON DELETE CASCADE, name TEXT NOT NULL, kind TEXT NOT NULL,
  start_line INTEGER NOT NULL, end_line INTEGER NOT NULL, size INTEGER NOT NULL, branches INTEGER NOT NULL,
  digest TEXT NOT NULL, body_digest TEXT NOT NULL, spans TEXT NOT NULL, telling TEXT NOT NULL,
  wording TEXT NOT NULL, PRIMARY KEY (path, name)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS symbol_body ON symbol (body_digest);
CREATE INDEX IF NOT EXISTS symbol_name ON symbol (name);
CREATE TABLE IF NOT EXISTS memo (key TEXT PRIMARY KEY, stamp TEXT NOT NULL, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS signature (commit_id TEXT PRIMARY KEY, is_agents INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS reading (name TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS version (
  id INTEGER PRIMARY KEY AUTOINCREMENT, reading TEXT NOT NULL, path TEXT NOT NULL, blob TEXT NOT NULL,
  sources TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS version_reading ON version (reading);
CREATE TABLE IF NOT EXISTS former_file (
  id INTEGER PRIMARY KEY, path TEXT NOT NULL, content TEXT NOT NULL, calls TEXT NOT NULL,
  symbols TEXT NOT NULL, UNIQUE (path, content)
);
"""
_OF_THE_PARSER = ("file", "former_file", "memo")  # and `history_cache` empties its own when its memo is gone
_FORMER_FILES = 5000


def open_cache(path: Path) -> Store:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not path.exists():
        for earlier in path.parent.glob(path.name.replace(FILE, _EARLIER_FILES)):
            remove(earlier)
    path.touch(mode=0o600)
    return connect(str(path))


def prepare(store: Store, parser: str) -> None:
    """Empty it if another version of the parser, or of the rules, filled it. Another run may do the same."""
    store.execute("PRAGMA synchronous = OFF")
    version = (int(parser, 16) >> 1) ^ _RULES or 1  # SQLite keeps a signed number, 0 in a new file
    if store.value("PRAGMA user_version") != version:
        with store.writing():
            if store.value("PRAGMA user_version") != version:
                for statement in [*_TABLES.split(";"), *(f"DELETE FROM {table}" for table in _OF_THE_PARSER)]:
                    store.execute(statement)
                store.execute(f"PRAGMA user_version = {version}")


def is_spoilt(error: Exception) -> bool:
    return isinstance(error, sqlite3.DatabaseError | json.JSONDecodeError) and not is_busy(error)


def discard(store: Store, path: Path) -> None:
    """Unless another run has already put a new one in its place."""
    current = store.is_current()
    store.close()
    if current:
        remove(path)


def stamps(store: Store) -> dict[str, str]:
    return store.pairs("SELECT path, stamp FROM file")


def put_file(
    store: Store, path: str, stamp: str, content: str, calls: str, rows: Iterable[Sequence[object]]
) -> None:
    drop_files(store, [path])
    store.insert("file", {"path": path, "stamp": stamp, "content": content, "calls": calls})
    store.executemany("INSERT OR IGNORE INTO symbol VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)


def set_aside(store: Store, paths: Iterable[str]) -> None:
    """Drop the files, and keep what they held for a switch back to their branch."""
    for path in paths:
        if file := store.row("SELECT content, calls FROM file WHERE path = ?", path):
            rows = json.dumps([tuple(row) for row in symbols_with(store, "path", [path])])
            store.run("INSERT OR REPLACE INTO former_file VALUES (NULL, ?, ?, ?, ?)", path, *file, rows)
            drop_files(store, [path])
    store.run("DELETE FROM former_file WHERE id <= (SELECT max(id) FROM former_file) - ?", _FORMER_FILES)


def former_paths(store: Store) -> set[str]:
    return set(store.column("SELECT path FROM former_file"))


def former_symbols(store: Store, path: str) -> list[list[Any]]:
    """Those of the file when it was last set aside."""
    rows = store.value("SELECT symbols FROM former_file WHERE path = ? ORDER BY id DESC LIMIT 1", path)
    return list(json.loads(rows or "[]"))


def bring_back(store: Store, path: str, stamp: str, content: str) -> bool:
    """Whether the file had this content when it was set aside."""
    former = store.row("SELECT calls, symbols FROM former_file WHERE path = ? AND content = ?", path, content)
    if former:
        put_file(store, path, stamp, content, former["calls"], json.loads(former["symbols"]))
    return bool(former)


def drop_files(store: Store, paths: Iterable[str]) -> None:
    store.executemany("DELETE FROM file WHERE path = ?", [(path,) for path in paths])


def symbols_with(store: Store, column: str, values: Iterable[str]) -> list[sqlite3.Row]:
    return store.rows(
        f"SELECT * FROM symbol WHERE {column} IN (SELECT value FROM json_each(?))", json.dumps(list(values))
    )


def calls(store: Store) -> list[str]:
    return store.column("SELECT calls FROM file")


def memo(store: Store, kind: str, key: str, stamp: str = "") -> Any:
    """What was worked out for `key`, or None unless its inputs still have this stamp."""
    value = store.value("SELECT value FROM memo WHERE key = ? AND stamp = ?", f"{kind}:{key}", stamp)
    return json.loads(value or "null")


def memos(store: Store, kind: str, keys: Iterable[str]) -> dict[str, tuple[str, Any]]:
    asked = json.dumps([f"{kind}:{key}" for key in keys])
    rows = store.rows("SELECT * FROM memo WHERE key IN (SELECT value FROM json_each(?))", asked)
    return {row["key"].partition(":")[2]: (row["stamp"], json.loads(row["value"])) for row in rows}


def put_memos(store: Store, kind: str, found: Mapping[str, tuple[str, object]]) -> None:
    rows = [(f"{kind}:{key}", stamp, json.dumps(value)) for key, (stamp, value) in found.items()]
    if rows:
        with store.writing():
            store.executemany("INSERT OR REPLACE INTO memo VALUES (?, ?, ?)", rows)
