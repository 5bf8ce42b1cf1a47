"""Make and inspect a store's durable copy. `mirror` keeps it current in between."""

from __future__ import annotations

import os
import sqlite3
from contextlib import closing, suppress
from enum import Enum, auto
from pathlib import Path

from uptake.core.files import read_whole, write_whole
from uptake.core.times import DAY
from uptake.store import kept_files, lifecycle, mirror, state
from uptake.store.database import Store, connect, is_damage

TOLD = "told:durable_copy"  # a key of `state`, set while the person knows that the copy is behind
_OWNER = "store"  # names the folder of the store that it is a copy of
_CHECKED = "copy_checked"
_COUNTED = ("lesson", "attempt", "signal", "question", "change")
_TABLE_NAMES = "SELECT name FROM sqlite_master WHERE type = 'table'"


class Standing(Enum):
    CURRENT = auto()
    BEHIND = auto()  # or missing, or damaged
    FOREIGN = auto()  # it has commits that this store never made


def open_copy(folder: str | Path) -> Store:
    copy = connect(os.path.join(folder, mirror.FILE))
    copy.execute("PRAGMA foreign_keys = OFF")
    return copy


def point_at(home: Path, folder: Path) -> None:
    write_whole(home / mirror.POINTER, os.fsencode(folder), private=True)


def owner_of(folder: Path) -> str:
    return os.fsdecode((folder / _OWNER).read_bytes())


def note_owner(folder: Path, home: str) -> None:
    if read_whole(folder / _OWNER) != os.fsencode(home):
        write_whole(folder / _OWNER, os.fsencode(home), private=True)


def standing(store: Store, folder: Path) -> Standing:
    found = _standing(store, folder)
    if found == Standing.CURRENT:
        return found
    with store.writing():  # a commit may have come between the two readings
        return _standing(store, folder)


def _standing(store: Store, folder: Path) -> Standing:
    mark, earlier = mirror.marks_of(store)
    try:
        with closing(open_copy(folder)) as copy:
            if store.in_transaction:  # the last writer may not have finished with the copy
                with suppress(sqlite3.OperationalError), copy.writing():
                    pass
            version = copy.value("PRAGMA user_version")
            found = mirror.marks_of(copy)[0] if version else None
    except (sqlite3.DatabaseError, ValueError) as error:
        if isinstance(error, sqlite3.Error) and not is_damage(error):
            raise
        return Standing.BEHIND
    if found == mark and version == store.value("PRAGMA user_version"):
        return Standing.CURRENT
    return Standing.BEHIND if found in (None, mark, *earlier) else Standing.FOREIGN


def tables(file: Store) -> dict[str, str]:
    """Name -> definition, without SQLite's own tables and the search index."""
    found = file.pairs("SELECT name, sql FROM sqlite_master WHERE type = 'table'")
    return {name: sql for name, sql in found.items() if not name.startswith(("sqlite_", "search"))}


def selection(table: str, columns: list[str]) -> str:
    """SQL for the rows of a table that the copy holds."""
    only = mirror.ONLY.get(table, "1").format("kept")
    return f'SELECT {", ".join(columns)} FROM "{table}" AS kept WHERE {only}'


def remake(store: Store, folder: Path) -> None:
    """Write the copy afresh. Writers wait meanwhile, so that it misses nothing."""
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with store.writing(), lifecycle.draft_beside(folder / mirror.FILE) as (copy, draft):
        mark = mirror.marks_of(store)[0] or mirror.new_mark()
        copy.execute("PRAGMA foreign_keys = OFF")
        with copy.writing():
            for table, definition in tables(store).items():
                if mirror.is_copied(table):
                    copy.execute(definition)
                    columns = mirror.layout(store, table)[1]
                    rows = store.execute(selection(table, columns))
                    copy.executemany(mirror.insertion(table, columns, "ABORT"), map(tuple, rows))
            unique = "SELECT tbl_name, sql FROM sqlite_master WHERE sql LIKE 'CREATE UNIQUE INDEX%'"
            for table, definition in store.rows(unique):
                if mirror.is_copied(table):
                    copy.execute(definition)
            copy.execute(f"PRAGMA user_version = {store.value('PRAGMA user_version')}")
            mirror.set_marks(copy, mark)
        copy.close()
        (folder / f"{mirror.FILE}-journal").unlink(missing_ok=True)
        os.replace(draft, folder / mirror.FILE)
        mirror.set_marks(store, mark)
        note_owner(folder, store.home)
        for twin in (folder / kept_files.INBOX).glob("*.json"):
            if not Path(store.home, kept_files.INBOX, twin.name).exists():
                twin.unlink(missing_ok=True)


def is_sound(folder: Path) -> bool:
    try:
        with closing(open_copy(folder)) as copy:
            lifecycle.check(copy)
            return bool(mirror.marks_of(copy)[0])
    except (sqlite3.DatabaseError, ValueError):
        return False


def check_daily(store: Store, now: float) -> None:
    """Commits do not wait for the copy to reach the disk, so a power cut can spoil it."""
    folder, day = mirror.folder_of(store.home), int(now // DAY)
    if folder and state.get(store, _CHECKED) != day:
        is_spoilt = not is_sound(Path(folder))
        with store.writing():
            state.put(store, _CHECKED, day)
            if is_spoilt:
                mirror.fall_behind(store)


def agrees(store: Store, folder: Path) -> bool:
    """Whether a current copy has the store's rows. A store whose text was overwritten raises an error.

    SQLite has no checksums, so its own check passes a long text whose last page is zeroed.
    """
    same = True
    with store.writing(), closing(open_copy(folder)) as copy:
        if _standing(store, folder) != Standing.CURRENT:
            return False
        try:
            store.text_factory = copy.text_factory = bytes
            for table in filter(mirror.is_copied, map(os.fsdecode, store.column(_TABLE_NAMES))):
                same &= _same_rows(store, copy, table)
        finally:
            store.text_factory = str
    return same


def _same_rows(store: Store, copy: Store, table: str) -> bool:
    sql = selection(table, ["*"])
    kept = {hash(tuple(row)) for row in copy.execute(sql)}
    is_text = [row["type"] == b"TEXT" for row in store.rows(f'PRAGMA table_info("{table}")')]
    others = [row for row in store.execute(sql) if hash(tuple(row)) not in kept]
    for row in others:
        for value in (value for value, text in zip(row, is_text, strict=True) if text and value):
            if b"\0" in value or value.decode(errors="replace").encode() != value:
                raise sqlite3.DatabaseError(f"text in the table {table} is overwritten")
    return table == "session" or (not others and len(kept) == store.value(f"SELECT count(*) FROM ({sql})"))


def counts(folder: Path) -> dict[str, int]:
    """How many of the chief kinds of record a copy has. Empty if it cannot be read."""
    with suppress(sqlite3.DatabaseError), closing(open_copy(folder)) as copy:
        return {table: copy.value(f"SELECT count(*) FROM {table}") for table in _COUNTED}
    return {}


def erase_purged(store: Store) -> None:
    """Remake the copy after a purge, since deleted text lingers in free pages.

    Copies that deleted clones left behind lose the purged lessons too.
    """
    if not store.changes or not (found := mirror.folder_of(store.home)):
        return
    folder = Path(found)
    with store.writing():
        mirror.fall_behind(store)
        store.run("DELETE FROM state WHERE key = ?", TOLD)  # a failure now is news again
    with suppress(OSError, sqlite3.OperationalError):  # it stays behind, and closing the project says so
        if standing(store, folder) == Standing.BEHIND:
            remake(store, folder)
    for other in folder.parent.glob("*"):
        with suppress(OSError, sqlite3.DatabaseError):
            if other != folder and _is_left(other):
                _erase_in_left_copy(store, other)
            elif Path(store.home) == folder.parent.parent:  # every project's report shows personal lessons
                kept_files.delete(Path(owner_of(other)).glob(kept_files.REPORT))


def _is_left(folder: Path) -> bool:
    """Whether no store writes to this copy any more."""
    return mirror.folder_of(owner_of(folder)) != str(folder)


def _erase_in_left_copy(store: Store, folder: Path) -> None:
    with closing(connect(str(folder / mirror.FILE))) as copy:
        held = {*copy.column("SELECT id FROM lesson")}
        purged = [row for row in store.rows("SELECT id, at FROM tombstone") if row["id"] in held]
        if not purged:
            return
        with copy.writing():
            for id, at in purged:
                copy.run("DELETE FROM lesson WHERE id = ?", id)
                copy.run("DELETE FROM revision WHERE lesson = ?", id)
                copy.run("UPDATE closing SET learned = NULL, lesson = NULL WHERE lesson = ?", id)
                copy.insert("tombstone", {"id": id, "at": at}, "IGNORE")
            notes = store.rows("SELECT summary, learned, next, id FROM closing")
            copy.executemany("UPDATE closing SET summary = ?, learned = ?, next = ? WHERE id = ?", notes)
            for signal in store.rows("SELECT * FROM signal WHERE text = ''"):
                if copy.run("DELETE FROM signal WHERE id = ?", signal["id"]):
                    copy.insert("signal", dict(signal), "IGNORE")
        copy.execute("VACUUM")
