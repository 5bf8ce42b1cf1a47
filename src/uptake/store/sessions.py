"""Conversations with an agent."""

from __future__ import annotations

from uptake.core.plain_text import storable
from uptake.core.record import Record
from uptake.store.database import Store

_LATEST_HUNDRED = "(SELECT * FROM session ORDER BY number DESC LIMIT 100)"


class Session(Record):
    number: int
    id: str
    agent: str
    started_at: float
    ended_at: float | None
    seen_at: float
    worktree: str
    attended: bool
    provider: str
    turn: str | None
    early_calls: int
    transcript: str | None
    watched: int | None


def find(store: Store, id: str) -> Session | None:
    row = store.row("SELECT * FROM session WHERE id = ?", id)
    return Session(**row) if row else None


def see(
    store: Store, id: str, agent: str, worktree: str, attended: bool, provider: str, now: float
) -> Session:
    """Note that a session is alive, adding it if it is new."""
    with store.writing():
        if not (known := find(store, id)):
            new = {"id": id, "agent": agent, "started_at": now, "seen_at": now, "attended": attended}
            store.insert("session", new)
        elif known.ended_at is not None or known.attended != attended:
            update(store, id, ended_at=None, attended=attended)  # only then: it writes to the durable copy
        update(store, id, seen_at=now, worktree=worktree, provider=provider)
        return Session(**store.rows("SELECT * FROM session WHERE id = ?", id)[0])


def update(store: Store, id: str, **fields: object) -> None:
    assignments = ", ".join(f"{name} = ?" for name in fields)
    store.run(f"UPDATE session SET {assignments} WHERE id = ?", *fields.values(), id)


def note_compaction(store: Store, id: str, now: float) -> None:
    store.insert("compaction", {"session": id, "at": now}, "IGNORE")


def compactions(store: Store, id: str) -> list[float]:
    return store.column("SELECT at FROM compaction WHERE session = ?", id)


def with_transcripts(store: Store, since: float) -> list[Session]:
    """Among the latest hundred."""
    sql = f"SELECT * FROM {_LATEST_HUNDRED} WHERE transcript IS NOT NULL AND seen_at > ?"
    return [Session(**row) for row in store.rows(sql, since)]


def latest_number(store: Store) -> int:
    return store.value("SELECT max(number) FROM session") or 0


def latest(store: Store, agent: str | None = None) -> Session | None:
    row = store.row(
        "SELECT * FROM session WHERE agent = coalesce(?, agent) ORDER BY seen_at DESC LIMIT 1", agent
    )
    return Session(**row) if row else None


def names_of(store: Store, name: str) -> list[str]:
    """What a lesson may call the session that someone named by its id or its number. The id comes first."""
    name = storable(name).strip()
    digits = name.lower().removeprefix("session").lstrip(" _#-")
    if not (digits.isascii() and digits.isdecimal() and len(digits) < 10) or find(store, name):
        number = number_of(store, name)
        return [name, *([str(number)] if number else [])]
    return [*store.column("SELECT id FROM session WHERE number = ?", int(digits)), str(int(digits))]


def number_of(store: Store, name: str | None) -> int | None:
    """A session that uptake never saw may still have been given a number."""
    stated = int(name) if name and name.isascii() and name.isdecimal() and len(name) < 10 else None
    return store.value("SELECT number FROM session WHERE id = ?", name) or stated


def running_in(store: Store, worktree: str, since: float) -> Session | None:
    where = "worktree = ? AND ended_at IS NULL AND seen_at > ? ORDER BY seen_at DESC"
    row = store.row(f"SELECT * FROM session WHERE {where} LIMIT 1", worktree, since)
    return Session(**row) if row else None


def before(store: Store, id: str) -> Session | None:
    """The attended session that started last before this one."""
    where = "attended AND number < (SELECT number FROM session WHERE id = ?) ORDER BY number DESC"
    row = store.row(f"SELECT * FROM session WHERE {where} LIMIT 1", id)
    return Session(**row) if row else None


def attended_since(store: Store, since: float, but: str) -> int:
    """Other attended sessions that have started since then, among the latest hundred."""
    sql = f"SELECT count(*) FROM {_LATEST_HUNDRED} WHERE attended AND started_at > ? AND id != ?"
    return int(store.value(sql, since, but))
