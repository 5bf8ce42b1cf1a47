"""What each question's key rests on, and what the latest check of that found."""

from __future__ import annotations

import json

from uptake.core.plain_text import storable
from uptake.core.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from uptake.store.database import Store

CODE, TESTS = "code", "tests"


class BasisCheck(Record):
    question: str
    holds: bool
    ever_held: bool
    files: dict[str, str | None]
    tests: list[str]


def add(store: Store, question: str, part: str, items: Iterable[Sequence[str]]) -> None:
    text = storable("\n".join("\t".join(item) for item in items))
    store.insert("key_basis", {"question": question, "part": part, "items": text}, "IGNORE")


def find(store: Store, question: str, part: str, fields: int) -> list[list[str]] | None:
    """None if nothing was recorded, as by 0.1.0."""
    text = store.value("SELECT items FROM key_basis WHERE question = ? AND part = ?", question, part)
    if text is None:
        return None
    items = (line.split("\t", fields - 1) for line in text.split("\n"))
    return [item for item in items if len(item) == fields]


def is_recorded(store: Store, question: str) -> bool:
    return bool(store.row("SELECT 1 FROM key_basis WHERE question = ?", question))


def last_check(store: Store, question: str) -> BasisCheck | None:
    row = store.row("SELECT * FROM basis_check WHERE question = ?", question)
    if row is None:
        return None
    return BasisCheck(**{**row, "files": json.loads(row["files"]), "tests": json.loads(row["tests"])})


def note_check(store: Store, check: BasisCheck) -> None:
    fields = vars(check) | {"files": json.dumps(check.files), "tests": json.dumps(check.tests)}
    store.insert("basis_check", fields, "REPLACE")
