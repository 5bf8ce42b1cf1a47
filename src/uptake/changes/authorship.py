"""Work out which symbols an agent changed between two snapshots of a work tree."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from uptake.changes.in_crowds import with_crowds
from uptake.changes.touches import line_mark, word_marks
from uptake.changes.work_period import SLACK, WorkPeriod
from uptake.code import history
from uptake.code.history import Span, Texts
from uptake.code.repo_view import RepoView
from uptake.code.symbol_diff import FileChange, SymbolChange, symbol_changes
from uptake.core.files import changed_at, read_source
from uptake.core.git import Unreadable
from uptake.core.git_history import ReflogEntry, changed_paths, log, reflog
from uptake.core.git_refs import STASH, commit_named, stashes, tips
from uptake.core.paths import FOLLOWED, may_read
from uptake.core.privacy_rules import seen_from
from uptake.store.change_log import Snapshot

AGENT, UNCERTAIN = "agent", "uncertain"

_REFLOG_ENTRIES = 500  # read at first
_COPYING = "checkout cherry-pick merge pull restore"
_OWN_COMMIT = re.compile(r"commit( \((amend|initial)\))?:")

Step = tuple[Texts, Texts, list[str]]  # the files before and after, and the paths that were looked at


@dataclass(frozen=True)
class Move:
    """One step of HEAD. Anything but a commit, such as a pull or a checkout, brings other people's work."""

    old: str | None
    new: str
    is_commit: bool


def agent_changes(period: WorkPeriod, ignore: Sequence[str]) -> list[tuple[SymbolChange, str]]:
    """Each change with its authorship. The person's own, and those that git brought in, are left out."""
    found = []
    for folder, part in period.by_repository():
        rules = seen_from(folder, ignore) if folder else ignore
        for change, authorship in _in_one_repository(with_crowds(part, rules), rules):
            if not folder:
                found.append((change, authorship))
            elif may_read(path := folder + change.path, ignore, FOLLOWED):
                found.append((replace(change, file=replace(change.file, path=path)), authorship))
    return found


def _in_one_repository(period: WorkPeriod, ignore: Sequence[str]) -> list[tuple[SymbolChange, str]]:
    view, moves = RepoView(period.root, ignore), _moves(period)
    # The agent's possible work, as steps: each commit, then what is still uncommitted or was stashed.
    commits = [_step(period, view, move.old, move.new) for move in moves if move.is_commit]
    lines_of_work = [(period, [*commits, _uncommitted(period, view)])]
    lines_of_work += [(replace(period, is_stashed=True), [step]) for step in _stashed(period, view, moves)]
    if view.gaps:
        raise Unreadable("a file that changed in this turn is missing from it")
    found: dict[tuple[str, str, str], tuple[SymbolChange, str]] = {}
    for each, steps in lines_of_work:
        for change, authorship in _judged(each, view, moves, steps):
            found.setdefault((change.path, change.name, change.symbol.digest), (change, authorship))
    return list(found.values())


def _step(period: WorkPeriod, view: RepoView, old: str | None, new: str) -> Step:
    paths = _worth_reading(period, view, history.paths_in(view, Span(old, new)))
    return view.read(paths, old) if old else {}, view.read(paths, new), paths


def _worth_reading(period: WorkPeriod, view: RepoView, paths: Sequence[str]) -> list[str]:
    """Where a file's earlier text is not known, only a tool's own lines can show what the agent did."""
    edited = {touch.path for touch in period.touches}
    return history.followed((p for p in paths if p in edited or not period.was_in_crowd(p)), view.ignore)


def _stashed(period: WorkPeriod, view: RepoView, moves: Sequence[Move]) -> Iterator[Step]:
    """What was put in the stash during the period, on a commit that this work tree had checked out."""
    earlier = period.before.stashes if period.before else ()
    listed = sorted({*period.after.stashes, *stashes(period.root)}.difference(earlier))
    heads = {period.after.head, period.before and period.before.head, *(move.new for move in moves)}
    started = min(touch.started for touch in period.touches)
    for stash in (commit for id in filter(view.commit_named, listed) for commit in view.log(id, limit=1)):
        if int(started) <= stash.committed_at <= period.after.at and stash.parent in heads:
            old, new, paths = _step(period, view, stash.parent, stash.id)
            if untracked := view.commit_named(f"{stash.id}^3"):
                _, added, more = _step(period, view, None, untracked)
                new, paths = new | added, paths + more
            yield old, new, paths


def _uncommitted(period: WorkPeriod, view: RepoView) -> Step:
    after, dirty_before = period.after, period.before.files if period.before else {}
    moved = [
        path
        for path, entry in after.files.items()
        if dirty_before.get(path, [])[1:] != entry[1:] or not entry[2]
    ]
    edited = [touch.path for touch in period.touches if touch.path in dirty_before]  # perhaps back to HEAD
    paths = _worth_reading(
        period, view, [*(p for p in moved if dirty_before.get(p) != after.files[p]), *filter(None, edited)]
    )
    committed = view.read(paths, after.head) if after.head else {}
    return committed, _overlay(period, after, committed, paths), paths


def _judged(
    period: WorkPeriod, view: RepoView, moves: Sequence[Move], steps: Sequence[Step]
) -> list[tuple[SymbolChange, str]]:
    root, before = period.root, period.before
    dirty_before = before.files if before else {}
    first: Texts = {}
    last: Texts = {}
    seen: set[str] = set()
    for old, new, paths in steps:
        first |= {path: old[path] for path in paths if path in old and path not in seen}
        last = {path: last[path] for path in last.keys() - paths} | new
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
    copied = _on_other_branches(period, view, moves, sorted({change.path for change in changes}))
    judged = (
        (c, _authorship(period, c, has_baseline=bool(before) and c.path not in unknown))
        for c in changes
        if _by_edit(period, c) or (c.path, c.symbol.digest) not in copied or not c.after
    )
    return [(change, authorship) for change, authorship in judged if authorship]


def _on_other_branches(
    period: WorkPeriod, view: RepoView, moves: Sequence[Move], paths: Sequence[str]
) -> set[tuple[str, str]]:
    """Paths and digests that git may have copied in without moving HEAD, as a squash or a stash does."""
    words = {mark for touch in period.touches if touch.path is None for mark in touch.marks or ()}
    if not paths or line_mark("git") not in words:
        return set()
    sources: set[str | None] = set()
    if not words.isdisjoint(word_marks(_COPYING)):
        listed = tips(period.root, without=[move.new for move in moves if move.is_commit])
        sources.update(tip.commit for tip in listed if tip.ref != STASH and not tip.is_checked_out)
    if line_mark("stash") in words and period.before:
        # A stash keeps untracked files in its third parent.
        sources.update(view.commit_named(id + part) for id in period.before.stashes for part in ("", "^3"))
    branches = tuple(filter(None, sources))
    found: set[tuple[str, str]] = set()
    for path in paths if branches else ():
        # One branch for each version of the file. In a partial clone, what git has copied in is here.
        ids = [] if "\n" in path else view.ids_at(branches, path)
        for commit in dict(zip(ids, branches, strict=True)).values() if ids else branches:
            found.update((path, symbol.digest) for symbol in view.symbols(path, commit).values())
    return found


def _overlay(period: WorkPeriod, snapshot: Snapshot, committed: Texts, paths: Sequence[str]) -> Texts:
    """`committed`, with the snapshot's version of those `paths` that it found dirty."""
    texts = dict(committed)
    for path in filter(snapshot.files.__contains__, paths):
        stamp, size, key = snapshot.files[path]
        if size is None:
            texts.pop(path, None)
        elif key:  # one with no blob could not be read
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
    began, entries = period.began, _reflog_since(root, period.began)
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


def _reflog_since(root: str, began: float) -> list[ReflogEntry]:
    """With at least one entry from before, if there is one."""
    limit = _REFLOG_ENTRIES
    while len(entries := reflog(root, limit)) == limit and entries[-1].at >= int(began):
        limit *= 4
    return entries


def _by_edit(period: WorkPeriod, change: SymbolChange) -> bool:
    edits = [touch for touch in period.touches if touch.path == change.path]
    written = {mark for touch in edits for mark in touch.marks or ()}
    changed = [text for _, text in change.added + change.removed]
    telling = [text for text in changed if any(map(str.isalnum, text))] or changed  # "}" proves nothing
    return any(touch.marks is None for touch in edits) or not written.isdisjoint(map(line_mark, telling))


def _authorship(period: WorkPeriod, change: SymbolChange, has_baseline: bool) -> str | None:
    if _by_edit(period, change):
        return AGENT
    if period.was_in_crowd(change.path):
        return None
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
    when = stamp / 1e9 if stamp and not period.is_stashed and stamp / 1e9 <= period.after.at + SLACK else None
    name = word_marks(os.path.basename(path))
    verdict = None
    for touch in (touch for touch in period.touches if touch.path is None):
        named = name.issubset(touch.marks or ())
        running = when is None or touch.started - SLACK <= when <= touch.at + SLACK / 4
        if named and running:
            return AGENT
        if named or running:
            verdict = UNCERTAIN
    return verdict
