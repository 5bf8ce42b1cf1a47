"""Keep control data bounded."""

from __future__ import annotations

import os

from uptake.core.times import DAY, HOUR
from uptake.store import state
from uptake.store.database import Store
from uptake.store.jobs import JobKind

_LIFETIMES = {
    "baseline": 2 * DAY,
    "touch": 2 * DAY,
    "subject": DAY,
    "offer": 2 * DAY,
    "notice": 14 * DAY,
    "held_delivery": DAY,
    "turn": DAY,
    "recap": 2 * DAY,
    "reading": 30 * DAY,
    "passed_step": 2 * DAY,
    "handover": 30 * DAY,
}
_PER_WORKTREE = ("head:", "lessons_folder:", "settings:")  # keys of `state`, each followed by a path


def prune(store: Store, now: float) -> None:
    with store.writing():
        for table, lifetime in _LIFETIMES.items():
            store.run(f"DELETE FROM {table} WHERE at < ?", now - lifetime)
        # Their provider may never return. An answer outlives its job, and can be graded by hand.
        sql = "DELETE FROM job WHERE queued_at < ? - iif(kind = ?, ?, ?)"
        store.run(sql, now, JobKind.CHOOSE_QUESTION, HOUR, 14 * DAY)
        store.run(
            """DELETE FROM blob WHERE at < ? AND key NOT IN (
                 SELECT before FROM subject WHERE before IS NOT NULL
                 UNION SELECT atom FROM baseline, json_tree(files) WHERE type = 'text'
                 UNION SELECT value FROM baseline, json_each(crowds)
                 UNION SELECT atom FROM job, json_tree(payload) WHERE kind = ? AND type = 'text')""",
            now - 60,
            JobKind.TRACK_CHANGES,
        )
        _forget_removed_worktrees(store)


def _forget_removed_worktrees(store: Store) -> None:
    """Agents make a work tree for one task. All of this is worked out again if it comes back."""
    for table in ("anchor_check", "file_stamp"):
        for root in store.column(f"SELECT DISTINCT worktree FROM {table}"):
            if not os.path.isdir(root):
                store.run(f"DELETE FROM {table} WHERE worktree = ?", root)
    for key in store.column("SELECT key FROM state"):
        if key.startswith(_PER_WORKTREE) and not os.path.isdir(key.partition(":")[2]):
            state.drop(store, key)
