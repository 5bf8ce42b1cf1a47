"""Find a symbol's code again, as it is now or as a record knew it. Each look is slow, so keep its result."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from os.path import splitext
from typing import NamedTuple

from uptake.code import history
from uptake.code.similarity import Similarity
from uptake.code.symbols import MODULE, Symbol, symbols, unnumbered
from uptake.core.files import read_source
from uptake.core.git import git, split_z, status
from uptake.core.paths import is_followed
from uptake.project import Project
from uptake.store import change_log
from uptake.store import symbol_cache as memos
from uptake.store.database import Store

_DEPTH = 20  # commits of one file
_SNAPSHOTS = 10
_RECEIVERS = 12
_FILES_HELD = 64


class Trace(NamedTuple):
    """A symbol as some record knew it."""

    path: str
    name: str
    body_digest: str


class Versions:
    def __init__(self, project: Project, memory: Store) -> None:
        self._project, self._root, self._memory = project, project.root, memory
        self.symbols_in = lru_cache(_FILES_HELD)(self._symbols_in)
        self.changed_since = cache(self._changed_since)
        self._commits = cache(self._log)

    @cached_property
    def status(self) -> tuple[str | None, list[str]]:
        return status(self._root)

    def likeness_now(self, path: str, name: str) -> Similarity | None:
        symbol = self.symbols_in(None, path).get(name)
        return Similarity.of(symbol) if symbol else None

    def likeness_then(self, trace: Trace) -> Similarity | None:
        """None if that version was never committed, and the snapshots that held it have been pruned."""
        if known := memos.memo(self._memory, "likeness", trace.body_digest):
            return Similarity(*map(frozenset, known))
        for symbol in self._namesakes(trace):
            if symbol.body_digest == trace.body_digest:
                found = Similarity.of(symbol)
                memos.put_memos(self._memory, "likeness", {trace.body_digest: ("", list(map(list, found)))})
                return found
        return None

    def committed_by(self, path: str, name: str, at: float) -> Iterator[Symbol]:
        """The symbol's versions in this branch's commits up to a time, the latest first."""
        for commit, _, made in self._commits(path, "HEAD"):
            if made <= at:
                if name not in self.symbols_in(commit, path):
                    return
                yield self.symbols_in(commit, path)[name]

    def last_seen_in(self, trace: Trace) -> str | None:
        """The last commit that had the symbol in its place, or else the one that it was written on."""
        head, log = self.status[0], self._commits(trace.path, "HEAD")
        for commit in (head, *(parent for _, parent, _ in log)) if log else ():
            if commit and trace.name in self.symbols_in(commit, trace.path):
                return commit
        at = change_log.last_recorded_at(self._project.store, trace.path, trace.name)
        if not (head and at):
            return None
        # Commits count whole seconds, and one of the same second may already hold the move.
        return (
            git(self._root, "rev-list", "-1", f"--min-age={int(at) - 1}", head, "--").decode().strip() or None
        )

    def successor(self, trace: Trace) -> Trace | None:
        """What the commit that took the symbol from its place made of it, if it kept the code."""
        key = ascii(trace[:2])
        known = memos.memo(self._memory, "successor", key)
        if known is None:
            head = self.status[0]
            if head is None or trace.name in self.symbols_in(head, trace.path):
                return None  # no commit has taken it yet
            known = next(self._successors(trace), ())
            memos.put_memos(self._memory, "successor", {key: ("", known)})
        return Trace(*known) if known else None

    def _successors(self, trace: Trace) -> Iterator[Trace]:
        log = self._commits(trace.path, "HEAD")
        steps = ((new, old) for new, old, _ in log if old and trace.name in self.symbols_in(old, trace.path))
        if (step := next(steps, None)) is None:
            return
        commit, parent = step
        old = self.symbols_in(parent, trace.path)[trace.name]
        # A body of one line is no proof of anything.
        for path in self._receivers(parent, commit, trace.path) if len(old.code_lines) > 2 else ():
            for name, new in self.symbols_in(commit, path).items():
                if new.body_digest == old.body_digest and name not in self.symbols_in(parent, path):
                    yield Trace(path, name, new.body_digest)

    def _receivers(self, parent: str, commit: str, source: str) -> list[str]:
        """The files of a commit that are likeliest to have taken code from `source`."""
        args = ("diff-tree", "-r", "-z", "--find-renames", "--diff-filter=AMR", "--name-status")
        fields, found = iter(split_z(git(self._root, *args, parent, commit, check=False))), []
        for change in fields:
            before = next(fields)
            path = next(fields) if change.startswith("R") else before
            if splitext(path)[1] == splitext(source)[1] or before == source:
                found.append((before != source, change != "A", path))
        return [path for *_, path in sorted(found)[:_RECEIVERS]]

    def _namesakes(self, trace: Trace) -> Iterator[Symbol]:
        store, name = self._project.store, unnumbered(trace.name)
        if not self._may_read(trace.path):
            return
        at = change_log.last_recorded_at(store, trace.path, trace.name) or 0
        for text in change_log.blobs_with(store, name.rpartition(".")[2].replace(MODULE, ""), at, _SNAPSHOTS):
            yield from (symbol for symbol in symbols(trace.path, text) if symbol.base_name == name)
        for commit, _, _ in self._commits(trace.path, "--all"):
            yield from (
                each for each in self.symbols_in(commit, trace.path).values() if each.base_name == name
            )

    def _symbols_in(self, commit: str | None, path: str) -> dict[str, Symbol]:
        """By name. No commit is the work tree."""
        if not self._may_read(path):
            return {}
        text = (
            history.read_at(self._root, commit, [path]).get(path) if commit else read_source(self._root, path)
        )
        return {symbol.name: symbol for symbol in symbols(path, text or "")}

    def _may_read(self, path: str) -> bool:
        return is_followed(path, self._project.settings["privacy.ignore"])

    def _changed_since(self, commit: str) -> set[str]:
        head, dirty = self.status
        listed = git(self._root, "diff-tree", "-r", "-z", "--name-only", commit, head or commit, check=False)
        return {*dirty, *split_z(listed)}

    def _log(self, path: str, tips: str) -> list[tuple[str, str | None, int]]:
        """Each commit that changed the file, with its first parent and its time."""
        args = ("log", f"-{_DEPTH}", "--no-follow", "--format=%ct %H %P", tips, "--", path)
        lines = git(self._root, "--literal-pathspecs", *args, check=False).decode().splitlines()
        return [(commit, next(iter(rest), None), int(made)) for made, commit, *rest in map(str.split, lines)]
