"""Infer from git history which symbols an agent wrote: by git-ai's notes, or else by who signed a commit."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from uptake.changes.line_history import LineHistory, Made, Sources, Traced
from uptake.code.history import warn_of_large_files
from uptake.code.index_rows import Located, lines_in
from uptake.code.symbol_index import SymbolIndex
from uptake.code.versions import digest_of
from uptake.core import git_files, git_versions
from uptake.core.batching import batched
from uptake.core.files import most_bytes, plain_file
from uptake.core.git import Unreadable
from uptake.core.git_versions import Edit, Version
from uptake.core.notebooks import is_notebook
from uptake.store import symbol_cache as cache

_BATCH = 100  # files

Credits = dict[str, int]  # an agent's symbols in one file, and how many commits the lines of each come from


def inferred(index: SymbolIndex) -> dict[Located, int]:
    """Each symbol with a telling line that an agent committed, and how many commits its lines come from."""
    if (head := index.view.head) is None:
        return {}
    try:
        history = LineHistory(index, head)
        return _inferred(index, history, git_versions.files(index.root, head)) if history.made else {}
    except Unreadable:  # the person has been warned, and what was being read is not cached
        return {}


def _inferred(index: SymbolIndex, history: LineHistory, committed: Mapping[str, str]) -> dict[Located, int]:
    touched = [path for path, blob in committed.items() if (path, blob) in history.made]
    index.warn_of_left_out(touched)
    warn_of_large_files(index.root, (path for path in touched if path in index.stamps))
    now = _versions_now(index)
    uncommitted = history.uncommitted(_uncommitted_edits(index, history, committed, now))
    symbols: dict[Version, list[Located]] = defaultdict(list)
    for symbol in index.in_files(now.keys() & {*touched, *uncommitted}):
        if symbol.path in uncommitted or committed[symbol.path] == now[symbol.path].blob:
            symbols[now[symbol.path]].append(symbol)
    credits = _credits(index, history, symbols, uncommitted)
    return {
        symbol: credits[version][symbol.name]
        for version, inside in symbols.items()
        for symbol in inside
        if symbol.name in credits[version]
    }


def _versions_now(index: SymbolIndex) -> dict[str, Version]:
    """Of the work tree's code. Not by `git status`, which can be told to overlook an edit."""
    known = cache.memos(index.store, "blob", index.stamps)
    changed = [path for path, stamp in index.stamps.items() if known.get(path, ("",))[0] != stamp]
    for number, batch in enumerate(batched(changed, _BATCH)):
        if index.progress:
            index.progress(number * _BATCH, len(changed))
        plain = [path for path in batch if _can_be_read(index.root, path)]
        blobs = dict(zip(plain, git_files.ids_now(index.root, plain), strict=True))
        found = {path: (index.stamps[path], blobs.get(path)) for path in batch}
        cache.put_memos(index.store, "blob", found)
        known |= found
    return {path: Version(path, blob) for path, (_, blob) in known.items() if blob}


def _can_be_read(root: str, path: str) -> bool:
    found = plain_file(root, path)
    return found is not None and found[1].st_size <= most_bytes(path) and os.access(found[0], os.R_OK)


def _uncommitted_edits(
    index: SymbolIndex, history: LineHistory, committed: Mapping[str, str], now: Mapping[str, Version]
) -> list[Edit]:
    edits = []
    for path in sorted(now.keys() | committed.keys()):
        old = Version(path, committed[path]) if path in committed else None
        if path in now:
            if now[path] != old:
                edits.append(Edit(now[path], (old,) if old else ()))
        elif old and old in history.made and not index.view.exists(path):
            edits.append(Edit(None, (old,)))
    return edits


def _credits(
    index: SymbolIndex,
    history: LineHistory,
    symbols: Mapping[Version, Sequence[Located]],
    uncommitted: Mapping[str, Sources],
) -> dict[Version, Credits]:
    """What an earlier run found for a committed version holds while the same commits say the same of it."""
    keys = {version: " ".join(version) for version in symbols if version.path not in uncommitted}
    known = cache.memos(index.store, "line-credits", keys.values())
    commit_of = {made.id: made.commit for made in history.made.values()}

    def stamp(version: Version, passed: Iterable[int]) -> str:
        notes = [history.notes.ids.get(commit_of[id]) for id in passed] if history.notes.ids else []
        return digest_of([[(each.name, each.telling) for each in symbols[version]], any(notes) and notes])

    found: dict[Version, Credits] = {}
    for version, key in keys.items():
        if key in known:
            stamped, (passed, dead_ends, credits) = known[key]
            if history.holds(passed, dead_ends) and stamped == stamp(version, passed):
                found[version] = credits
    for batch in batched([version for version in symbols if version not in found], _BATCH):
        traces: dict[Version, Traced] = {}
        for version in batch:
            if index.progress:
                index.progress(len(found) + len(traces), len(symbols))
            lines = {line for symbol in symbols[version] for line in lines_in(symbol.telling)}
            traces[version] = history.trace(version, lines, uncommitted.get(version.path))
        history.notes.load({made.commit for each in traces.values() for made, _ in each.origins.values()})
        found |= {version: _credited(history, symbols[version], each) for version, each in traces.items()}
        memos = {
            keys[version]: (stamp(version, each.passed), (each.passed, each.dead_ends, found[version]))
            for version, each in traces.items()
            if version in keys and history.notes.lost.isdisjoint(map(commit_of.get, each.passed))
        }
        cache.put_memos(index.store, "line-credits", memos)
    return found


def _credited(history: LineHistory, symbols: Sequence[Located], traced: Traced) -> Credits:
    found = {}
    for symbol in symbols:
        origins = [traced.origins.get(line) for line in lines_in(symbol.telling)]
        if any(_is_agents(history, *origin) for origin in origins if origin):
            found[symbol.name] = len({origin and origin[0].commit for origin in origins})
    return found


def _is_agents(history: LineHistory, made: Made, line: int) -> bool:
    if (note := history.notes.of(made.commit)) is None or made.commit in history.ignored:
        return made.commit in history.signed
    ranges = note.get(made.path, [])
    # A note counts the lines of a notebook's JSON, and not those of its cells.
    return bool(ranges) if is_notebook(made.path) else any(line in each for each in ranges)
