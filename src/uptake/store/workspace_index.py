"""The disposable index of a workspace. It holds terms and line numbers, and no text."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from uptake.store import history_index
from uptake.store.database import Store, connect

_TABLES = """
CREATE TABLE made_with (recipe TEXT NOT NULL);
CREATE TABLE file (
  n INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, stamp TEXT NOT NULL, digest TEXT NOT NULL,
  kind TEXT NOT NULL, skipped TEXT NOT NULL, redactions TEXT, size INTEGER NOT NULL, path_terms TEXT NOT NULL
);
CREATE TABLE piece (
  file INTEGER NOT NULL, start INTEGER NOT NULL, end INTEGER NOT NULL, name TEXT NOT NULL,
  name_terms TEXT NOT NULL, terms TEXT NOT NULL, boilerplate INTEGER NOT NULL
);
CREATE INDEX piece_file ON piece (file);
CREATE TABLE definition (
  name TEXT NOT NULL, file INTEGER NOT NULL, start INTEGER NOT NULL, full_name TEXT NOT NULL
);
CREATE INDEX definition_name ON definition (name);
CREATE INDEX definition_file ON definition (file);
CREATE VIRTUAL TABLE words USING fts5 (terms, content='', tokenize='ascii');
"""


class PieceRow(NamedTuple):
    start: int
    end: int
    name: str
    name_terms: str
    terms: str
    boilerplate: bool


class Indexed(NamedTuple):
    path: str
    stamp: str
    digest: str
    kind: str
    skipped: str
    redactions: dict[str, int] | None
    size: int  # in terms
    path_terms: str
    pieces: list[PieceRow]
    definitions: list[tuple[str, int]]


class FileRow(NamedTuple):
    n: int
    path: str
    stamp: str
    digest: str
    kind: str
    skipped: str
    redactions: str | None
    size: int
    path_terms: str


def open_index(path: Path, recipe: str, afresh: bool = False) -> Store:
    """One that was made another way is started afresh."""
    if afresh:
        for file in (path, path.with_name(f"{path.name}-journal")):
            file.unlink(missing_ok=True)
    path.touch(mode=0o600)
    store = connect(str(path))
    try:
        store.execute("PRAGMA synchronous = OFF")
        if not store.value("PRAGMA schema_version"):
            store.executescript(f"BEGIN; {_TABLES} {history_index.TABLES} COMMIT")
            store.insert("made_with", {"recipe": recipe})
        elif store.value("SELECT recipe FROM made_with") != recipe:
            raise sqlite3.DatabaseError("it was made another way")
    except BaseException:
        store.close()
        raise
    return store


def files(store: Store) -> list[FileRow]:
    return list(map(FileRow._make, _tuples(store, "SELECT * FROM file")))


def add(store: Store, file: Indexed) -> FileRow:
    fields = file._asdict()
    fields["redactions"] = json.dumps(file.redactions) if file.redactions else None
    del fields["pieces"], fields["definitions"]
    store.insert("file", fields)
    n = store.value("SELECT last_insert_rowid()")
    if file.pieces:
        store.executemany(
            "INSERT INTO piece VALUES (?, ?, ?, ?, ?, ?, ?)", [(n, *piece) for piece in file.pieces]
        )
        named = [(name.rpartition(".")[2].lower(), n, start, name) for name, start in file.definitions]
        store.executemany("INSERT INTO definition VALUES (?, ?, ?, ?)", named)
        store.run(
            "INSERT INTO words (rowid, terms) VALUES (?, ?)", n, _document(file.path_terms, file.pieces)
        )
    return FileRow(n, **fields)


def restamp(store: Store, file: FileRow, stamp: str) -> None:
    store.run("UPDATE file SET stamp = ? WHERE n = ?", stamp, file.n)


def drop(store: Store, file: FileRow) -> None:
    if found := pieces(store, file.n):
        store.run(
            "INSERT INTO words (words, rowid, terms) VALUES ('delete', ?, ?)",
            file.n,
            _document(file.path_terms, found),
        )
    store.run("DELETE FROM piece WHERE file = ?", file.n)
    store.run("DELETE FROM definition WHERE file = ?", file.n)
    store.run("DELETE FROM file WHERE n = ?", file.n)


def pieces(store: Store, file: int) -> list[PieceRow]:
    sql = "SELECT start, end, name, name_terms, terms, boilerplate FROM piece WHERE file = ? ORDER BY rowid"
    return list(map(PieceRow._make, _tuples(store, sql, file)))


def scores(store: Store, term: str) -> list[tuple[int, float]]:
    """Each file that has the term, with its BM25."""
    return _tuples(store, "SELECT rowid, -bm25(words) FROM words WHERE words MATCH ?", f'"{term}"')


def spread(store: Store, term: str) -> int:
    """How many files have the term."""
    return int(store.value("SELECT count(*) FROM words WHERE words MATCH ?", f'"{term}"'))


def holding(store: Store, phrase: str, most: int) -> list[int]:
    """The files that have these terms in a row, or none if more than `most` do."""
    found = store.column("SELECT rowid FROM words WHERE words MATCH ? LIMIT ?", f'"{phrase}"', most + 1)
    return found if len(found) <= most else []


def definitions(store: Store, names: Iterable[str]) -> list[sqlite3.Row]:
    """By their last part, in lower case."""
    return store.rows(
        "SELECT * FROM definition WHERE name IN (SELECT value FROM json_each(?))", json.dumps(list(names))
    )


def _tuples(store: Store, sql: str, *values: object) -> list[Any]:
    """Plain rows, which are quicker by the thousand."""
    cursor = store.cursor()
    cursor.row_factory = None
    return cursor.execute(sql, values).fetchall()


def _document(path_terms: str, found: Sequence[PieceRow]) -> str:
    return " ".join([path_terms, *(piece.terms for piece in found)])
