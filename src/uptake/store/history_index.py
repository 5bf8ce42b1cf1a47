"""The part of a workspace's index that holds its past: terms of commit messages, and paths."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from uptake.store.database import Store

TABLES = """
CREATE TABLE step (n INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, edits TEXT NOT NULL);
CREATE VIRTUAL TABLE message USING fts5 (terms, tokenize='ascii');
CREATE TABLE past (stamp TEXT NOT NULL, commits TEXT NOT NULL);
"""


class Edits(NamedTuple):
    """With the paths as they were at the time."""

    breadth: int  # how many files the commit edited, those that are left out here included
    edited: Sequence[str]
    renamed: Sequence[Sequence[str]]  # before and after


class PastCommit(NamedTuple):
    n: int
    breadth: int
    paths: list[str]  # as they are called now


def past(store: Store, stamp: str) -> list[PastCommit] | None:
    """Newest first. None unless it was worked out for this stamp of the history."""
    commits = store.value("SELECT commits FROM past WHERE stamp = ?", stamp)
    return None if commits is None else list(map(PastCommit._make, json.loads(commits)))


def keep_past(store: Store, stamp: str, commits: Sequence[PastCommit]) -> None:
    store.insert("past", {"stamp": stamp, "commits": json.dumps(commits, separators=(",", ":"))})


def keep_only(store: Store, names: Iterable[str]) -> set[str]:
    """Forget every other step, and the past that was worked out. Gives the names that are left."""
    others = "FROM step WHERE name NOT IN (SELECT value FROM json_each(?))"
    wanted = json.dumps(list(names))
    store.run("DELETE FROM past")
    store.run(f"DELETE FROM message WHERE rowid IN (SELECT n {others})", wanted)
    store.run(f"DELETE {others}", wanted)
    return set(store.column("SELECT name FROM step"))


def add(store: Store, name: str, edits: Edits, terms: Sequence[str]) -> None:
    store.insert("step", {"name": name, "edits": json.dumps(edits)})
    if terms:
        n = store.value("SELECT last_insert_rowid()")
        store.run("INSERT INTO message (rowid, terms) VALUES (?, ?)", n, " ".join(terms))


def edits_of(store: Store, names: Iterable[str]) -> Iterator[tuple[int, Edits]]:
    """With the number of each step that is known, in the order given."""
    known = {name: (n, edits) for n, name, edits in store.rows("SELECT n, name, edits FROM step")}
    for n, edits in filter(None, map(known.get, names)):
        yield n, Edits._make(json.loads(edits))


def scores(store: Store, term: str) -> list[tuple[int, float]]:
    """Each commit whose message has the term, with its BM25."""
    cursor = store.cursor()
    cursor.row_factory = None  # plain rows are quicker by the thousand
    sql = "SELECT rowid, -bm25(message) FROM message WHERE message MATCH ?"
    return cursor.execute(sql, (f'"{term}"',)).fetchall()
