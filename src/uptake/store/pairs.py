"""Decisions about pairs of lessons, and what a lesson has gained by merges."""

from __future__ import annotations

import json
from collections.abc import Iterable
from enum import StrEnum

from uptake.core.ids import fingerprint
from uptake.core.record import Record
from uptake.store.database import Store
from uptake.store.lessons import Lesson
from uptake.store.questions import PERSON

Gain = tuple[str, str]  # a kind and a name


class PairVerdict(StrEnum):
    """What two similar lessons are to each other."""

    DUPLICATE = "duplicate"
    CONFLICT = "conflict"
    DISTINCT = "distinct"


class Ruling(Record):
    first: str
    second: str
    first_text: str
    second_text: str
    at: float
    actor: str
    verdict: str
    reason: str


def text_mark(lesson: Lesson) -> str:
    return fingerprint(json.dumps([lesson.title, lesson.content, lesson.context]).encode())


def rule(store: Store, a: Lesson, b: Lesson, actor: str, verdict: str, reason: str, now: float) -> None:
    """A model cannot overrule the person, and a lesson that was purged meanwhile gets no row."""
    first, second = sorted((a, b), key=lambda lesson: lesson.id)
    store.run(
        """INSERT INTO pair_decision SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8
           WHERE (SELECT count(*) FROM lesson WHERE id IN (?1, ?2)) = 2
           ON CONFLICT (first, second) DO UPDATE
           SET first_text = ?3, second_text = ?4, at = ?5, actor = ?6, verdict = ?7, reason = ?8
           WHERE ?6 = ?9 OR actor != ?9 OR first_text != ?3 OR second_text != ?4""",
        *(first.id, second.id, text_mark(first), text_mark(second), now, actor, verdict, reason, PERSON),
    )


def rulings(store: Store) -> list[Ruling]:
    return [Ruling(**row) for row in store.rows("SELECT * FROM pair_decision")]


def gains(store: Store, keeper: Lesson) -> set[Gain]:
    return {
        (row[0], row[1])
        for row in store.rows("SELECT kind, name FROM merge_gain WHERE lesson = ?", keeper.id)
    }


def add_gains(store: Store, keeper: Lesson, gained: Iterable[Gain]) -> None:
    for kind, name in gained:
        store.insert("merge_gain", {"lesson": keeper.id, "kind": kind, "name": name}, "IGNORE")


def drop_gains(store: Store, keeper: Lesson, lost: Iterable[Gain]) -> None:
    for kind, name in lost:
        store.run("DELETE FROM merge_gain WHERE lesson = ? AND kind = ? AND name = ?", keeper.id, kind, name)
