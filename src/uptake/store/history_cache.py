"""The part of `symbol_cache` that holds what each commit did: ids, paths and line numbers, and no text."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import Any

from uptake.store.database import Store
from uptake.store.symbol_cache import memo, put_memos

Made = tuple[str, str, object]  # a path, its blob, and where its lines came from


def prepare(store: Store, rules: str) -> None:
    """Forget it all if it was worked out by other rules."""
    if not memo(store, "history", "", rules):
        with store.writing():
            for table in ("signature", "reading", "version"):
                store.execute(f"DELETE FROM {table}")
            store.execute("DELETE FROM memo WHERE key GLOB 'line-*'")
            put_memos(store, "history", {"": (rules, True)})


def signatures(store: Store) -> dict[str, bool]:
    return store.pairs("SELECT commit_id, is_agents FROM signature")


def put_signatures(store: Store, signed: Mapping[str, bool]) -> None:
    with store.writing():
        store.executemany("INSERT OR REPLACE INTO signature VALUES (?, ?)", signed.items())


def readings(store: Store) -> set[str]:
    """Those that are complete."""
    return set(store.column("SELECT name FROM reading"))


def put_readings(store: Store, found: Mapping[str, Iterable[Made]], incomplete: set[str]) -> None:
    """An incomplete one serves this run, and the next replaces it."""
    with store.writing():
        for name, made in found.items():
            if store.value("SELECT 1 FROM reading WHERE name = ?", name):  # by another run, meanwhile
                continue
            store.execute("DELETE FROM version WHERE reading = ?", (name,))
            rows = [
                (name, path, blob, json.dumps(sources, separators=(",", ":"))) for path, blob, sources in made
            ]
            store.executemany("INSERT INTO version (reading, path, blob, sources) VALUES (?, ?, ?, ?)", rows)
            if name not in incomplete:
                store.execute("INSERT INTO reading VALUES (?)", (name,))


def versions(store: Store) -> Iterable[tuple[int, str, str, str]]:
    """The id, reading, path and blob of each. An id is never used again."""
    return store.execute("SELECT id, reading, path, blob FROM version")


def sources(store: Store, version: int) -> Any:
    """None if another run has replaced it meanwhile."""
    return json.loads(store.value("SELECT sources FROM version WHERE id = ?", version) or "null")
