"""Proposals, their approvals, and the places in the person's files where approved lessons stand."""

from __future__ import annotations

import json

from uptake.core.ids import new_id
from uptake.core.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from uptake.store.database import Store

KINDS = CODE, BEHAVIOUR, PROCEDURE, SKILL, FACT, JUDGMENT = (
    "code",
    "behaviour",
    "procedure",
    "skill",
    "fact",
    "judgment",
)
ENTRY, FILE, OVERFLOW = "entry", "file", "overflow"
ALWAYS, WITH_FILES, MEMORY = "always", "with_files", "memory"  # the last: only the top of the file
MADE_BLOCK, MADE_FILE = 1, 2
_AS_JSON = ("gates", "signals", "parts")


class Proposal(Record):
    lesson: str
    at: float
    kind: str
    everywhere: bool = False
    gates: dict[str, dict[str, str]]
    signals: list[str]
    parts: dict[str, Any]
    repeats: str | None = None
    failure: str | None = None


class Placement(Record):
    id: str = ""
    lesson: str
    marker: str
    path: str
    form: str
    digest: str  # of each wording written, with spaces between; for OVERFLOW, the names of the items moved
    loaded: str | None = None
    overflow: str | None = None
    created: int = 0  # MADE_BLOCK, or MADE_FILE plus the number of folders made


def put(store: Store, proposal: Proposal) -> None:
    fields = {name: getattr(proposal, name) for name in Proposal.__annotations__}
    store.insert("proposal", fields | {name: json.dumps(fields[name]) for name in _AS_JSON}, "REPLACE")


def find(store: Store, lesson: str) -> Proposal | None:
    row = store.row("SELECT * FROM proposal WHERE lesson = ?", lesson)
    return Proposal(**{**row, **{name: json.loads(row[name]) for name in _AS_JSON}}) if row else None


def recurrences(store: Store) -> dict[str, int]:
    """Lesson id -> how often its mistake came back."""
    sql = """SELECT repeats, count(*) FROM proposal JOIN lesson ON lesson.id = proposal.lesson
             WHERE repeats IS NOT NULL AND status != 'rejected' GROUP BY 1"""
    return store.pairs(sql)


def place(store: Store, placement: Placement, now: float) -> None:
    """A rerun or a rewording finds our text there already, and must still know it for ours."""
    sql = "SELECT digest, created FROM placement WHERE lesson = ? AND path = ? AND form = ?"
    if row := store.row(sql, placement.lesson, placement.path, placement.form):
        placement = placement.but(created=max(placement.created, row["created"]))
        if placement.form != OVERFLOW:
            placement.digest = " ".join(dict.fromkeys(f"{row['digest']} {placement.digest}".split()))
    fields = {name: getattr(placement, name) for name in Placement.__annotations__}
    store.insert("placement", fields | {"id": new_id(now)}, "REPLACE")


def placements(store: Store, lesson: str) -> list[Placement]:
    """In the order written."""
    return [
        Placement(**row)
        for row in store.rows("SELECT * FROM placement WHERE lesson = ? ORDER BY rowid", lesson)
    ]


def marked(store: Store, handle: str) -> list[Placement]:
    """Where a lesson's text stands. The approval of a repeat may have put it there."""
    return [Placement(**row) for row in store.rows("SELECT * FROM placement WHERE marker = ?", handle)]


def digests(store: Store, handle: str) -> set[str]:
    """Of all that we wrote for a lesson. Other text under its mark is an edit by hand."""
    return {
        digest for each in marked(store, handle) if each.form != OVERFLOW for digest in each.digest.split()
    }


def any_placed(store: Store) -> bool:
    return bool(store.row("SELECT 1 FROM placement LIMIT 1"))


def placed_in(store: Store, path: str) -> list[Placement]:
    return [Placement(**row) for row in store.rows("SELECT * FROM placement WHERE path = ?", path)]


def of_retired_lessons(store: Store) -> list[Placement]:
    sql = """SELECT placement.* FROM placement JOIN lesson ON lesson.handle = marker
             WHERE status IN ('archived', 'merged')"""
    return [Placement(**row) for row in store.rows(sql)]


def unplace(store: Store, placement: Placement) -> None:
    """Those that stay in the file take over the clearing away of what was made for it."""
    store.run("DELETE FROM placement WHERE id = ?", placement.id)
    store.run(
        "UPDATE placement SET created = max(created, ?) WHERE path = ?", placement.created, placement.path
    )


def any_approved(store: Store) -> bool:
    """Or in part, by a run that was cut short."""
    return bool(store.row("SELECT 1 FROM approval UNION ALL SELECT 1 FROM placement LIMIT 1"))


def approved_for(store: Store, lesson: str) -> list[str]:
    """The approved proposals that gave this lesson a place: its own, then repeats of it."""
    sql = """SELECT approval.lesson FROM approval JOIN proposal ON proposal.lesson = approval.lesson
             WHERE before = 'null' AND ? = coalesce(repeats, approval.lesson) ORDER BY approval.rowid"""
    return [row["lesson"] for row in store.rows(sql, lesson)]


def approved_rules(store: Store) -> list[str]:
    """The handles of the lessons that were approved for an instruction file, the latest first."""
    sql = """SELECT handle FROM approval JOIN proposal ON proposal.lesson = approval.lesson
             JOIN lesson ON lesson.id = coalesce(repeats, approval.lesson)
             WHERE status = 'active' AND before = 'null'
               AND NOT coalesce(json_extract(parts, '$.store_only'), 0)
               AND (kind = ?1 OR handle IN (SELECT marker FROM placement WHERE loaded = ?2))
             ORDER BY approval.rowid DESC"""
    return store.column(sql, BEHAVIOUR, ALWAYS)


def add_approval(store: Store, lesson: str, before: dict[str, Any] | None, now: float) -> None:
    store.insert(
        "approval", {"id": new_id(now), "lesson": lesson, "at": now, "before": json.dumps(before)}, "IGNORE"
    )


def last_approval(store: Store) -> tuple[str, dict[str, Any] | None] | None:
    row = store.row("SELECT lesson, before FROM approval ORDER BY rowid DESC LIMIT 1")
    return (row["lesson"], json.loads(row["before"])) if row else None


def drop_approval(store: Store, lesson: str) -> None:
    store.run("DELETE FROM approval WHERE lesson = ?", lesson)
