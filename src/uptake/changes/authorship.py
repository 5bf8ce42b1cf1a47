"""Work out which symbols an agent changed between two snapshots of a work tree."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from uptake.changes.touches import line_mark, word_marks
from uptake.code import history
from uptake.code.symbol_diff import FileChange, SymbolChange, symbol_changes
from uptake.code.symbols import symbols
from uptake.core.files import changed_at, read_source
from uptake.core.git_history import changed_paths, log, reflog
from uptake.core.git_refs import STASH, commit_named, tips
from uptake.store.change_log import Snapshot, Touch

AGENT, UNCERTAIN = "agent", "uncertain"

_SLACK = 2.0  # seconds round a command in which a file's change may be its doing
_REFLOG_ENTRIES = 500
_COPYING = "checkout cherry-pick merge pull restore"
_BRANCHES = 10  # the latest ones, searched for copied work
_OWN_COMMIT = re.compile(r"commit( \((amend|initial)\))?:")

Texts = dict[str, str | None]


@dataclass(frozen=True)
class Move:
    """One step of HEAD. Anything but a commit, such as a pull or a checkout, brings other people's work."""

    old: str | None
    new: str
    is_commit: bool


@dataclass(frozen=True)
class WorkPeriod:
    """What lies between two boundaries of a session, in one work tree."""

    root: str
    before: Snapshot | None  # None if the agent entered this work tree in mid-turn
    after: Snapshot
    touches: list[Touch]
    blob: Callable[[str], str | None]


def agent_changes(period: WorkPeriod, ignore: Sequence[str]) -> list[tuple[SymbolChange, str]]:
    """Each change with its authorship. The person's own, and those that git brought in, are left out."""
    root, before, after = period.root, period.before, period.after
    moves = _moves(period)
    dirty_before = before.files if before else {}

    # The agent's possible work, as steps: each commit, then what is still uncommitted.
    steps: list[tuple[Texts, Texts, list[str]]] = []
    for move in (move for move in moves if move.is_commit):
        paths = history.followed(changed_paths(root, move.old, move.new), ignore)
        steps.append((history.read_at(root, move.old, paths), history.read_at(root, move.new, paths), paths))
    moved = [
        path
        for path, entry in after.files.items()
        if dirty_before.get(path, [])[1:] != entry[1:] or not entry[2]
    ]
    edited = [touch.path for touch in period.touches if touch.path in dirty_before]  # perhaps back to HEAD
    paths = history.followed(
        [*(p for p in moved if dirty_before.get(p) != after.files[p]), *filter(None, edited)], ignore
    )
    committed = history.read_at(root, after.head, paths)
    steps.append((committed, _overlay(period, after, committed, paths), paths))

    first: Texts = {}
    last: Texts = {}
    seen: set[str] = set()
    for old, new, paths in steps:
        first |= {path: old[path] for path in paths if path in old and path not in seen}
        last = {path: text for path, text in last.items() if path not in paths} | new
        seen.update(paths)
    unknown = {
        path
        for path in seen
        if path in dirty_before and dirty_before[path][1:] != [None, None] and not dirty_before[path][2]
    }
    if before:
        first = _overlay(period, before, first, sorted(seen - unknown))

    changes = symbol_changes(history.pair_up(root, first, last))
    if any(not move.is_commit for move in moves):
        files = [FileChange(p, old.get(p), new.get(p)) for old, new, paths in steps for p in paths]
        own = {(change.path, change.name) for file in files for change in symbol_changes([file])}
        changes = [change for change in changes if (change.path, change.name) in own]
    copied = _on_other_branches(period, moves, sorted({change.path for change in changes}))
    judged = (
        (c, _authorship(period, c, has_baseline=bool(before) and c.path not in unknown))
        for c in changes
        if _by_edit(period, c) or (c.path, c.symbol.digest) not in copied or not c.after
    )
    return [(change, authorship) for change, authorship in judged if authorship]


def _on_other_branches(
    period: WorkPeriod, moves: Sequence[Move], paths: Sequence[str]
) -> set[tuple[str, str]]:
    """Paths and digests that git may have copied in without moving HEAD, as a squash merge does."""
    words = {mark for touch in period.touches if touch.path is None for mark in touch.marks or ()}
    if not paths or line_mark("git") not in words or words.isdisjoint(word_marks(_COPYING)):
        return set()
    listed = tips(period.root, without=[move.new for move in moves if move.is_commit])
    branches = [tip for tip in listed if tip.ref != STASH][:_BRANCHES]
    return {
        (path, symbol.digest)
        for tip in {tip.commit for tip in branches if not tip.is_checked_out}
        for path, text in history.read_at(period.root, tip, paths).items()
        for symbol in symbols(path, text or "")
    }


def _overlay(period: WorkPeriod, snapshot: Snapshot, committed: Texts, paths: Sequence[str]) -> Texts:
    """`committed`, with the snapshot's version of those `paths` that it found dirty."""
    texts = dict(committed)
    for path in filter(snapshot.files.__contains__, paths):
        stamp, size, key = snapshot.files[path]
        if size is None:
            texts.pop(path, None)
        elif key:
            texts[path] = period.blob(key)
        else:  # the hook had no time to read it
            texts[path] = read_source(period.root, path) if _stamp(period.root, path) == stamp else None
    return texts


def _stamp(root: str, path: str) -> int | None:
    try:
        return changed_at(os.lstat(os.path.join(root, path)))
    except OSError:
        return None


def _moves(period: WorkPeriod) -> list[Move]:
    """How HEAD moved during the period, oldest first."""
    root, before, after = period.root, period.before, period.after
    if after.head is None:
        return []
    began = before.at if before else min(touch.started for touch in period.touches)
    entries = reflog(root, _REFLOG_ENTRIES)
    if not entries and before and before.head != after.head:
        # With no reflog, a commit made since the period began is the nearest evidence.
        made = log(root, after.head, first_parent=True, merges=False, since=int(began))
        own = [Move(commit.parent, commit.id, True) for commit in reversed(made) if commit.id != before.head]
        return [Move(before.head, after.head, False), *own]
    moves: list[Move] = []
    doubtful, edited = False, {touch.path for touch in period.touches}
    for index, (new, second, message) in enumerate(entries):
        # The reflog counts whole seconds, so the commit ids settle each end.
        if not (moves or doubtful) and (second > after.at or new != after.head):
            continue
        at_start = bool(before and new == before.head and second <= began)
        if second < int(began) or (at_start and not message.startswith("checkout:")):
            break
        doubtful |= at_start  # a checkout may have come back here after a commit, within that second
        old = entries[index + 1].commit if index + 1 < len(entries) else commit_named(root, f"{new}^")
        is_commit = bool(_OWN_COMMIT.match(message))
        if doubtful and not (is_commit and edited.intersection(changed_paths(root, old, new))):
            continue
        moves.append(Move(None if "(initial)" in message and is_commit else old, new, is_commit))
    return [move for move in reversed(moves) if move.old != move.new]


def _by_edit(period: WorkPeriod, change: SymbolChange) -> bool:
    edits = [touch for touch in period.touches if touch.path == change.path]
    written = {mark for touch in edits for mark in touch.marks or ()}
    changed = [text for _, text in change.added + change.removed]
    telling = [text for text in changed if any(map(str.isalnum, text))] or changed  # "}" proves nothing
    return any(touch.marks is None for touch in edits) or not written.isdisjoint(map(line_mark, telling))


def _authorship(period: WorkPeriod, change: SymbolChange, has_baseline: bool) -> str | None:
    if _by_edit(period, change):
        return AGENT
    if by_command := _by_command(period, change.path):
        return by_command if has_baseline else UNCERTAIN
    # The tool's own lines are elsewhere in the file, so this is the person's. If they are nowhere, something
    # rewrote them.
    edits = [touch for touch in period.touches if touch.path == change.path]
    written = {mark for touch in edits for mark in touch.marks or ()}
    lines = f"{change.file.before or ''}\n{change.file.after or ''}".split("\n")
    return (
        UNCERTAIN if edits and written.isdisjoint(line_mark(line) for line in lines if line.strip()) else None
    )


def _by_command(period: WorkPeriod, path: str) -> str | None:
    """A command that names the file and ran when it changed surely wrote it. With one of the two, maybe."""
    entry = period.after.files.get(path)
    stamp = (entry[0] if entry[1] is not None else None) if entry else _stamp(period.root, path)
    when = stamp / 1e9 if stamp and stamp / 1e9 <= period.after.at + _SLACK else None
    name = word_marks(os.path.basename(path))
    verdict = None
    for touch in (touch for touch in period.touches if touch.path is None):
        named = name.issubset(touch.marks or ())
        running = when is None or touch.started - _SLACK <= when <= touch.at + _SLACK / 4
        if named and running:
            return AGENT
        if named or running:
            verdict = UNCERTAIN
    return verdict
