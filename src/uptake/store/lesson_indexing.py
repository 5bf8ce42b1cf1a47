"""Keep what is derived from a lesson in step with it: its gist, words, tags and places."""

from __future__ import annotations

import re

from uptake.store import search_index

TYPE_CHECKING = False
if TYPE_CHECKING:
    from uptake.store.database import Store
    from uptake.store.lessons import Lesson


def read_afresh(lesson: Lesson) -> None:
    """After a change to its words. Most short lessons plainly name no file, and need no further look."""
    lesson.gist = None
    if lesson.is_long:
        from uptake.text.gist import gist_of

        lesson.gist = gist_of(lesson.content, lesson.context or "")
    said = f"{lesson.title} {lesson.content} {lesson.context} {lesson.topic}"
    lesson.mentions = None if lesson.is_long or re.search(r"[./]\w", said) else "[]"


def set_derived(store: Store, lesson: Lesson, **values: str | None) -> None:
    assignments = ", ".join(f"{name} = ?" for name in values)
    store.run(f"UPDATE lesson SET {assignments} WHERE n = ?", *values.values(), lesson.n)
    search_index.unindex(store, lesson)
    search_index.index(store, lesson.but(**values))


def derive(store: Store, lesson: Lesson, before: Lesson | None) -> None:
    if before:
        search_index.unindex(store, before)
        store.run("DELETE FROM tag WHERE lesson = ?", lesson.n)
        if before.anchors != lesson.anchors:
            store.run("DELETE FROM place WHERE lesson = ?", lesson.n)
            store.run("DELETE FROM anchor_check WHERE lesson = ?", lesson.n)
    search_index.index(store, lesson)
    for tag in lesson.tags:
        store.run("INSERT OR IGNORE INTO tag (name, lesson) VALUES (?, ?)", tag.casefold(), lesson.n)
    for anchor in lesson.anchors:
        store.insert("place", {"path": anchor["path"], "lesson": lesson.n}, "IGNORE")
