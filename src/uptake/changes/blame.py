"""Infer from git history which symbols an agent wrote: its signed commits, and blame."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextvars import copy_context

from uptake.changes.agent_commits import ID_LENGTH, Signed, signed
from uptake.code.history import warn_of_large_files
from uptake.code.index_rows import Located
from uptake.code.similarity import telling_lines
from uptake.code.symbol_index import SymbolIndex
from uptake.code.versions import Trace, digest_of
from uptake.core import git_history
from uptake.core.git import Unreadable
from uptake.store import symbol_cache as cache

_BATCH = 50


def inferred(index: SymbolIndex) -> dict[Located, int]:
    """Each symbol with a telling line from an agent's commit, and how many commits its lines come from."""
    head, dirty = index.view.head, index.view.dirty
    if head is None:
        return {}
    try:
        past, modified = signed(index, head), set(dirty)
    except Unreadable:  # the person has been warned, and nothing is cached
        return {}
    index.warn_of_left_out(past.latest)
    paths = [path for path in past.latest if path in index.stamps]
    warn_of_large_files(index.root, paths)
    whole = {path for path in paths if past.whole[path] and path not in modified}
    stamps = {p: f"{index.stamps[p]} {past.latest[p]} {past.commits[0]}" for p in paths if p not in whole}
    blamed = _blamed(index, past, None, stamps)
    found, present = {}, set()
    for symbol in index.in_files(paths):
        present.add(symbol[:2])
        if symbol.path in whole:
            found[symbol] = 1
        elif symbol.name in blamed[symbol.path]:
            found[symbol] = blamed[symbol.path][symbol.name][1]
    # Blame cannot see a move to another file until it is committed.
    left = {path: head for path in dirty if path in past.latest and index.is_code(path)}
    gone = {
        Trace(path, name, body): commits
        for path, inside in _blamed(index, past, head, left).items()
        for name, (body, commits) in inside.items()
        if (path, name) not in present
    }
    moved = {symbol: gone[trace] for trace, symbol in index.follow(gone).items()}
    return moved | found


def _blamed(
    index: SymbolIndex, past: Signed, commit: str | None, stamps: Mapping[str, str]
) -> dict[str, dict[str, tuple[str, int]]]:
    """For each file, in `commit` or else the work tree: its agent-written symbols, with body and commits."""
    kind = "blame-commit" if commit else "blame"
    known = cache.memos(index.store, kind) if stamps else {}
    depth = digest_of(index.view.cut_off)
    stamps = {path: f"{stamp} {depth}" for path, stamp in stamps.items()}
    changed = [path for path, stamp in stamps.items() if known.get(path, ("",))[0] != stamp]
    theirs = set(past.commits)

    def blame(path: str) -> dict[int, str] | None:
        if os.path.isdir(os.path.join(index.root, path)):  # a submodule can have a name like highlight.js
            return {}
        try:
            lines = git_history.blame(index.root, path, commit, along_with=changed)
        except Unreadable:
            return None
        return {line: id[:ID_LENGTH] for line, id in lines.items()}

    def owned(path: str, lines: dict[int, str]) -> dict[str, tuple[str, int]]:
        symbols = {} if theirs.isdisjoint(lines.values()) else index.view.symbols(path, commit)
        return {
            name: (symbol.body_digest, len({lines.get(line) for line in symbol.code_lines}))
            for name, symbol in symbols.items()
            if any(lines.get(line) in theirs for line in telling_lines(symbol))
        }

    for start in range(0, len(changed), _BATCH):
        from concurrent.futures import ThreadPoolExecutor

        batch = changed[start : start + _BATCH]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            # The context carries the command's leave to fetch, and its warnings.
            running = {path: pool.submit(copy_context().run, blame, path) for path in batch}
            blames = ((path, job.result()) for path, job in running.items())
            found = {path: (stamps[path], owned(path, lines)) for path, lines in blames if lines is not None}
        cache.put_memos(index.store, kind, found)
        known |= dict.fromkeys(batch, ("", {})) | found
        if index.progress:
            index.progress(start + len(batch), len(changed))
    return {path: known[path][1] for path in stamps}
