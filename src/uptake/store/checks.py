"""Which lessons carry a check, which of those the person has accepted, and the steps that have passed."""

from __future__ import annotations

import json
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from uptake.store.database import Store
    from uptake.store.lessons import Lesson

# A file beside the store. Where there is none, the hook before a tool does not start Python.
MARKER = "has-checks"
_ENFORCED = """FROM lesson INDEXED BY lesson_enforced
    LEFT JOIN accepted_check AS accepted ON accepted.lesson = lesson.id
    WHERE status = 'active' AND lesson.enforce != '{}'"""


def enforced(store: Store) -> list[Lesson]:
    """The active lessons that carry a check, whether or not it is accepted or valid."""
    from uptake.store import lessons

    return lessons.numbered(store, store.column(f"SELECT n {_ENFORCED} ORDER BY n"))


def in_force(store: Store) -> dict[int, dict[str, str]]:
    """The accepted checks of active lessons, by the lesson's number."""
    rows = store.rows(f"SELECT n, lesson.enforce, accepted.enforce {_ENFORCED} AND accepted.at ORDER BY n")
    return {n: _read(stated) for n, stated, accepted in rows if _is_same(stated, accepted)}


def waiting(store: Store) -> dict[str, str]:
    """The checks that this person has not accepted, as JSON, by the lesson's handle."""
    differs = "accepted.enforce IS NOT lesson.enforce"
    rows = store.rows(f"SELECT handle, lesson.enforce, accepted.enforce {_ENFORCED} AND {differs}")
    return {handle: stated for handle, stated, accepted in rows if not _is_same(stated, accepted or "{}")}


def withdrawn(store: Store) -> list[str]:
    """The handles of active lessons that have lost a check which this person accepted and did not remove."""
    sql = """SELECT handle FROM accepted_check AS accepted CROSS JOIN lesson ON lesson.id = accepted.lesson
             WHERE status = 'active' AND lesson.enforce = '{}' ORDER BY handle"""
    return store.column(sql)


def _is_same(stated: str, accepted: str) -> bool:
    """A server may hand the keys back in another order."""
    return stated == accepted or _read(stated) == _read(accepted)


def _read(stated: str) -> dict[str, str]:
    """One that is garbled is empty, and so refuses nothing."""
    try:
        return dict(json.loads(stated))
    except (ValueError, TypeError):
        return {}


def is_accepted(store: Store, lesson: Lesson) -> bool:
    accepted = store.value("SELECT enforce FROM accepted_check WHERE lesson = ?", lesson.id)
    return bool(lesson.enforce and accepted and json.loads(accepted) == lesson.enforce)


def accept(store: Store, lesson: Lesson, now: float) -> None:
    """The person agrees to the lesson's check as it is here, or to its having none."""
    with store.writing():
        store.run("DELETE FROM accepted_check WHERE lesson = ?", lesson.id)
        if lesson.enforce:
            stated = json.dumps(lesson.enforce, ensure_ascii=False)
            store.insert("accepted_check", {"lesson": lesson.id, "at": now, "enforce": stated})
            _mark(store)


def pass_on(source: Store, old: Lesson, target: Store, new: Lesson, now: float) -> None:
    """For a check that has moved from one lesson to another."""
    if is_accepted(source, old) and new.enforce == old.enforce:
        accept(target, new, now)


def mark_if_needed(store: Store) -> None:
    if _has_accepted(store):
        _mark(store)


def keep_marker(store: Store) -> None:
    """Bring the marker in line with the store, which may have been restored."""
    path = os.path.join(store.home, MARKER)
    mark_if_needed(store)
    if os.path.exists(path) and not _has_accepted(store):
        with store.writing():  # so that no check is being accepted meanwhile
            if not _has_accepted(store) and os.path.exists(path):
                os.unlink(path)


def _has_accepted(store: Store) -> bool:
    return bool(store.row("SELECT 1 FROM accepted_check LIMIT 1"))


def _mark(store: Store) -> None:
    if not os.path.exists(path := os.path.join(store.home, MARKER)):
        os.close(os.open(path, os.O_CREAT, 0o600))


def steps(store: Store) -> list[str]:
    """The commands that accepted checks want to have passed."""
    sql = "SELECT enforce FROM accepted_check WHERE instr(enforce, ?)"
    return [str(step) for stated in store.column(sql, '"run":') if (step := _read(stated).get("run"))]


def note_pass(store: Store, worktree: str, step: str, stamp: str, now: float) -> None:
    store.insert("passed_step", {"worktree": worktree, "step": step, "stamp": stamp, "at": now}, "REPLACE")


def stamp_of_pass(store: Store, worktree: str, step: str) -> str | None:
    sql = "SELECT stamp FROM passed_step WHERE worktree = ? AND step = ?"
    stamp: str | None = store.value(sql, worktree, step)
    return stamp


def drop_pass(store: Store, worktree: str, step: str) -> None:
    store.run("DELETE FROM passed_step WHERE worktree = ? AND step = ?", worktree, step)
