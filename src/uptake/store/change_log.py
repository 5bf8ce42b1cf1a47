"""Snapshots of the work tree, what tools touched between them, and the changes found that way."""

from __future__ import annotations

import json

from uptake.core.ids import new_id
from uptake.core.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from uptake.store.database import Store

CROWD = "crowd-"  # starts the key of a blob that holds a crowd's marks
_MOST_CROWDS = 8
_IN_JSON = ("files", "stashes", "submodules", "crowds")


class Snapshot(Record):
    at: float
    head: str | None
    # For each file that differs from `head`: [time of change in ns, size, blob]. The size of a
    # deleted file is None, and so is the blob of one that was not read.
    files: dict[str, list[Any]]
    stashes: Sequence[str] = ()  # their commits
    # By folder/: [when it was looked at, its head, its stashes], or None until it has been. Its files are
    # among `files`.
    submodules: Mapping[str, Sequence[Any] | None] = {}
    # By a submodule's folder/, or "": the blob of the marks of its untracked files, where they are too many
    # to list. See `changes/crowds.py`.
    crowds: Mapping[str, str] = {}


class Touch(Record):
    worktree: str
    started: float
    at: float
    path: str | None  # None for a command
    marks: list[int] | None  # None for a file that was written whole


class Subject(Record):
    session: str
    worktree: str
    path: str
    symbol: str
    digest: str
    authorship: str
    at: float
    before: str | None
    considered: bool = False


def _snapshot(store: Store, where: str, *values: object) -> Snapshot | None:
    row = store.row(f"SELECT * FROM baseline WHERE {where} ORDER BY at DESC LIMIT 1", *values)
    if row is None:
        return None
    return Snapshot(at=row["at"], head=row["head"], **{name: json.loads(row[name]) for name in _IN_JSON})


def baseline(store: Store, session: str, worktree: str) -> Snapshot | None:
    return _snapshot(store, "session = ? AND worktree = ?", session, worktree)


def latest_snapshot(store: Store, worktree: str) -> Snapshot | None:
    return _snapshot(store, "worktree = ?", worktree)


def set_baseline(store: Store, session: str, worktree: str, snapshot: Snapshot) -> None:
    lists = {name: json.dumps(getattr(snapshot, name)) for name in _IN_JSON}
    store.insert("baseline", vars(snapshot) | lists | {"session": session, "worktree": worktree}, "REPLACE")


def add_blobs(store: Store, texts: Mapping[str, str], now: float) -> None:
    for key, text in texts.items():
        store.insert("blob", {"key": key, "at": now, "text": text}, "REPLACE")
    if any(key.startswith(CROWD) for key in texts):  # a program that is running adds files before each prompt
        latest = "SELECT key FROM blob WHERE key > ?1 AND key < ?1 || 'z' ORDER BY at DESC LIMIT -1 OFFSET ?2"
        store.run(f"DELETE FROM blob WHERE key IN ({latest})", CROWD, _MOST_CROWDS)


def has_blob(store: Store, key: str) -> bool:
    return bool(store.row("SELECT 1 FROM blob WHERE key = ?", key))


def blob(store: Store, key: str) -> str | None:
    text: str | None = store.value("SELECT text FROM blob WHERE key = ?", key)
    return text


def blobs_with(store: Store, word: str, near: float, limit: int) -> list[str]:
    sql = (
        f"SELECT text FROM blob WHERE key NOT GLOB '{CROWD}*' AND instr(text, ?) ORDER BY abs(at - ?) LIMIT ?"
    )
    return store.column(sql, word, near, limit)


def add_touch(store: Store, session: str, touch: Touch) -> None:
    store.insert("touch", vars(touch) | {"session": session, "marks": json.dumps(touch.marks)})


def touched_worktrees(store: Store, session: str) -> list[str]:
    return store.column("SELECT DISTINCT worktree FROM touch WHERE session = ?", session)


def touched_paths(store: Store, worktree: str) -> set[str]:
    return set(store.column("SELECT path FROM touch WHERE worktree = ? AND path IS NOT NULL", worktree))


def lately_changed(store: Store, limit: int) -> list[str]:
    """The paths of the latest changes, and of those that are waiting to be recorded."""
    latest = "SELECT path FROM (SELECT path FROM change ORDER BY id DESC LIMIT ?1)"
    return store.column(
        f"{latest} UNION SELECT path FROM (SELECT path FROM subject ORDER BY at DESC LIMIT ?1)", limit
    )


def touches(store: Store, session: str, worktree: str) -> list[Touch]:
    sql = "SELECT worktree, started, at, path, marks FROM touch WHERE session = ? AND worktree = ?"
    return [Touch(**{**row, "marks": json.loads(row["marks"])}) for row in store.rows(sql, session, worktree)]


def clear_touches(store: Store, session: str, worktree: str) -> None:
    store.run("DELETE FROM touch WHERE session = ? AND worktree = ?", session, worktree)


def add_change(
    store: Store, session: str, path: str, symbol: str, digest: str, body: str, authorship: str, now: float
) -> None:
    anchor = {"path": path, "symbol": symbol, "digest": digest, "body_digest": body}
    store.insert(
        "change",
        {"id": new_id(now), "session": session, "at": now, "authorship": authorship} | anchor,
        "IGNORE",
    )


def authorship_of(store: Store, path: str, symbol: str, digest: str) -> str | None:
    # One session's certainty outweighs another's doubt: "agent" sorts first.
    where = "WHERE path = ?1 AND symbol = ?2 AND digest = ?3"
    sql = f"""SELECT min(authorship)
              FROM (SELECT authorship FROM change {where} UNION SELECT authorship FROM subject {where})"""
    authorship: str | None = store.value(sql, path, symbol, digest)
    return authorship


def recent_changes(store: Store, limit: int) -> list[dict[str, Any]]:
    sql = "SELECT path, symbol, authorship, session, at, digest = '' AS deleted FROM change ORDER BY id DESC"
    return [{**row, "deleted": bool(row["deleted"])} for row in store.rows(f"{sql} LIMIT ?", limit)]


def change_counts(store: Store) -> dict[str, int]:
    """Symbols that agents have changed, by authorship."""
    sql = """SELECT authorship, count(*)
             FROM (SELECT min(authorship) AS authorship FROM change GROUP BY path, symbol) GROUP BY 1"""
    return {"agent": 0, "uncertain": 0} | store.pairs(sql)


def add_subject(store: Store, subject: Subject) -> None:
    store.insert("subject", vars(subject), "IGNORE")


def subjects(store: Store, session: str, since: float) -> list[Subject]:
    """Oldest first."""
    sql = "SELECT * FROM subject WHERE session = ? AND at >= ? ORDER BY at"
    return [Subject(**row) for row in store.rows(sql, session, since)]


def any_unconsidered(store: Store, session: str, since: float) -> bool:
    sql = "SELECT 1 FROM subject WHERE session = ? AND at >= ? AND NOT considered LIMIT 1"
    return bool(store.row(sql, session, since))


def mark_considered(store: Store, considered: list[Subject]) -> None:
    sql = "UPDATE subject SET considered = 1 WHERE session = ? AND path = ? AND symbol = ? AND digest = ?"
    with store.writing():
        store.executemany(sql, [(s.session, s.path, s.symbol, s.digest) for s in considered])


def changed_symbols(store: Store) -> list[dict[str, Any]]:
    """Each version of a symbol that an agent left, oldest first."""
    sql = """SELECT path, symbol, body_digest, min(at) AS at, min(authorship) AS authorship
             FROM change WHERE digest != '' GROUP BY path, symbol, body_digest ORDER BY at"""
    return [dict(row) for row in store.rows(sql)]


def last_recorded_at(store: Store, path: str, symbol: str) -> float | None:
    """When a change or a question last showed the symbol in that place."""
    where = "WHERE path = ?1 AND symbol = ?2 AND digest != ''"
    sql = f"SELECT max(at) FROM (SELECT at FROM change {where} UNION ALL SELECT at FROM question {where})"
    at: float | None = store.value(sql, path, symbol)
    return at


def stood_by(store: Store, path: str, symbol: str, at: float) -> bool:
    sql = "SELECT 1 FROM change WHERE path = ? AND symbol = ? AND at <= ? LIMIT 1"
    return bool(store.row(sql, path, symbol, at))


def any_under(store: Store, folder: str) -> bool:
    """Whether a change was recorded in this folder/."""
    sql = "SELECT 1 FROM change WHERE path > ?1 AND substr(path, 1, length(?1)) = ?1 LIMIT 1"
    return bool(store.row(sql, folder))


def times_changed(store: Store, path: str, symbol: str) -> int:
    return int(store.value("SELECT count(*) FROM change WHERE path = ? AND symbol = ?", path, symbol))


def paths_worked_on(store: Store, session: str, since: float) -> set[str]:
    sql = "SELECT path FROM {} WHERE session = ?1 AND at > ?2"
    return set(store.column(f"{sql.format('touch')} UNION {sql.format('subject')}", session, since))
