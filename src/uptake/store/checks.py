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
    return {n: json.loads(stated) for n, stated, accepted in rows if _is_same(stated, accepted)}


def waiting(store: Store) -> dict[str, str]:
    """The checks that this person has not accepted, as JSON, by the lesson's handle."""
    differs = "accepted.enforce IS NOT lesson.enforce"
    rows = store.rows(f"SELECT handle, lesson.enforce, accepted.enforce {_ENFORCED} AND {differs}")
    return {handle: stated for handle, stated, accepted in rows if not _is_same(stated, accepted or "{}")}


def _is_same(stated: str, accepted: str) -> bool:
    """A server may hand the keys back in another order."""
    return stated == accepted or bool(json.loads(stated) == json.loads(accepted))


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


def keep_marker(store: Store) -> None:
    """Bring the marker in line with the store, which may have been restored."""
    path = os.path.join(store.home, MARKER)
    if _has_accepted(store):
        _mark(store)
    elif os.path.exists(path) and not store.in_transaction:
        with store.writing():  # so that no check is being accepted meanwhile
            if not _has_accepted(store) and os.path.exists(path):
                os.unlink(path)


def _has_accepted(store: Store) -> bool:
    return bool(store.row("SELECT 1 FROM accepted_check LIMIT 1"))


def _mark(store: Store) -> None:
    os.close(os.open(os.path.join(store.home, MARKER), os.O_CREAT, 0o600))


def note_pass(store: Store, worktree: str, step: str, now: float) -> None:
    store.insert("passed_step", {"worktree": worktree, "step": step, "at": now}, "REPLACE")


def passed_steps(store: Store, worktree: str) -> dict[str, float]:
    return store.pairs("SELECT step, at FROM passed_step WHERE worktree = ?", worktree)


def drop_pass(store: Store, worktree: str, step: str) -> None:
    store.run("DELETE FROM passed_step WHERE worktree = ? AND step = ?", worktree, step)
