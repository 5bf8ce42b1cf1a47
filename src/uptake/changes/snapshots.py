"""Snapshots of the work tree. What lies between two of them, with a tool's touch, may be the agent's work."""

from __future__ import annotations

import os
import time

from uptake.core import git
from uptake.core.files import MAX_SOURCE_BYTES, changed_at, read_bytes, source_text
from uptake.core.ids import fingerprint, new_id
from uptake.core.repo import stash_commits
from uptake.store import change_log, jobs
from uptake.store.change_log import Snapshot
from uptake.store.jobs import JobKind

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from uptake.agents.turn import Turn
    from uptake.store.database import Store

# How much is redacted at a time: the agent's edits, then the newest files. What a hook has no time for is
# left to the worker.
_HOOK_BYTES = 80_000
_WORKER_BYTES = 20_000_000
_BYTES_PER_FILE = 2_000  # as slow as opening one

Taken = tuple[Snapshot, dict[str, str]]  # with the blobs that are new


def _load_rules() -> None:
    """Import what a dirty tree needs. A hook that is waiting for git has time to spare."""
    import uptake.core.paths
    import uptake.core.redaction.assignments  # noqa: F401


def take_snapshot(store: Store, worktree: str, ignore: Sequence[str]) -> Taken:
    at = time.time()
    head, dirty = git.status(worktree, meanwhile=_load_rules)
    snapshot = Snapshot(at=at, head=head, files={}, stashes=stash_commits(worktree))
    earlier = change_log.latest_snapshot(store, worktree) if dirty else None
    for path in dirty:
        from uptake.core.paths import FOLLOWED, may_read

        if not may_read(path, ignore, FOLLOWED):
            continue
        try:
            info = os.lstat(os.path.join(worktree, path))
        except OSError:
            snapshot.files[path] = [int(at * 1e9), None, None]
            continue
        entry = snapshot.files[path] = [changed_at(info), info.st_size, None]
        known = earlier.files.get(path) if earlier else None
        if known and known[:2] == entry[:2] and known[2] is not None:
            entry[2] = known[2]
    return snapshot, _read(store, worktree, snapshot, _HOOK_BYTES)


def _unread(snapshot: Snapshot) -> list[str]:
    """Newest first."""
    found = [
        (stamp, path)
        for path, (stamp, size, key) in snapshot.files.items()
        if key is None and size is not None and size <= MAX_SOURCE_BYTES
    ]
    return [path for _, path in sorted(found, reverse=True)]


def _read(store: Store, worktree: str, snapshot: Snapshot, allowance: int) -> dict[str, str]:
    """Fill in the snapshot's files that are still as it found them, and return their blobs."""
    blobs, unread = {}, _unread(snapshot)
    edited = change_log.touched_paths(store, worktree) if len(unread) > 1 else set()
    for path in sorted(unread, key=lambda path: path not in edited):
        if allowance <= 0:
            break
        entry, data = snapshot.files[path], read_bytes(worktree, path) or b""
        try:
            if changed_at(os.lstat(os.path.join(worktree, path))) != entry[0]:
                continue
        except OSError:
            continue
        key = entry[2] = fingerprint(data)
        # The worker has usually redacted the agent's edits already. Links and binaries count as empty.
        redacted = change_log.blob(store, key)
        blobs[key] = redacted or source_text(data) or ""
        allowance -= _BYTES_PER_FILE + len(data) // (4 if redacted else 1)
    return blobs


def read_rest(store: Store, session: str, worktree: str, now: float) -> None:
    """Complete a baseline, so that the person's uncommitted work is not taken for the agent's."""
    if snapshot := change_log.baseline(store, session, worktree):
        blobs = _read(store, worktree, snapshot, _WORKER_BYTES)
        with store.writing():
            change_log.add_blobs(store, blobs, now)
            current = change_log.baseline(store, session, worktree)
            if current and current.at == snapshot.at:
                change_log.set_baseline(store, session, worktree, snapshot)


def set_boundary(turn: Turn, worktree: str, taken: Taken) -> None:
    """Queue what the agent touched since the last boundary, and start afresh from here."""
    store, (snapshot, blobs) = turn.store, taken
    change_log.add_blobs(store, blobs, turn.now)
    if touches := change_log.touches(store, turn.session, worktree):
        before = change_log.baseline(store, turn.session, worktree)
        span = {
            "session": turn.session,
            "worktree": worktree,
            "before": before and vars(before),
            "after": vars(snapshot),
            "touches": [vars(touch) for touch in touches],
            "ask": turn.may_ask,
        }
        jobs.enqueue(store, JobKind.TRACK_CHANGES, new_id(turn.now), turn.now, span)
        jobs.cancel(store, JobKind.PREVIEW_CHANGES, turn.session)
        change_log.clear_touches(store, turn.session, worktree)
    change_log.set_baseline(store, turn.session, worktree, snapshot)
    if _unread(snapshot):
        owner = {"session": turn.session, "worktree": worktree}
        jobs.enqueue(store, JobKind.READ_SNAPSHOT, f"{turn.session} {worktree}", turn.now, owner)
