"""What is known of the lesson files in each work tree."""

from __future__ import annotations

import json
from collections.abc import Sequence
from enum import StrEnum

from uptake.core.record import Record
from uptake.store.database import Store
from uptake.store.lessons import GIT, Lesson


class FileState(StrEnum):
    """Where a lesson's file is. `AWAY` means that it is on another branch."""

    HERE = "here"
    AWAY = "away"
    DELETED = "deleted"


class LessonFile(Record):
    worktree: str
    lesson: str
    name: str
    head: str
    blob: str
    state: FileState = FileState.HERE


class Stamp(Record):
    worktree: str
    name: str
    stamp: str
    lesson: str | None = None
    fault: str | None = None


def known(store: Store, worktree: str) -> dict[str, LessonFile]:
    """By lesson. Where this work tree has never had its file, another's newest stands in."""
    rows = store.rows("SELECT * FROM lesson_file ORDER BY worktree = ?, head", worktree)
    return {row["lesson"]: LessonFile(**row) for row in rows}


def put(store: Store, file: LessonFile) -> None:
    store.insert("lesson_file", {name: getattr(file, name) for name in LessonFile.__annotations__}, "REPLACE")


def put_deleted(store: Store, file: LessonFile, lesson: Lesson | None) -> None:
    """Nothing is kept of a purged lesson's file, whose name has its words."""
    if lesson:
        put(store, file.but(head=lesson.head, state=FileState.DELETED))
    else:
        store.run("DELETE FROM lesson_file WHERE lesson = ?", file.lesson)


def is_only_a_file(store: Store, lesson: str) -> bool:
    """Whether it came from a file, and no person here and no server has vouched for it."""
    sql = """SELECT 1 FROM revision WHERE lesson = ?
             AND (actor = 'person' OR (parent IS NULL AND actor != ?)) LIMIT 1"""
    return not store.row(sql, lesson, GIT)


def drop(store: Store, file: LessonFile) -> None:
    store.run("DELETE FROM lesson_file WHERE lesson = ? AND worktree = ?", file.lesson, file.worktree)


def is_shared(store: Store, lesson: str) -> bool:
    return bool(
        store.row("SELECT 1 FROM lesson_file WHERE lesson = ? AND state != ?", lesson, FileState.DELETED)
    )


def in_work_trees(store: Store, lessons: Sequence[str]) -> list[LessonFile]:
    sql = "SELECT * FROM lesson_file WHERE state = ? AND lesson IN (SELECT value FROM json_each(?))"
    return [LessonFile(**row) for row in store.rows(sql, FileState.HERE, json.dumps(lessons))]


def stamps(store: Store, worktree: str) -> dict[str, Stamp]:
    return {
        row["name"]: Stamp(**row)
        for row in store.rows("SELECT * FROM file_stamp WHERE worktree = ?", worktree)
    }


def put_stamp(store: Store, stamp: Stamp) -> None:
    store.insert("file_stamp", {name: getattr(stamp, name) for name in Stamp.__annotations__}, "REPLACE")


def drop_stamp(store: Store, worktree: str, name: str) -> None:
    store.run("DELETE FROM file_stamp WHERE worktree = ? AND name = ?", worktree, name)
