"""Create, migrate and back up the store. Hooks never do any of this."""

from __future__ import annotations

import json
import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from uptake.core.errors import UptakeError
from uptake.core.times import HOUR
from uptake.store import kept_files, mirror
from uptake.store.database import (
    BACKUPS,
    FILE,
    VERSION,
    Store,
    connect,
    is_busy,
    is_damage,
    version_of,
    was_created,
)

_DAYS_KEPT = 3
_LOCK_SECONDS = 600
_SMALL_BYTES = 2_000_000  # copied in a few milliseconds, so after every change


def open_store(home: Path) -> Store:
    """The store in `home`, created or migrated if need be."""
    path = home / FILE
    if not was_created(home):
        _create(path)
    store = connect(str(path), mirrored=False)
    try:
        if (version := version_of(store)) < VERSION:
            _copy(store, home / BACKUPS / f"before-version-{version + 1}.db")
            migrate(store)
    except BaseException:
        store.close()
        raise
    store.changes = mirror.Mirror(store, str(home))
    return store


def explain(error: sqlite3.Error, home: Path) -> UptakeError:
    """A store's failure, with the way out."""
    if is_busy(error):
        return UptakeError(
            "store_busy", "Another program has locked uptake's record.", "Try again in a moment."
        )
    if not is_damage(error):
        message = f"The record {home / FILE} cannot be used: {error}."
        return UptakeError(
            "store_unusable", message, "Check the disk's free space and the file's permissions."
        )
    hint = (
        "`uptake doctor --restore` keeps the file, and rebuilds it from what can be read and from its copies."
    )
    return UptakeError("store_damaged", f"The record {home / FILE} is damaged: {error}.", hint)


def check(store: Store, thorough: bool = False) -> None:
    if (verdict := store.value(f"PRAGMA {'integrity' if thorough else 'quick'}_check(1)")) != "ok":
        raise sqlite3.DatabaseError(" ".join(verdict.split()))
    if thorough:  # SQLite passes a long value whose last page is overwritten, and every hook reads these
        try:
            for value in store.column("SELECT value FROM state"):
                json.loads(value)
        except ValueError:
            raise sqlite3.DatabaseError("text in the table state is overwritten") from None


def backups(home: Path) -> list[Path]:
    """Newest first."""
    return sorted((home / BACKUPS).glob("*.db"), key=lambda path: -path.stat().st_mtime)


def back_up_if_due(store: Store, home: Path, now: float) -> None:
    """Keep one backup for each of the last few days of use."""
    today = home / BACKUPS / time.strftime("record-%Y-%m-%d.db", time.gmtime(now))
    current = (home / FILE).stat()
    if today.exists():
        taken = today.stat().st_mtime
        if taken > current.st_mtime or (current.st_size > _SMALL_BYTES and now - taken < HOUR):
            return
    _copy(store, today)
    for old in sorted(today.parent.glob("record-*.db"))[:-_DAYS_KEPT]:
        old.unlink(missing_ok=True)


def replace_backups(store: Store, home: Path, now: float) -> None:
    """After a purge: what was erased must not live on in an older copy, or in a file made from one."""
    kept_files.remove_made_from_record(home)
    back_up_if_due(store, home, now)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """SQLite has the standard library's one portable file lock."""
    deadline = time.monotonic() + _LOCK_SECONDS
    # Many short waits, since Ctrl-C cannot end one of SQLite's.
    with closing(sqlite3.connect(path, timeout=0.2)) as lock:
        while not lock.in_transaction:
            try:
                lock.execute("BEGIN EXCLUSIVE")
            except sqlite3.OperationalError as error:
                if not is_busy(error) or time.monotonic() > deadline:
                    raise
        yield


@contextmanager
def draft_beside(path: Path) -> Iterator[tuple[Store, Path]]:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with locked(path.with_name("create.lock")):
        for abandoned in path.parent.glob("draft-*"):  # by a process that was killed
            shutil.rmtree(abandoned, ignore_errors=True)
        folder = tempfile.mkdtemp(prefix="draft-", dir=path.parent)
        try:
            draft = Path(folder, "draft.db")
            draft.touch(mode=0o600)
            with closing(connect(str(draft))) as store:
                yield store, draft
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def _create(path: Path) -> None:
    with draft_beside(path) as (store, draft):
        if not path.exists():
            migrate(store)
            store.close()
            os.replace(draft, path)


def _copy(store: Store, target: Path) -> None:
    with draft_beside(target) as (copy, draft):
        store.backup(copy)
        check(copy)  # damage must never replace a sound backup
        copy.close()
        os.replace(draft, target)


def migrate(store: Store, version: int | None = None) -> None:
    from uptake.store.schema import MIGRATIONS

    version = version or len(MIGRATIONS)
    with store.writing():
        for script in MIGRATIONS[store.value("PRAGMA user_version") : version]:
            # One statement at a time, because `executescript` would commit halfway.
            statement = ""
            for line in script.splitlines(keepends=True):
                statement += line
                if sqlite3.complete_statement(statement):
                    store.execute(statement)
                    statement = ""
        store.execute(f"PRAGMA user_version = {version}")
