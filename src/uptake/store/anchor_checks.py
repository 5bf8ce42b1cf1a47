"""Whether each anchored lesson was still true of the code, when it was last checked."""

from __future__ import annotations

import json
from enum import StrEnum

from uptake.core.record import Record
from uptake.store.database import Store

# Marks that are no paths: the commit that is checked out, and the state of the whole work tree.
CHECKOUT, TREE = "/checkout", "/tree"


class AnchorState(StrEnum):
    """Whether the cited code is as it was. `ELSEWHERE` means that it is on another branch."""

    HOLDS = "holds"
    STALE = "stale"
    ELSEWHERE = "elsewhere"


class AnchorCheck(Record):
    lesson: int
    worktree: str
    at: float
    state: str
    reason: str = ""
    # The paths that the verdict rests on -> [whether their bytes count, their mark].
    marks: dict[str, list[object]]


def get(store: Store, lesson: int, worktree: str) -> AnchorCheck | None:
    row = store.row("SELECT * FROM anchor_check WHERE lesson = ? AND worktree = ?", lesson, worktree)
    return AnchorCheck(**{**row, "marks": json.loads(row["marks"])}) if row else None


def put(store: Store, check: AnchorCheck) -> None:
    with store.writing():
        store.insert(
            "anchor_check", {"reason": ""} | vars(check) | {"marks": json.dumps(check.marks)}, "REPLACE"
        )
        if check.state == AnchorState.HOLDS:  # its code may have moved
            folders = tuple(path for path in check.marks if path.endswith("/"))
            for path in check.marks:
                if path in folders or not path.startswith(folders):
                    store.insert("place", {"path": path, "lesson": check.lesson}, "IGNORE")


def anchored(store: Store) -> list[int]:
    """Every active lesson that has an anchor."""
    return store.column(
        "SELECT DISTINCT lesson FROM place JOIN lesson ON n = place.lesson WHERE +status = 'active'"
    )


def stale(store: Store, worktree: str) -> list[int]:
    sql = """SELECT lesson FROM anchor_check JOIN lesson ON n = anchor_check.lesson
             WHERE worktree = ? AND state = ? AND +status = 'active'"""
    return store.column(sql, worktree, AnchorState.STALE)
