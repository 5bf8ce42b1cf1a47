"""Find a symbol's code again, as it is now or as a record knew it. Each look is slow, so keep its result."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from os.path import splitext
from typing import Any, NamedTuple

from uptake.code.cells import is_cell, word_in
from uptake.code.repo_view import RepoView
from uptake.code.similarity import Similarity
from uptake.code.symbols import MODULE, Symbol, symbols, unnumbered
from uptake.core.git_history import Commit
from uptake.core.ids import fingerprint
from uptake.core.times import DAY
from uptake.store import change_log, symbol_cache
from uptake.store.database import Store

_DEPTH = 20  # the latest commits of one file; older ones are found by a time or a name
_SNAPSHOTS = 10
_APART = 30  # commits
_LAST_CHANGE = "last-change"
_WORD = re.compile(r"\w+")


class Trace(NamedTuple):
    """A symbol as some record knew it."""

    path: str
    name: str
    body_digest: str
    commit: str | None = None  # HEAD at the time, if the record has it
    # A lesson's. Less evidence will do, since a person has to confirm any heir whose logic differs.
    is_cited: bool = False


def digest_of(inputs: object) -> str:
    """A stamp for something worked out from `inputs`."""
    return fingerprint(ascii(inputs).encode())


class Versions:
    """`record` is the project's store. `cache` is the symbol index's, where there is one."""

    def __init__(self, view: RepoView, record: Store, cache: Store | None = None) -> None:
        self.view, self.record, self._cache = view, record, cache
        self._touched_since = lru_cache(self._paths_touched_since)

    def remembered(
        self, kind: str, key: str, work_out: Callable[[], Any], stamp: str = "", history_of: str = ""
    ) -> Any:
        """Worked out once for each `stamp`, and for each history that the file `history_of` has had.

        It passes through JSON, and None is not kept. Nor is what was worked out while some history could
        not be read.
        """
        if self._cache is None:
            return work_out()
        gaps = self.view.gaps
        stamp += "".join(self.view.cut_off)
        if history_of:
            stamp += self._last_change(self._cache, history_of)
        found = symbol_cache.memo(self._cache, kind, key, stamp)
        if found is None and (found := work_out()) is not None and self.view.gaps == gaps:
            symbol_cache.put_memos(self._cache, kind, {key: (stamp, found)})
        return found

    def similarity_now(self, path: str, name: str) -> Similarity | None:
        symbol = self.view.symbols(path).get(name)
        return Similarity.of(symbol) if symbol else None

    def similarity_then(self, trace: Trace) -> Similarity | None:
        """None if that version was never committed, and the snapshots that held it have been pruned."""

        def hashes() -> list[list[int]] | None:
            same = (s for s in self._namesakes(trace) if s.body_digest == trace.body_digest)
            return next((list(map(list, Similarity.of(symbol))) for symbol in same), None)

        known = self.remembered("similarity", trace.body_digest, hashes)
        return Similarity(*map(frozenset, known)) if known else None

    def committed_by(self, path: str, name: str, at: float) -> Iterator[Symbol]:
        """The symbol's versions in this branch's commits up to a time, the latest first."""
        for commit in self._commits(path, until=int(at)):
            if (symbol := self.view.symbols(path, commit.id).get(name)) is None:
                return
            yield symbol

    def last_seen_in(self, trace: Trace) -> str | None:
        """The record's commit, or the last that had the symbol in its place, or the one it was written on."""
        if trace.commit:
            return trace.commit
        head = self.view.head
        if self._had(head, trace):
            return head
        if removal := self._removal(trace):
            return removal.parent
        at = change_log.last_recorded_at(self.record, trace.path, trace.name)
        # Commits count whole seconds, and one of the same second may already hold the move.
        before = self.view.log(head, limit=1, until=int(at) - 1) if head and at else []
        return before[0].id if before else None

    def successor(self, trace: Trace) -> Trace | None:
        """What the commit that took the symbol from its place made of it, if it kept the code."""
        work_out = partial(self._successor, trace)
        known = self.remembered("successor", ascii(trace[:2]), work_out, history_of=trace.path)
        return Trace(*known)._replace(is_cited=trace.is_cited) if known else None

    def _last_change(self, cache: Store, path: str) -> str:
        """The latest commit that changed the file. Git is slow to find it, so it is kept while it holds."""
        view, gaps = self.view, self.view.gaps
        head, found = symbol_cache.memo(cache, _LAST_CHANGE, ascii(path)) or (None, "")
        if view.head and head != view.head:
            touched = self._touched_since(head)
            if touched is None or path in touched:
                found = next((commit.id for commit in self._commits(path)), "")
            if view.gaps == gaps:
                symbol_cache.put_memos(cache, _LAST_CHANGE, {ascii(path): ("", (view.head, found))})
        return str(found)

    def _paths_touched_since(self, head: str | None) -> set[str] | None:
        """By the commits that only it or the present head has. None if that is not quick to tell."""
        if not self.view.known_commit(head):
            return None
        commits = self.view.log(f"{head}...{self.view.head}", limit=_APART)
        if len(commits) in (0, _APART):
            return None
        return {path for each in commits for path in self.view.changed_paths(each.parent, each.id)}

    def _successor(self, trace: Trace) -> tuple[str, ...] | None:
        view = self.view
        if view.head is None or self._had(view.head, trace):
            return None  # no commit has taken it yet
        commit = self._removal(trace)
        if not (commit and commit.parent):
            return ()
        old = view.symbols(trace.path, commit.parent)[trace.name]
        # A body of one line is no proof of anything.
        for path in (
            self._receivers(commit.parent, commit.id, trace.path, old) if len(old.code_lines) > 2 else ()
        ):
            for name, new in view.symbols(path, commit.id).items():
                if new.body_digest == old.body_digest and name not in view.symbols(path, commit.parent):
                    return path, name, new.body_digest
        return ()

    def _removal(self, trace: Trace) -> Commit | None:
        """The last commit whose parent had the symbol in its place."""
        commits = self._commits(trace.path)
        found = next((each for each in commits if self._had(each.parent, trace)), None)
        if found or len(commits) < _DEPTH or trace.name == MODULE:
            return found
        commits = self._commits(trace.path, containing=_word(unnumbered(trace.name)))
        return next((each for each in commits if self._had(each.parent, trace)), None)

    def _receivers(self, parent: str, commit: str, source: str, old: Symbol) -> list[str]:
        """The files of a commit that may have taken `old` from `source`, the likeliest first."""
        found = [
            (edit.source != source, edit.change != "A", edit.path)
            for edit in self.view.edits_between(parent, commit)
            if edit.change != "D" and (splitext(edit.path)[1] == splitext(source)[1] or edit.source == source)
        ]
        words = {word for n, line in old.own_lines if n in old.code_lines for word in _WORD.findall(line)}
        texts = self.view.texts((path for *_, path in sorted(found)), commit)
        return [path for path, text in texts.items() if 2 * sum(word in text for word in words) >= len(words)]

    def _namesakes(self, trace: Trace) -> Iterator[Symbol]:
        view, name = self.view, unnumbered(trace.name)
        if not view.may_read(trace.path):
            return
        if trace.commit:
            yield from (s for s in view.symbols(trace.path, trace.commit).values() if s.base_name == name)
        at = change_log.last_recorded_at(self.record, trace.path, trace.name) or 0
        for text in change_log.blobs_with(self.record, _word(name), at, _SNAPSHOTS):
            yield from (s for s in symbols(trace.path, text) if s.base_name == name)
        # The latest versions, and then those up to a day after the record.
        for until in (None, int(at + DAY)) if at else (None,):
            for commit in self._commits(trace.path, "--all", until):
                yield from (s for s in view.symbols(trace.path, commit.id).values() if s.base_name == name)

    def _had(self, commit: str | None, trace: Trace) -> bool:
        return commit is not None and trace.name in self.view.symbols(trace.path, commit)

    def _commits(
        self, path: str, tips: str = "HEAD", until: int | None = None, containing: str = ""
    ) -> list[Commit]:
        """The latest that changed the file."""
        if not self.view.may_read(path):
            return []
        found = self.view.log(tips, paths=(path,), limit=_DEPTH, until=until, containing=containing)
        self.view.expect(path, (id for each in found for id in (each.id, each.parent) if id))
        return found


def _word(name: str) -> str:
    """What any text that has the symbol holds."""
    return word_in(name) if is_cell(name) else name.rpartition(".")[2].replace(MODULE, "")
