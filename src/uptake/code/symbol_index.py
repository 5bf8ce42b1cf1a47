"""Every symbol in the work tree's code, kept in a cache, and where a recorded one has got to."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeVar

from uptake.code.index_rows import Located, charts
from uptake.code.pool import Progress
from uptake.code.symbols import unnumbered
from uptake.code.versions import Trace, Versions
from uptake.core.files import changed_at
from uptake.core.git import work_tree_files
from uptake.core.git_files import NOT_GENERATED
from uptake.core.ids import fingerprint
from uptake.core.paths import is_private, role_of
from uptake.core.plain_text import storable
from uptake.project import Project
from uptake.store import change_log, symbol_cache

_REBUILDS = 2
_HOPS = 5
_COMPARED = 30  # candidates for one symbol that has left its place

T = TypeVar("T")


def digest_of(inputs: object) -> str:
    """A stamp for something worked out from `inputs`."""
    return fingerprint(ascii(inputs).encode())


class SymbolIndex:
    def __init__(self, project: Project, progress: Progress | None = None) -> None:
        self.project, self.root, self.progress = project, project.root, progress
        self._file = project.home / "index" / f"{fingerprint(os.fsencode(self.root))}-{symbol_cache.FILE}"
        self.stamps = self._stamps()
        self._open()

    def close(self) -> None:
        self.store.close()

    def read(self, reading: Callable[[], T]) -> T:
        """Do something with the cache. Damage may show at any point, and then it is rebuilt."""
        rebuilds = 0
        while True:
            try:
                symbol_cache.prepare(self.store)
                return reading()
            except Exception as error:
                if not symbol_cache.is_spoilt(error) or rebuilds == _REBUILDS:
                    raise
            rebuilds += 1
            symbol_cache.discard(self.store, self._file)
            self._open()

    def is_code(self, path: str) -> bool:
        ignore = self.project.settings["privacy.ignore"]
        return role_of(path) == "code" and not is_private(path, ignore) and storable(path) == path

    def in_files(self, paths: Iterable[str]) -> list[Located]:
        return self.read(partial(self._with, "path", set(paths)))

    def callers(self) -> Counter[str]:
        """Name -> how many other files call something of that name."""
        self.read(self._refresh)
        return Counter(" ".join(symbol_cache.calls(self.store)).split())

    def follow(self, traces: Iterable[Trace]) -> dict[Trace, Located]:
        """Where each is now: in its place, or moved or renamed. A deleted one is left out."""
        return self.read(partial(self._follow, set(traces)))

    def _follow(self, traces: set[Trace], hops: int = _HOPS) -> dict[Trace, Located]:
        beside = _grouped(self._with("path", {trace.path for trace in traces}), "path")
        placed = {(each.path, each.name): each for inside in beside.values() for each in inside}
        # Adding an overload renumbers the others.
        intact = {(s.path, unnumbered(s.name), s.body_digest): s for s in placed.values()}
        found = {}
        for trace in traces:
            there = placed.get(trace[:2])
            if there is None or there.body_digest != trace.body_digest:
                there = intact.get((trace.path, unnumbered(trace.name), trace.body_digest), there)
            if there:
                found[trace] = there
        lost = traces - found.keys()
        twins = _grouped(self._with("body_digest", {trace.body_digest for trace in lost}), "body_digest")
        namesakes = _grouped(self._with("name", {trace.name for trace in lost}), "name")
        for trace in lost:
            candidates = sorted({*twins[trace.body_digest], *namesakes[trace.name], *beside[trace.path]})
            if not candidates:
                continue
            key, stamp = digest_of(trace), digest_of([(s.path, s.name, s.body_digest) for s in candidates])
            verdict = symbol_cache.memo(self.store, "move", key, stamp)
            if verdict is None:
                heir = self._heir(trace, candidates)
                verdict = [candidates.index(heir)] if heir else []
                symbol_cache.put_memos(self.store, "move", {key: (stamp, verdict)})
            if verdict:
                found[trace] = candidates[verdict[0]]
        # One that has moved and then changed no longer looks like its record, but history joins the two.
        later = {
            trace: hop
            for trace in sorted(lost - found.keys())
            if hops and (hop := self.versions.successor(trace))
        }
        if later:
            reached = self._follow(set(later.values()), hops - 1)
            found |= {trace: reached[hop] for trace, hop in later.items() if hop in reached}
        return found

    def _heir(self, trace: Trace, candidates: list[Located]) -> Located | None:
        """The likeliest of those that appeared once it had left. One that stood beside it is a look-alike."""
        versions, record = self.versions, self.project.store
        base, at = versions.last_seen_in(trace), change_log.last_recorded_at(record, trace.path, trace.name)

        def clues(each: Located) -> tuple[bool, bool, bool, bool]:
            same_file = os.path.basename(each.path) == os.path.basename(trace.path)
            same_name = each.name.rpartition(".")[2] == trace.name.rpartition(".")[2]
            return each.body_digest == trace.body_digest, same_name, each.path == trace.path, same_file

        recent = [each for each in candidates if not base or each.path in versions.changed_since(base)]
        for each in sorted(recent, key=clues, reverse=True)[:_COMPARED]:
            if base and each.name in versions.symbols_in(base, each.path):
                continue
            if at and change_log.stood_by(record, each.path, each.name, at):
                continue
            same_body, same_name, same_path, same_file = clues(each)
            long_enough = each.size > 2  # a body of one line is no proof of anything
            if same_body:
                if same_name or same_path or long_enough:
                    return each
            elif same_name or long_enough:
                then, now = versions.likeness_then(trace), versions.likeness_now(each.path, each.name)
                if then.resembles(now) if then and now else same_name and same_file:
                    return each
        return None

    def _with(self, column: str, values: set[str]) -> list[Located]:
        if not values:
            return []
        self._refresh()
        return list(map(Located._make, symbol_cache.symbols_with(self.store, column, values)))

    def _open(self) -> None:
        self.store, self._fresh = symbol_cache.open_cache(self._file), False
        self.versions = Versions(self.project, self.store)

    def _stamps(self) -> dict[str, str]:
        found = {}
        for path in filter(self.is_code, work_tree_files(self.root, *NOT_GENERATED)):
            try:
                info = os.lstat(f"{self.root}/{path}")
            except OSError:
                continue
            found[path] = f"{changed_at(info)} {info.st_size}"
        return found

    def _refresh(self) -> None:
        """Put off until a symbol is wanted, so that a repository with no agent's work is never parsed."""
        if self._fresh:
            return
        known = symbol_cache.stamps(self.store)
        if gone := known.keys() - self.stamps.keys():
            with self.store.writing():
                symbol_cache.drop_files(self.store, gone)
        changed, done = [path for path, stamp in self.stamps.items() if known.get(path) != stamp], 0
        for batch in charts(self.root, changed) if changed else ():
            with self.store.writing():
                for path, (calls, rows) in batch:
                    symbol_cache.put_file(self.store, path, self.stamps[path], calls, rows)
            done += len(batch)
            if self.progress:
                self.progress(done, len(changed))
        self._fresh = True


def _grouped(found: Iterable[Located], field: str) -> dict[str, list[Located]]:
    groups = defaultdict(list)
    for each in found:
        groups[getattr(each, field)].append(each)
    return groups
