"""Put a store together from whatever can be read: a damaged file, the durable copy and the backups."""

from __future__ import annotations

import os
import shutil
import sqlite3
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from uptake.store import durable_copy, lessons, lifecycle, mirror, records, search_index
from uptake.store.database import FILE, VERSION, Store, connect, is_busy, version_of
from uptake.store.lessons import PREFIXES, PROJECT, Lesson

_UNREADABLE = (sqlite3.DatabaseError, UnicodeError, ValueError, IndexError)
_GAP_PER_BYTE = 1 / 400  # of the file: so many unreadable rows in a run, and a table is given up
_REBUILT = ("term", "outbox")
_OF_ONE_CLONE = ("lesson_file", "offer")  # a file that a new clone lacks was not deleted by the person
_BY_LESSON_NUMBER = ("tag", "place", "mention")  # in another store that number is another lesson's


@dataclass
class Salvaged:
    sources: list[Path] = field(default_factory=list)  # those that gave something
    lost: Counter[str] = field(default_factory=Counter)  # rows, by table
    lost_handles: list[str] = field(default_factory=list)
    unsure: list[str] = field(default_factory=list)  # tables in which an unknown number may be lost
    as_of: float | None = None  # when the copy that filled those was last written
    kept: Path | None = None  # the damaged file


class _Source:
    def __init__(self, path: Path, file: Store) -> None:
        self.path, self.file = path, file
        file.execute("PRAGMA writable_schema = ON")  # or a file that was cut short gives nothing
        self.version, self.tables = version_of(file), durable_copy.tables(file)
        self.torn: set[str] = set()  # tables that could not be read whole
        self.mark = ""
        with suppress(*_UNREADABLE):
            self.mark = mirror.marks_of(file)[0]

    def rows(self, table: str, key: list[str], columns: list[str]) -> Iterator[tuple[Any, ...]]:
        """All that can be read. Some may come twice."""
        sql = f'SELECT {", ".join(columns)} FROM "{table}" NOT INDEXED'
        try:
            yield from map(tuple, self.file.execute(sql))
            return
        except _UNREADABLE:
            self.torn.add(table)
        if "WITHOUT ROWID" not in self.tables[table].upper():
            yield from self._one_by_one(sql)
            return
        with suppress(*_UNREADABLE):
            order = ", ".join(f"{name} DESC" for name in key)
            yield from map(tuple, self.file.execute(f"{sql} ORDER BY {order}"))

    def _one_by_one(self, sql: str) -> Iterator[tuple[Any, ...]]:
        """A lookup needs only the pages on its own path, so it gets past a bad one."""
        rowid = failures = 0
        sql = sql.replace("SELECT", "SELECT rowid,", 1) + " WHERE rowid >= ? ORDER BY rowid LIMIT 1"
        longest_gap = self.path.stat().st_size * _GAP_PER_BYTE
        while failures < longest_gap:
            try:
                row = self.file.row(sql, rowid + 1)
            except _UNREADABLE:
                rowid, failures = rowid + 1, failures + 1
                continue
            if row is None:
                return
            rowid, failures = max(row[0], rowid + 1), 0
            yield tuple(row)[1:]

    def listed(self, table: str) -> tuple[int | None, list[str]]:
        """How many rows a torn table had, and their handles, if its indexes still tell."""
        total, handles = None, []
        with suppress(*_UNREADABLE):
            total = self.file.value(f'SELECT count(*) FROM "{table}"')
        with suppress(*_UNREADABLE):
            handles = self.file.column(f'SELECT handle FROM "{table}" ORDER BY handle')
        return total, handles


def restore(home: Path, now: float) -> Salvaged:
    """Replace the damaged store in `home`, which is kept. Until the last step nothing has changed."""
    path, folder = home / FILE, mirror.folder_of(home)
    with ExitStack() as stack:
        damaged = _opened(path, stack)
        if damaged:
            _keep_writers_out(damaged.file)
        copy = _opened(Path(folder, mirror.FILE), stack) if folder else None
        backups = [_opened(backup, stack) for backup in lifecycle.backups(home)]
        is_current = copy and damaged and copy.mark and copy.mark == damaged.mark
        sources = [copy, damaged] if is_current else [damaged, copy]
        store, draft = stack.enter_context(lifecycle.draft_beside(path))
        found = _assemble(store, [each for each in (*sources, *backups) if each], now, damaged)
        # With the store's mark unreadable, only the note beside it tells whether the copy was behind.
        copy_is_whole = copy and not copy.torn and not (home / mirror.BEHIND).exists()
        if copy_is_whole and not (damaged and damaged.mark):
            found.unsure = []
        elif not damaged:
            found.unsure = ["every table"]
            found.as_of = max((path.stat().st_mtime for path in found.sources), default=None)
        mirror.set_marks(store, mirror.new_mark(), [copy.mark] if copy else [])
        store.close()
        if os.path.lexists(path):
            found.kept = home / time.strftime("damaged-%Y%m%d-%H%M%S.db", time.gmtime(now))
            _keep(path, found.kept)
        Path(f"{path}-journal").unlink(missing_ok=True)
        if os.name == "nt" and damaged:  # an open file cannot be replaced there
            damaged.file.close()
        os.replace(draft, path)
    return found


def _keep(path: Path, kept: Path) -> None:
    try:
        os.link(path, kept)
    except OSError:
        shutil.copy(path, kept)


def from_copy(folder: Path, store: Store, now: float) -> Salvaged:
    """Fill an empty file with the record that another clone left."""
    with ExitStack() as stack:
        if not (copy := _opened(folder / mirror.FILE, stack)):
            raise sqlite3.DatabaseError("its copy cannot be read")
        found = _assemble(store, [copy], now, None)
    with store.writing():
        for table in _OF_ONE_CLONE:
            store.run(f"DELETE FROM {table}")
        store.run("DELETE FROM state WHERE key IN ('set_up', 'first_commit')")
    return found


def add_the_rest(earlier: Store, store: Store) -> None:
    """After a merge of the record: the tables that no export has, such as answers that await a grader."""
    merged = {*map(records.table_of, records.KINDS), "lesson", "state", *_BY_LESSON_NUMBER}
    with store.writing():
        for table in filter(mirror.is_copied, durable_copy.tables(earlier).keys() - merged):
            for row in earlier.rows(f'SELECT * FROM "{table}"'):
                fields = {name: row[name] for name in row.keys() if (table, name) != ("job", "id")}  # noqa: SIM118
                with suppress(sqlite3.IntegrityError):  # what it belongs to was purged here
                    store.insert(table, fields, "IGNORE")


def _opened(path: Path, stack: ExitStack) -> _Source | None:
    try:
        return _Source(path, stack.enter_context(closing(connect(str(path), mirrored=False))))
    except _UNREADABLE as error:
        if is_busy(error):
            raise
        return None


def _keep_writers_out(damaged: Store) -> None:
    """Much of a damaged store still works, and a commit that came now would be lost with it."""
    try:
        damaged.execute("BEGIN IMMEDIATE")
    except sqlite3.DatabaseError as error:
        if is_busy(error):
            raise


def _assemble(store: Store, sources: list[_Source], now: float, damaged: _Source | None) -> Salvaged:
    """Each table comes from the first source that has it. Later ones fill in what that could not give."""
    found = Salvaged()
    lifecycle.migrate(store, sources[0].version if sources else VERSION)
    store.execute("PRAGMA foreign_keys = OFF")
    with store.writing():
        for table in durable_copy.tables(store):
            if table not in _REBUILT:
                wanted = sources if mirror.is_copied(table) else [damaged] if damaged else []
                _fill(store, table, [each for each in wanted if table in each.tables], found)
                if damaged and damaged is not sources[0] and _has_more(damaged, store, table):
                    _pour(damaged, store, table)
        store.run(f"DELETE FROM state WHERE NOT ({mirror.ONLY['state'].format('state')})")
    lifecycle.migrate(store)
    with store.writing():
        _erase_purged(store)
        _index(store)
        _follow_revisions(store, now, found)
        _drop_orphans(store, found)
    store.execute("PRAGMA foreign_keys = ON")
    return found


def _has_more(source: _Source, store: Store, table: str) -> bool:
    """Even a current copy lacks most jobs, and rows that another program has added."""
    counted = f'SELECT count(*) FROM "{table}" NOT INDEXED'
    try:
        return bool(source.file.value(counted) > store.value(counted))
    except _UNREADABLE:
        return False


def _fill(store: Store, table: str, sources: list[_Source], found: Salvaged) -> None:
    for source in sources:
        if _pour(source, store, table) and source.path not in found.sources:
            found.sources.append(source.path)
        if table not in source.torn:
            break
    if not sources or table not in sources[0].torn or not mirror.is_copied(table):
        return
    if table not in source.torn and source.mark and source.mark == sources[0].mark:
        return  # a source of the same moment had it whole
    total, handles = sources[0].listed(table)
    if total is None:
        found.unsure.append(table)
        found.as_of = None if source is sources[0] else source.path.stat().st_mtime
    elif (missing := total - store.value(f'SELECT count(*) FROM "{table}"')) > 0:
        found.lost[table] += missing
    if handles:
        found.lost_handles += sorted({*handles} - {*store.column(f'SELECT handle FROM "{table}"')})


def _pour(source: _Source, store: Store, table: str) -> bool:
    key, columns = mirror.layout(store, table)
    theirs = mirror.layout(source.file, table)[1]
    columns = [name for name in columns if name in theirs]
    rows = source.rows(table, key, columns)
    return store.executemany(mirror.insertion(table, columns, "IGNORE"), rows).rowcount > 0


def _erase_purged(store: Store) -> None:
    """An older source may still have them."""
    store.run("DELETE FROM lesson WHERE id IN (SELECT id FROM tombstone)")
    store.run("DELETE FROM revision WHERE lesson IN (SELECT id FROM tombstone)")


def _index(store: Store) -> None:
    bulk, after = search_index.Bulk(store), 0
    while rows := store.rows("SELECT * FROM lesson WHERE n > ? ORDER BY n LIMIT 2000", after):
        with bulk:
            for row in rows:
                search_index.index(store, lessons.from_row(row))
        after = rows[-1]["n"]


def _follow_revisions(store: Store, now: float, found: Salvaged) -> None:
    """A lesson's row may be missing, or older than its revisions. One that was forgotten must stay so."""
    outdated = store.column(
        """SELECT latest.lesson FROM (SELECT lesson, max(id) AS id FROM revision GROUP BY lesson) AS latest
           LEFT JOIN lesson ON lesson.id = latest.lesson
           WHERE head IS NULL OR (latest.id > head AND NOT instr(other_heads, latest.id))"""
    )
    prefix = store.value("SELECT substr(handle, 1, 1) FROM lesson LIMIT 1") or PREFIXES[PROJECT]
    for id in outdated:
        blank = Lesson(
            id=id, at=now, source="", content="", category="", categorised_by="", tags=[], anchors=[]
        )
        history = lessons.revisions(store, blank)
        first, last = history[0], history[-1]
        handle = store.new_handle("lesson", prefix, id)
        lesson = blank.but(**last.fields, handle=handle, at=first.at, source=first.actor)
        store.run("DELETE FROM revision WHERE id = ?", last.id)
        lessons.receive(store, lesson, last, now)
        if handle in found.lost_handles:
            found.lost_handles.remove(handle)
            found.lost -= Counter(lesson=1)


def _drop_orphans(store: Store, found: Salvaged) -> None:
    """Rows of something that was lost or purged."""
    while broken := {(row[0], row[3]) for row in store.rows("PRAGMA foreign_key_check")}:
        for table, number in broken:
            links = [row for row in store.rows(f'PRAGMA foreign_key_list("{table}")') if row["id"] == number]
            parent = links[0]["table"]
            key = [row["name"] for row in store.rows(f'PRAGMA table_info("{parent}")') if row["pk"]]
            ours = ", ".join(f'"{link["from"]}"' for link in links)
            theirs = ", ".join(f'"{link["to"] or key[link["seq"]]}"' for link in links)
            dropped = store.run(
                f'DELETE FROM "{table}" WHERE ({ours}) NOT IN (SELECT {theirs} FROM "{parent}")'
            )
            if found.lost[parent] or parent in found.unsure:
                found.lost[table] += dropped
