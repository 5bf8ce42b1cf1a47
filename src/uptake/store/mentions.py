"""The files and symbols that lessons name. They bring a lesson up, and never make it stale."""

from __future__ import annotations

import json

from uptake.store import lessons

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from uptake.store.database import Store
    from uptake.store.lessons import Lesson


def unread(store: Store, limit: int) -> list[Lesson]:
    """The lessons in which nobody has looked for them yet."""
    return lessons.numbered(store, store.column("SELECT n FROM lesson WHERE mentions IS NULL LIMIT ?", limit))


def put(store: Store, lesson: Lesson, weights: Mapping[str, float]) -> None:
    """`weights` are by PATH[::SYMBOL]. Nothing is kept for a lesson that was revised meanwhile."""
    if not store.row("SELECT 1 FROM lesson WHERE n = ? AND head = ?", lesson.n, lesson.head):
        return
    store.run("UPDATE lesson SET mentions = ? WHERE n = ?", json.dumps(list(weights)), lesson.n)
    store.run("DELETE FROM mention WHERE lesson = ?", lesson.n)
    sql = "INSERT INTO mention VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET weight = weight + ?3"
    store.executemany(sql, [(place.partition("::")[0], lesson.n, each) for place, each in weights.items()])


def exist(store: Store) -> bool:
    return bool(store.row("SELECT 1 FROM mention LIMIT 1"))


def most_about(store: Store, paths: Sequence[str], each: int) -> list[tuple[Lesson, str]]:
    """For each path, the few active lessons that are most about it. They are the same ones every time."""
    sql = """SELECT n FROM mention INDEXED BY mention_weight CROSS JOIN lesson ON n = mention.lesson
             WHERE path = ? AND status = 'active' ORDER BY weight DESC, mention.lesson DESC LIMIT ?"""
    return [
        (lesson, path) for path in paths for lesson in lessons.numbered(store, store.column(sql, path, each))
    ]
