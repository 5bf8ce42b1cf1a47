"""Tell whether an earlier export holds anything that the stores do not."""

from __future__ import annotations

import csv
import hashlib
import io
import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from uptake.core.errors import UptakeError
from uptake.core.ids import fingerprint
from uptake.exchange.exporters.jsonl import is_header
from uptake.project import Project
from uptake.store import records, written_files
from uptake.store.database import Store
from uptake.store.records import KINDS, LESSON, Fields
from uptake.sync.merge_records import USAGE

_MAX_LINE_BYTES = 10_000_000
_PER_STORE = ("type", "scope", "handle", "borrowed", "approved")  # one record differs in these between stores
_OWNERS = ("id", "lesson", "question", "attempt", "signal", "first", "second")


def note(project: Project, form: str, path: str) -> None:
    """For the forms that have no room for a checksum. Without the note, the next export needs --force."""
    with suppress(sqlite3.Error, UptakeError):
        extents = [written_files.extent(store) for store in project.stores]
        written_files.note(project.store, _place(form, path), _digest(path), extents)


def is_as_written(project: Project, form: str, file: Path) -> bool:
    """Whether this store wrote just these bytes there, and has lost nothing since."""
    digest, then = written_files.noted(project.store, _place(form, file))
    if not digest or digest != _digest(file):
        return False
    now = [written_files.extent(store) for store in project.stores]
    return len(now) >= len(then) and all(map(written_files.Extent.covers, now, then))


def rows_are_in(file: Path, table: str) -> bool:
    """Whether a CSV file has the header of `table`, and no row that it lacks."""
    if file.stat().st_size > 2 * len(table.encode()):
        return False
    try:
        old, new = (
            [tuple(row) for row in csv.reader(io.StringIO(text, newline="")) if row]
            for text in (file.read_bytes().decode("utf-8-sig", "replace"), table)
        )
    except csv.Error:
        return False
    return old[:1] == new[:1] and set(old) <= set(new)


def records_lacking(project: Project, file: Path) -> int | None:
    """How many lines of a JSON Lines export the stores could not write again. None if it is no export."""
    with file.open("rb") as source:
        rows = _rows(iter(lambda: source.readline(_MAX_LINE_BYTES), b""))
        try:
            if not is_header(next(rows, {})):
                return None
        except UptakeError:
            return None
        stores, purged, lacking = project.stores, set[str](), 0
        for store in stores:
            purged |= {fields["id"] for _, fields in records.every(store, [records.TOMBSTONE])}
        for row in rows:
            kind = str(row.get("type"))
            if kind == USAGE or (kind in KINDS and not KINDS[kind].synced):
                continue  # these come and go with a lesson, whose own lines are checked
            if kind not in KINDS:
                lacking += 1
            elif not any(_same(kind, row, found) for store in stores for found in _find(store, kind, row)):
                if purged.isdisjoint(str(row.get(name)) for name in _OWNERS):
                    lacking += 1
                elif "id" in row:
                    purged.add(str(row["id"]))  # what refers to it went too
        return lacking


def _rows(lines: Iterable[bytes]) -> Iterator[Fields]:
    for line in filter(bytes.strip, lines):
        try:
            yield msgspec.json.decode(line.decode("utf-8-sig"), type=dict)
        except (ValueError, msgspec.DecodeError, RecursionError):
            yield {}


def _find(store: Store, kind: str, row: Fields) -> list[Fields]:
    key = [row.get(name) for name in (("revision",) if kind == LESSON else KINDS[kind].key)]
    return records.find(store, kind, [json.dumps(key)])


def _same(kind: str, old: Fields, stored: Fields) -> bool:
    """A row that can change may have moved on since."""
    ignored = {*_PER_STORE, *KINDS[kind].changes}
    if "at" in ignored and isinstance(old.get("at"), int | float) and old["at"] > stored["at"]:
        return False
    return all(stored.get(name) == value for name, value in old.items() if name not in ignored)


def _place(form: str, path: str | Path) -> str:
    return f"{form}:{fingerprint(os.fsencode(os.path.realpath(path)))}"


def _digest(path: str | Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
