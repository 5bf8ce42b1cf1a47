"""Which imported file holds which lesson, and which clients load it from there."""

from __future__ import annotations

import json

from uptake.core.record import Record
from uptake.store import lessons

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from uptake.store.database import Store
    from uptake.store.lessons import Lesson

INSTRUCTIONS, MEMORY = "instructions", "memory"  # the sources of a file's rule, and of a client's own note
# Whoever may have these has their file, and some of the files are the person's alone.
UNSHARED = (INSTRUCTIONS, MEMORY)


class Holding(Record):
    lesson: str
    worktree: str
    path: str
    is_document: bool
    key: str
    said: str
    position: int
    stamp: str
    clients: str


def every(store: Store) -> list[Holding]:
    return [Holding(**row) for row in store.rows("SELECT * FROM followed ORDER BY worktree, path, position")]


def of(store: Store, lesson: Lesson) -> list[Holding]:
    """In every work tree. A lesson stands for those that were merged into it, too."""
    sql = """SELECT * FROM followed WHERE lesson = ?1 UNION ALL
             SELECT followed.* FROM lesson JOIN followed ON followed.lesson = id WHERE merged_into = ?1"""
    return [Holding(**row) for row in store.rows(sql, lesson.id)]


def add(store: Store, holding: Holding) -> None:
    store.insert("followed", vars(holding), "IGNORE")


def clear(store: Store, worktree: str, paths: Iterable[str]) -> None:
    sql = "DELETE FROM followed WHERE worktree = ? AND path IN (SELECT value FROM json_each(?))"
    store.run(sql, worktree, json.dumps(list(paths)))


def worktrees(store: Store) -> list[str]:
    return store.column("SELECT DISTINCT worktree FROM followed")


def paths(store: Store, worktree: str, documents: bool) -> list[str]:
    """Of its documents, or of its files of rules."""
    sql = "SELECT DISTINCT path FROM followed WHERE worktree = ? AND is_document = ? ORDER BY path"
    return store.column(sql, worktree, documents)


def from_file(store: Store, path: str) -> str | None:
    """The id of the lesson that is the whole of this file."""
    sql = """SELECT id FROM lesson WHERE source_file = ? AND source != ? AND NOT borrowed
             ORDER BY status = 'active' DESC, n DESC LIMIT 1"""
    id: str | None = store.value(sql, path, INSTRUCTIONS)
    return id


def documents_in(store: Store, folder: str) -> list[str]:
    """The files of the solution documents that were imported from there."""
    sql = """SELECT source_file FROM lesson
             WHERE source = 'compound' AND instr(source_file, ?) = 1 AND NOT borrowed"""
    return store.column(sql, folder)


def rules(store: Store) -> list[Lesson]:
    """The active lessons that came from instruction files."""
    sql = "SELECT n FROM lesson WHERE source = ? AND status = 'active' ORDER BY n"
    return lessons.numbered(store, store.column(sql, INSTRUCTIONS))


def loaded_by(store: Store, worktree: str, client: str) -> set[int]:
    """The numbers of the lessons that the client loaded by itself when their files were last read."""
    sql = """SELECT n FROM followed JOIN lesson ON id = followed.lesson
             WHERE worktree = ? AND instr(' ' || clients || ' ', ?)"""
    return set(store.column(sql, worktree, f" {client} "))
