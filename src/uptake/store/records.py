"""The durable record as flat rows that another store can take in. Lessons go as their revisions."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from uptake.core.batching import batched
from uptake.store.database import Store

Fields = dict[str, Any]
LESSON, TOMBSTONE = "lesson", "tombstone"
_BATCH = 1000


class Kind(NamedTuple):
    table: str = ""  # if it is not named as the kind is
    key: tuple[str, ...] = ("id",)
    local: tuple[str, ...] = ()  # columns that only mean something on this machine
    # For a row that can change: the columns that do, and SQL by which a later state is the greater.
    changes: tuple[str, ...] = ()
    progress: str = ""
    as_json: Mapping[str, type] = {}
    prefix: str = ""  # of its handle
    synced: bool = True  # False if it is about one machine's files, and so only exported


# In an order in which each row follows those that it refers to. The names are those of the export.
KINDS = {
    TOMBSTONE: Kind(),
    "session": Kind(
        local=("number", "seen_at", "worktree", "provider", "turn", "early_calls", "transcript", "watched"),
        changes=("ended_at",),
        progress="coalesce({0}.ended_at, 0)",
    ),
    LESSON: Kind(table="revision"),
    "origin": Kind(key=("key",), synced=False),
    "evidence": Kind(),
    "ruling": Kind(
        table="pair_decision",
        key=("first", "second"),
        changes=("first_text", "second_text", "at", "actor", "verdict", "reason"),
        progress="{0}.at",
    ),
    "gain": Kind(table="merge_gain", key=("lesson", "kind", "name")),
    "closing": Kind(),
    "delivery": Kind(),
    "refusal": Kind(synced=False),
    "signal": Kind(
        local=("offered",),
        changes=("text", "quote", "detail", "state", "outcome", "hindsight"),
        # Erased, then dealt with, then resolved; and a purge only ever shortens the rest.
        progress="{0}.text = '', {0}.state != 'pending', {0}.state, coalesce({0}.outcome, 'open') != 'open', "
        "{0}.outcome IS NOT NULL, -length({0}.detail || coalesce({0}.hindsight, ''))",
        as_json={"detail": dict},
        prefix="s",
    ),
    "proposal": Kind(
        key=("lesson",),
        changes=("at", "kind", "everywhere", "gates", "signals", "parts", "repeats", "failure"),
        progress="{0}.at, length({0}.signals), length({0}.parts), {0}.kind",
        as_json={"gates": dict, "signals": list, "parts": dict},
    ),
    "placement": Kind(synced=False),
    "approval": Kind(synced=False, as_json={"before": object}),
    "change": Kind(),
    "question": Kind(prefix="q"),
    "concern": Kind(
        key=("question",),
        local=("mentioned",),
        changes=("state", "closed_at"),
        # Word of a false key stands, and otherwise the earliest closing.
        progress="{0}.state != 'open', {0}.state = 'not_reproduced', -coalesce({0}.closed_at, 0), {0}.state",
    ),
    "proof": Kind(key=("question",)),
    "key_basis": Kind(key=("question", "part")),
    "trial": Kind(key=("question",)),
    "wording": Kind(),
    "showing": Kind(),
    "attempt": Kind(),
    "grade": Kind(),
    "model_call": Kind(
        changes=(
            "outcome", "charged", "model", "ms", "input_tokens", "output_tokens", "cache_read_tokens",
            "cache_write_tokens", "cost_usd",
        ),
        progress="{0}.outcome != 'started'",
    ),
}  # fmt: skip

# Each revision carries what is known of its lesson from the start, so that any one of them can come first.
_REVISIONS = """
    SELECT lesson.id, handle, lesson.at, source, session, project, borrowed,
           revision.id AS revision, revision.parent, joins, revision.at AS revised_at, actor, note, fields,
           EXISTS (SELECT 1 FROM revision AS r WHERE r.lesson = lesson.id AND r.id <= revision.id
                   AND json_extract(r.fields, '$.status') IN ('active', 'archived', 'merged')) AS approved
    FROM revision JOIN lesson ON lesson.id = revision.lesson"""


class Column(NamedTuple):
    type: str
    required: bool


def table_of(kind: str) -> str:
    return KINDS[kind].table or kind


def columns(store: Store, kind: str) -> dict[str, Column]:
    return {
        row["name"]: Column(row["type"], bool(row["pk"] or (row["notnull"] and row["dflt_value"] is None)))
        for row in store.rows(f"PRAGMA table_info({table_of(kind)})")
        if row["name"] not in KINDS[kind].local
    }


def keys(store: Store, kind: str) -> str:
    """SQL for the key of every row of a kind, as `find` takes it, in the order in which they were made."""
    table = table_of(kind)
    has_rowid = "WITHOUT ROWID" not in store.value("SELECT sql FROM sqlite_master WHERE name = ?", table)
    return f"SELECT {key_sql(kind, table)} AS key FROM {table}{' ORDER BY rowid' if has_rowid else ''}"


def key_sql(kind: str, row: str) -> str:
    return f"json_array({', '.join(f'{row}.{name}' for name in KINDS[kind].key)})"


def every(store: Store, kinds: Sequence[str] = tuple(KINDS)) -> Iterator[tuple[str, Fields]]:
    """Each row with its kind. They are read in batches, so that no writer waits for long."""
    # Listed last kind first: whatever is written meanwhile, no row comes without those that it refers to.
    listed = {kind: store.column(keys(store, kind)) for kind in reversed(kinds)}
    for kind in kinds:
        for batch in batched(listed[kind], _BATCH):
            for fields in find(store, kind, batch):
                yield kind, fields


def find(store: Store, kind: str, wanted: Iterable[str]) -> list[Fields]:
    """The rows that still exist, in the order of their keys."""
    table = table_of(kind)
    source = _REVISIONS if kind == LESSON else f"SELECT {table}.* FROM {table}"
    match = " AND ".join(
        f"{table}.{name} = json_extract(wanted.value, '$[{place}]')"
        for place, name in enumerate(KINDS[kind].key)
    )
    sql = f"{source} JOIN json_each(?) AS wanted ON {match} ORDER BY wanted.key"
    return [_fields(kind, row) for row in store.rows(sql, f"[{','.join(wanted)}]")]


def _fields(kind: str, row: sqlite3.Row) -> Fields:
    fields = dict(row)
    for name in KINDS[kind].local:
        del fields[name]
    if kind == LESSON:
        revised: Fields = json.loads(fields.pop("fields"))
        flags = {name: bool(fields[name]) for name in ("borrowed", "approved")}
        return fields | revised | flags | {"joins": fields["joins"].split()}
    return fields | {name: json.loads(fields[name] or "null") for name in KINDS[kind].as_json}


def put(store: Store, kind: str, fields: Fields) -> bool:
    """Add a row, or bring it to a later state. False if it is no news.

    A row that refers to a missing one raises `sqlite3.IntegrityError`.
    """
    about = KINDS[kind]
    row = fields | {name: json.dumps(fields[name]) for name in about.as_json if name in fields}
    if kind == "session":
        if not row.get("ended_at") and store.row("SELECT 1 FROM session WHERE id = ?", row["id"]):
            return False  # trying would use up a session number
        row["seen_at"] = row["started_at"]
    if about.prefix:
        row["handle"] = free_handle(store, kind, about.prefix, row["id"], row["handle"])
    sql = f"INSERT INTO {table_of(kind)} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))}) ON CONFLICT "
    if about.changes:
        changed = ", ".join(f"{name} = excluded.{name}" for name in about.changes)
        later = f"({about.progress.format('excluded')}) > ({about.progress.format(table_of(kind))})"
        sql += f"({', '.join(about.key)}) DO UPDATE SET {changed} WHERE {later} ON CONFLICT "
    return store.run(sql + "DO NOTHING", *row.values()) > 0


def free_handle(store: Store, table: str, prefix: str, id: str, wished: str) -> str:
    """The handle that it had in the other store, if that is free here."""
    fits = wished.startswith(f"{prefix}-") and len(wished) >= 6 and id.endswith(wished[2:])
    taken = store.row(f"SELECT 1 FROM {table} WHERE handle = ? AND id != ?", wished, id)
    return wished if fits and not taken else store.new_handle(table, prefix, id)


def is_erased(store: Store, lesson: str) -> bool:
    return bool(store.row("SELECT 1 FROM tombstone WHERE id = ?", lesson))


def subject_of(store: Store, kind: str, fields: Fields) -> str | None:
    """The lesson or signal whose purge takes this record with it."""
    if kind in (LESSON, TOMBSTONE, "signal"):
        return str(fields["id"])
    question = fields.get("question") or store.value(
        "SELECT question FROM attempt WHERE id = ?", fields.get("attempt")
    )
    lesson: str | None = fields.get("lesson") or store.value(
        "SELECT lesson FROM question WHERE id = ?", question
    )
    return lesson
