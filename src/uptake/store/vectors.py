"""The embeddings that have been worked out, kept until their lessons change."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence

from uptake.store.database import Store
from uptake.store.lesson_queries import Filters
from uptake.store.lessons import Lesson


def of(store: Store, lessons: Sequence[Lesson]) -> dict[tuple[int, str], bytes]:
    """By number and digest."""
    sql = "SELECT * FROM vector WHERE lesson IN (SELECT value FROM json_each(?))"
    return {(n, digest): value for n, digest, value in store.rows(sql, json.dumps([x.n for x in lessons]))}


def passing(store: Store, filters: Filters) -> dict[int, bytes | None]:
    """For each lesson that passes the filters, by number. None for those that have no vector yet."""
    where, values = filters.where()
    joined = "lesson LEFT JOIN vector ON vector.lesson = n AND vector.digest = lesson.digest"
    return store.pairs(f"SELECT n, vector.value FROM {joined} WHERE {where}", *values)


def keep(store: Store, made: Iterable[tuple[Lesson, bytes]]) -> None:
    """Those of lessons that were purged or edited meanwhile are dropped."""
    sql = "INSERT OR REPLACE INTO vector SELECT n, digest, ? FROM lesson WHERE n = ? AND digest = ?"
    with store.writing():
        store.executemany(sql, [(value, lesson.n, lesson.digest) for lesson, value in made])
