"""Write what each transaction changed to the durable copy, before anything is acknowledged.

The copy is a SQLite file outside the clone, with the store's tables. Temporary triggers note the keys of
changed rows, so a new table or column needs no code here. They are made only for the tables that a process
writes to, since every hook would pay for the rest.

Each commit gives the store a new random mark. The copy is current if it has the same one. It is behind if it
has one of the store's `earlier` marks. With any other it belongs to another store, and is never written.
"""

from __future__ import annotations

import json
import os
import sqlite3

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from uptake.store.database import Store

POINTER = "durable-copy"  # beside the store, so that the copy is found when the store cannot be read
BEHIND = "durable-copy.behind"  # beside it too, while the copy cannot be brought up to date
FOLDER = "copies"
FILE = "copy.db"
MARKS = "copy_marks"  # a key of `state`

# Control data, and what is derived from the lessons.
LEFT_OUT = frozenset(
    """anchor_check background_call baseline basis_check blob file_stamp handover held_delivery notice outbox
    passed_step reading recap search subject term touch turn vector""".split()
)
_SQLITES_OWN = ("sqlite_", "search_")
_LOCAL_STATE = (
    MARKS,
    "slash_arguments",
    "handed_over",
    "follows:seen",
    "postgres",
    "settings:*",
    "lessons_folder:*",
    "head:*",
    "extract:tree:*",
    "told:*",
    "relay:*",
)
# Tables of which only some rows are copied.
ONLY = {
    "job": "{0}.kind GLOB 'grade*'",
    "state": " AND ".join(f"{{0}}.key NOT GLOB '{pattern}'" for pattern in _LOCAL_STATE),
}
# Columns that nearly every hook changes. They are copied along with the next change that matters.
_BUSY = {"session": ("seen_at", "worktree", "provider", "turn", "early_calls", "transcript", "watched")}
_EVENTS = {sqlite3.SQLITE_INSERT: "INSERT", sqlite3.SQLITE_UPDATE: "UPDATE", sqlite3.SQLITE_DELETE: "DELETE"}
_BATCH = 500
_WAIT = 0.3


def is_copied(table: str) -> bool:
    return table not in LEFT_OUT and not table.startswith(_SQLITES_OWN)


def folder_of(home: str | os.PathLike[str]) -> str | None:
    """Where the copy of the store in `home` is. A pointer to any other kind of folder is not followed."""
    try:
        with open(os.path.join(home, POINTER), "rb") as file:
            folder = os.fsdecode(file.read(5000))
    except OSError:
        return None
    parent, name = os.path.split(folder)
    is_ours = os.path.basename(parent) == FOLDER and len(name) == 32 and not name.strip("0123456789abcdef")
    return folder if is_ours and "\0" not in folder else None


def marks_of(file: sqlite3.Connection) -> tuple[str, list[str]]:
    """The mark of a store or a copy, and the earlier ones that the store's copy may still have."""
    rows = file.execute("SELECT value FROM state WHERE key = ?", (MARKS,)).fetchall()
    mark, *earlier = json.loads(rows[0][0]) if rows else [""]
    return mark, earlier


def set_marks(file: sqlite3.Connection, mark: str, earlier: Sequence[str] = ()) -> None:
    file.execute("INSERT OR REPLACE INTO state VALUES (?, ?)", (MARKS, json.dumps([mark, *earlier])))


def new_mark() -> str:
    return os.urandom(8).hex()


def fall_behind(store: Store) -> None:
    """Give the store a mark that its copy lacks."""
    mark, earlier = marks_of(store)
    set_marks(store, new_mark(), [*earlier, mark][:2])


def note_lag(home: str) -> None:
    try:
        os.close(os.open(os.path.join(home, BEHIND), os.O_CREAT, 0o600))
    except OSError:
        pass  # the store's marks say the same, for as long as it can be read


def layout(file: sqlite3.Connection, table: str) -> tuple[list[str], list[str]]:
    """The columns that find a row, and all of them. A rowid counts, since some queries go by its order."""
    info = file.execute(f'PRAGMA table_info("{table}")').fetchall()
    names, key = [f'"{row[1]}"' for row in info], [row for row in info if row[5]]
    found = file.execute("SELECT sql FROM sqlite_master WHERE name = ?", (table,)).fetchall()
    if "WITHOUT ROWID" in found[0][0].rpartition(")")[2].upper():
        return [f'"{row[1]}"' for row in key], names
    if len(key) == 1 and key[0][2].upper() == "INTEGER":
        return [f'"{key[0][1]}"'], names
    return ["rowid"], ["rowid", *names]


def insertion(table: str, columns: Sequence[str], on_conflict: str) -> str:
    names, slots = ", ".join(columns), ", ".join("?" * len(columns))
    return f'INSERT OR {on_conflict} INTO "{table}" ({names}) VALUES ({slots})'


class Mirror:
    """One connection's changes that the copy lacks."""

    def __init__(self, store: Store, home: str) -> None:
        self.home = home
        self.lags = False  # a commit did not bring the copy up to date
        self.missing: list[tuple[str, str]] = []  # triggers that the latest statement needs
        self._watched: set[tuple[str, str]] = set()
        self._is_marking = False
        self._changed: dict[str, set[tuple[Any, ...]]] = {}
        self._layouts: dict[str, tuple[list[str], list[str]]] = {}
        store.create_function("note_change", -1, self._note)
        store.set_authorizer(self._authorize)

    def _note(self, table: str, *key: object) -> None:
        self._changed.setdefault(table, set()).add(key)

    def _authorize(
        self, action: int, table: str | None, column: str | None, file: str | None, _: object
    ) -> int:
        """SQLite names each table that a statement writes, also by cascade. It runs once they are watched."""
        event = _EVENTS.get(action)
        if not event or not table or file != "main" or (table, event) in self._watched:
            return sqlite3.SQLITE_OK
        if self._is_marking or not is_copied(table) or column in _BUSY.get(table, ()):
            return sqlite3.SQLITE_OK
        self.missing.append((table, event))
        return sqlite3.SQLITE_DENY

    def watch_missing(self, store: Store) -> None:
        missing, self.missing = set(self.missing), []
        for table, event in missing:
            if table not in self._layouts:
                self._layouts[table] = layout(store, table)
            key, columns = self._layouts[table]
            rows = {"INSERT": ["new"], "DELETE": ["old"], "UPDATE": ["old", "new"]}[event]
            when = ONLY.get(table, "1").format(rows[0])
            if event == "UPDATE" and table in _BUSY:
                telling = (name for name in columns if name.strip('"') not in _BUSY[table])
                when = " OR ".join(f"old.{name} IS NOT new.{name}" for name in telling)
            notes = (f"note_change('{table}', {', '.join(f'{row}.{name}' for name in key)})" for row in rows)
            store.cursor().execute(
                f'CREATE TEMP TRIGGER IF NOT EXISTS "copy {event} {table}" AFTER {event} ON main."{table}" '
                f"WHEN {when} BEGIN SELECT {', '.join(notes)}; END"
            )
            self._watched.add((table, event))

    def rolled_back(self) -> None:
        """Triggers that the transaction made are gone with it."""
        self._watched.clear()

    def commit(self, store: Store) -> None:
        """The copy is locked before the store's commit and follows it, so both see one order of writers."""
        folder = folder_of(self.home) if self._changed else None
        if folder is None:
            store.commit()
            self._changed.clear()
            return
        copy = None
        try:
            mark, earlier = marks_of(store)
            follows = None
            try:
                copy = _open_to_write(os.path.join(folder, FILE))
                follows = self._write(store, copy, mark, earlier)
            except (sqlite3.Error, ValueError):
                if copy:
                    copy.close()
                copy = None
            if follows:
                self._set_marks(store, follows, mark)
            else:
                fall_behind(store)
            store.commit()
            self._changed.clear()
            self.lags = not follows
            try:
                if copy:
                    copy.commit()
            except sqlite3.Error:
                self.lags = True
        finally:
            if copy:
                copy.close()
        if self.lags:
            note_lag(self.home)

    def _set_marks(self, store: Store, mark: str, earlier: str) -> None:
        """They are not copied, so this statement can do without a trigger."""
        self._is_marking = True
        try:
            set_marks(store, mark, [earlier])
        finally:
            self._is_marking = False

    def _write(self, store: Store, copy: sqlite3.Connection, mark: str, earlier: list[str]) -> str | None:
        """Returns the copy's new mark, if it is current now. One that is behind gets the changes too."""
        found = marks_of(copy)[0]
        version = copy.execute("PRAGMA user_version").fetchall()[0][0]
        if found not in (mark, *earlier) or version != store.value("PRAGMA user_version"):
            return None
        for table, changed in self._changed.items():
            (key, columns), keys = self._layouts[table], list(changed)
            match = " AND ".join(f"{name} = ?" for name in key)
            copy.executemany(f'DELETE FROM "{table}" WHERE {match}', keys)
            join = " AND ".join(f"kept.{name} = column{place}" for place, name in enumerate(key, 1))
            for start in range(0, len(keys), _BATCH):
                batch = keys[start : start + _BATCH]
                wanted = ",".join([f"({','.join('?' * len(key))})"] * len(batch))
                rows = store.rows(
                    f"SELECT {', '.join(f'kept.{name}' for name in columns)} FROM (VALUES {wanted}) "
                    f'CROSS JOIN "{table}" AS kept ON {join} WHERE {ONLY.get(table, "1").format("kept")}',
                    *[part for each in batch for part in each],
                )
                copy.executemany(insertion(table, columns, "REPLACE"), map(tuple, rows))
        if found != mark:
            return None
        set_marks(copy, follows := new_mark())
        return follows


def _open_to_write(path: str) -> sqlite3.Connection:
    if not os.path.exists(path):  # connecting would create it
        raise sqlite3.DatabaseError("it is missing")
    copy = sqlite3.connect(path, timeout=_WAIT, isolation_level=None)
    try:
        # The store has waited for the disk. A copy that a power cut spoils is found out, and made again.
        copy.executescript("PRAGMA synchronous = OFF; PRAGMA secure_delete = ON; BEGIN IMMEDIATE")
    except BaseException:
        copy.close()
        raise
    return copy
