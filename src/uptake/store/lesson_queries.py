"""Browse and count the lessons of one store."""

from __future__ import annotations

import json

from uptake.core.record import Record
from uptake.store import lessons

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from uptake.store.database import Store
    from uptake.store.lessons import Lesson


class Filters(Record):
    """All of them must hold. An empty one holds for every lesson."""

    statuses: Sequence[str] = ()
    category: str | None = None
    tags: Sequence[str] = ()
    sessions: Sequence[str] = ()  # the names of one session
    project: str | None = None
    since: float | None = None
    until: float | None = None
    numbers: Sequence[int] | None = None

    def where(self) -> tuple[str, list[object]]:
        """A condition on the `lesson` table, and its values."""
        listed = "IN (SELECT value FROM json_each(?))"
        possible = [
            (self.statuses, f"lesson.status {listed}", json.dumps(self.statuses)),
            (self.category, "lesson.category = ?", self.category),
            (self.sessions, f"lesson.session {listed}", json.dumps(self.sessions)),
            (self.project, "lesson.project = ? COLLATE NOCASE", self.project),
            (self.since is not None, "lesson.at >= ?", self.since),
            (self.until is not None, "lesson.at < ?", self.until),
            (self.numbers is not None, f"lesson.n {listed}", json.dumps(self.numbers)),
        ]
        conditions: list[tuple[str, object]] = [(sql, value) for given, sql, value in possible if given]
        for tag in self.tags:
            conditions.append(("lesson.n IN (SELECT lesson FROM tag WHERE name = ?)", tag.casefold()))
        return " AND ".join(sql for sql, _ in conditions) or "1", [value for _, value in conditions]


def _select(store: Store, clauses: str, *values: object) -> list[Lesson]:
    return list(map(lessons.from_row, store.rows(f"SELECT lesson.* FROM lesson {clauses}", *values)))


def newest(store: Store, filters: Filters, limit: int) -> list[Lesson]:
    where, values = filters.where()
    return _select(store, f"WHERE {where} ORDER BY at DESC, n DESC LIMIT ?", *values, limit)


def anchored_at(store: Store, paths: Sequence[str], limit: int) -> list[tuple[Lesson, str]]:
    """Active lessons about these files or their folders, each with its place. Nearest first."""
    places = {path[: end + 1] for path in paths for end in range(len(path)) if path[end] == "/"}.union(paths)
    if globs := store.column("SELECT DISTINCT path FROM place WHERE path GLOB '*[*?]*'"):
        from uptake.core.privacy_rules import is_covered

        places.update(glob for glob in globs if any(is_covered(path, [glob]) for path in paths))
    rows = store.rows(
        """SELECT lesson.*, place.path AS place FROM place JOIN lesson ON n = place.lesson
           WHERE path IN (SELECT value FROM json_each(?)) AND +status = 'active'
           ORDER BY length(path) DESC, n DESC LIMIT ?""",
        json.dumps(list(places)),
        limit,
    )
    return [(lessons.from_row(row), row["place"]) for row in rows]


def by_status(store: Store) -> dict[str, int]:
    return store.pairs("SELECT status, count(*) FROM lesson GROUP BY 1")


def by_category(store: Store) -> dict[str, int]:
    return store.pairs("SELECT category, count(*) FROM lesson WHERE status = 'active' GROUP BY 1")


def by_tag(store: Store) -> dict[str, int]:
    return store.pairs(
        "SELECT name, count(*) FROM tag JOIN lesson ON n = tag.lesson WHERE status = 'active' GROUP BY 1"
    )


def by_session(store: Store) -> list[dict[str, Any]]:
    """Active lessons for each session, and for each day those of no session."""
    rows = store.rows(
        """SELECT session, iif(session IS NULL, date(at, 'unixepoch', 'localtime'), NULL) AS day,
                  count(*) AS count, min(at) AS first_at, max(at) AS last_at
           FROM lesson WHERE status = 'active' GROUP BY 1, 2"""
    )
    return [dict(row) for row in rows]


def latest_of(store: Store, session: str | None, since: float, until: float, limit: int) -> list[Lesson]:
    where = "WHERE status = 'active' AND session IS ? AND at BETWEEN ? AND ? ORDER BY at DESC, n DESC LIMIT ?"
    return _select(store, where, session, since, until, limit)


def has_places(store: Store) -> bool:
    return bool(store.row("SELECT 1 FROM place LIMIT 1"))


def tagged(store: Store, tag: str, limit: int) -> list[Lesson]:
    where = (
        "JOIN tag ON tag.lesson = n WHERE name = ? AND +status = 'active' ORDER BY tag.lesson DESC LIMIT ?"
    )
    return _select(store, where, tag, limit)


def passing(store: Store, numbers: Sequence[int], filters: Filters, limit: int) -> list[int]:
    """The first of these lessons that pass the filters, in order."""
    where, values = filters.where()
    sql = f"SELECT n FROM json_each(?) AS given CROSS JOIN lesson ON n = given.value WHERE {where} LIMIT ?"
    found: list[int] = []
    start, step = 0, limit
    while len(found) < limit and start < len(numbers):
        found += store.column(sql, json.dumps(numbers[start : start + step]), *values, limit - len(found))
        start, step = start + step, step * 4
    return found


def containing(store: Store, text: str, filters: Filters, limit: int) -> list[int]:
    where, values = filters.where()
    held = "instr(lower(printf('%s %s %s', title, content, context)), lower(?))"
    return store.column(
        f"SELECT n FROM lesson WHERE {where} AND {held} ORDER BY n DESC LIMIT ?", *values, text, limit
    )
