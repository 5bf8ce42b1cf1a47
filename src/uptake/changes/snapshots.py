"""Snapshots of the work tree. What lies between two of them, with a tool's touch, may be the agent's work."""

from __future__ import annotations

import os
import time

from uptake.core.errors import UptakeError
from uptake.core.files import MAX_SOURCE_BYTES, changed_at, most_bytes, read_bytes, source_text
from uptake.core.git_status import MOST_UNTRACKED, differences
from uptake.core.ids import fingerprint, new_id
from uptake.core.notebooks import is_notebook
from uptake.core.repo import git_folder, stash_commits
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
_OUTPUT_SPEED = 20  # how many times faster a notebook's outputs are passed over than code is redacted
_HOOK_INDEX_BYTES = 500_000  # of the submodules that a hook looks into: three small ones, or 3,000 files
_INDEX_BYTES_PER_GIT = 150_000  # as slow as starting it
_CARRIED = 100  # changes whose files stay listed though they are in a crowd
_UNREADABLE = "unreadable"  # a key with no blob. As an empty file, an invalid notebook would lose its code

Taken = tuple[Snapshot, dict[str, str]]  # with the blobs that are new


def _load_rules() -> None:
    """Import what a dirty tree needs. A hook that is waiting for git has time to spare."""
    import uptake.core.paths
    import uptake.core.redaction.assignments  # noqa: F401


def take_snapshot(store: Store, worktree: str, ignore: Sequence[str]) -> Taken:
    snapshot = Snapshot(at=time.time(), head=None, files={}, stashes=stash_commits(worktree))
    snapshot.head, blobs = _look(store, worktree, "", snapshot, ignore)
    if os.path.exists(os.path.join(worktree, ".gitmodules")):
        blobs |= _look_at_first_submodules(store, worktree, snapshot, ignore)
    return snapshot, blobs | _read(store, worktree, snapshot, _HOOK_BYTES)


def finish_snapshot(store: Store, worktree: str, snapshot: Snapshot, ignore: Sequence[str]) -> dict[str, str]:
    """Add the submodules that it had no time for, as they are now, and return the new blobs."""
    blobs: dict[str, str] = {}
    for folder in _unvisited(snapshot):
        blobs |= _look_at_submodule(store, worktree, folder, snapshot, ignore)
    return blobs


def _look(
    store: Store, worktree: str, folder: str, snapshot: Snapshot, ignore: Sequence[str]
) -> tuple[str | None, dict[str, str]]:
    """List the dirty files of the work tree, or of its submodule in folder/. Returns its head, and blobs."""
    head, dirty, untracked = differences(os.path.join(worktree, folder), meanwhile=_load_rules)
    earlier = change_log.latest_snapshot(store, worktree) if dirty or untracked else None
    blobs = {}
    if len(untracked) <= MOST_UNTRACKED:
        dirty += map(os.fsdecode, untracked)
    else:
        from uptake.changes import crowds

        key = change_log.CROWD + fingerprint(b"\0".join(untracked))
        snapshot.crowds = {**snapshot.crowds, folder: key}
        if not change_log.has_blob(store, key):
            blobs[key] = crowds.marks_of(untracked)
        known = {*change_log.touched_paths(store, worktree), *change_log.lately_changed(store, _CARRIED)}
        if earlier and earlier.crowds.get(folder) == key:
            known.update(earlier.files)
        else:
            dirty += crowds.apart_from_crowds(untracked)
        dirty += crowds.among(untracked, (p.removeprefix(folder) for p in known if p.startswith(folder)))
    for path in (folder + path for path in dirty):
        from uptake.core.paths import FOLLOWED, may_read

        if not may_read(path, ignore, FOLLOWED):
            continue
        try:
            info = os.lstat(os.path.join(worktree, path))
        except OSError:
            snapshot.files[path] = [int(snapshot.at * 1e9), None, None]
            continue
        entry = snapshot.files[path] = [changed_at(info), info.st_size, None]
        had = earlier.files.get(path) if earlier else None
        if had and had[:2] == entry[:2]:
            entry[2] = had[2]
    return head, blobs


def _look_at_first_submodules(
    store: Store, worktree: str, snapshot: Snapshot, ignore: Sequence[str]
) -> dict[str, str]:
    """Those that a tool has edited, and a few small ones. Git takes time by the size of its index."""
    from uptake.core import submodules

    folders = submodules.followed(worktree, ignore)
    snapshot.submodules = dict.fromkeys(folders)
    edited = {submodules.holder_of(path, folders) for path in change_log.touched_paths(store, worktree)}
    blobs: dict[str, str] = {}
    allowance = _HOOK_INDEX_BYTES
    for folder in sorted(folders, key=lambda folder: folder not in edited):
        index = os.path.join(git_folder(os.path.join(worktree, folder)), "index")
        cost = _INDEX_BYTES_PER_GIT + (os.path.getsize(index) if os.path.exists(index) else 0)
        if folder in edited or cost <= allowance:
            allowance -= cost
            blobs |= _look_at_submodule(store, worktree, folder, snapshot, ignore)
    return blobs


def _look_at_submodule(
    store: Store, worktree: str, folder: str, snapshot: Snapshot, ignore: Sequence[str]
) -> dict[str, str]:
    at, root = time.time(), os.path.join(worktree, folder)
    snapshot.submodules = {each: state for each, state in snapshot.submodules.items() if each != folder}
    if not os.path.exists(os.path.join(git_folder(root), "HEAD")):  # git would answer for the parent
        return {}
    try:
        head, blobs = _look(store, worktree, folder, snapshot, ignore)
    except UptakeError:  # one that is damaged must not hide the work in the others
        return {}
    snapshot.submodules = {**snapshot.submodules, folder: [at, head, stash_commits(root)]}
    return blobs


def _unvisited(snapshot: Snapshot) -> list[str]:
    return [folder for folder, state in snapshot.submodules.items() if state is None]


def _unread(snapshot: Snapshot) -> list[str]:
    """Newest first."""
    found = [
        (stamp, path)
        for path, (stamp, size, key) in snapshot.files.items()
        if key is None and size is not None and size <= most_bytes(path)
    ]
    return [path for _, path in sorted(found, reverse=True)]


def _read(store: Store, worktree: str, snapshot: Snapshot, allowance: int) -> dict[str, str]:
    """Fill in the snapshot's files that are still as it found them, and return their blobs."""
    blobs, unread, is_hook = {}, _unread(snapshot), allowance == _HOOK_BYTES
    edited = change_log.touched_paths(store, worktree) if len(unread) > 1 else set()
    for path in sorted(unread, key=lambda path: path not in edited):
        if allowance <= 0:
            break
        entry = snapshot.files[path]
        if is_hook and entry[1] > MAX_SOURCE_BYTES:  # a notebook with large outputs
            continue
        found = read_bytes(worktree, path)
        try:
            if changed_at(os.lstat(os.path.join(worktree, path))) != entry[0]:
                continue
        except OSError:
            continue
        data = found or b""
        allowance -= _BYTES_PER_FILE + (entry[1] // _OUTPUT_SPEED if is_notebook(path) else 0)
        if found is None and is_notebook(path):
            entry[2] = _UNREADABLE
            continue
        key = entry[2] = fingerprint(data)
        # The worker has usually redacted the agent's edits already. Links and binaries count as empty.
        redacted = change_log.blob(store, key)
        blobs[key] = redacted or source_text(data) or ""
        allowance -= len(data) // (4 if redacted else 1)
    return blobs


def read_rest(store: Store, session: str, worktree: str, now: float, ignore: Sequence[str]) -> None:
    """Complete a baseline, so that the person's uncommitted work is not taken for the agent's."""
    if snapshot := change_log.baseline(store, session, worktree):
        blobs = _visit_late(store, worktree, snapshot, ignore)
        blobs |= _read(store, worktree, snapshot, _WORKER_BYTES)
        with store.writing():
            change_log.add_blobs(store, blobs, now)
            current = change_log.baseline(store, session, worktree)
            if current and current.at == snapshot.at:
                change_log.set_baseline(store, session, worktree, snapshot)


def _visit_late(store: Store, worktree: str, snapshot: Snapshot, ignore: Sequence[str]) -> dict[str, str]:
    """The agent may have begun. What a file held before it was last changed stays unknown."""
    late, listed = _unvisited(snapshot), set(snapshot.files)
    blobs, began = finish_snapshot(store, worktree, snapshot, ignore), int(snapshot.at * 1e9)
    for path in snapshot.files.keys() - listed:
        stamp, size, _ = snapshot.files[path]
        if stamp > began:
            snapshot.files[path] = [began, size, None]
    visited = {folder: state for folder in late if (state := snapshot.submodules.get(folder))}
    snapshot.submodules = {**snapshot.submodules, **{f: [snapshot.at, *s[1:]] for f, s in visited.items()}}
    return blobs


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
    if _unread(snapshot) or _unvisited(snapshot):
        owner = {"session": turn.session, "worktree": worktree}
        jobs.enqueue(store, JobKind.READ_SNAPSHOT, f"{turn.session} {worktree}", turn.now, owner)
