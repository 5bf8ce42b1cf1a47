"""Every symbol in the work tree's code, kept in a cache, and where a recorded one has got to."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import partial
from typing import TypeVar

from uptake.code.index_rows import Located, parse_files
from uptake.code.locate import Search, follow
from uptake.code.pool import Progress
from uptake.code.repo_view import RepoView
from uptake.code.symbols import parser_version
from uptake.code.versions import Trace, Versions
from uptake.core.batching import batched
from uptake.core.files import changed_at, file_fingerprint
from uptake.core.git import work_tree_files
from uptake.core.git_files import NOT_GENERATED, SPARSE
from uptake.core.ids import fingerprint
from uptake.core.passed_over import PassedOver, passed_over
from uptake.core.paths import may_read
from uptake.project import Project, index_folder
from uptake.store import change_log, symbol_cache

_REBUILDS = 2
_BATCH = 200  # files
_PASSED_OVER = "passed-over"
_NO_SUBMODULE = (
    "A submodule is not checked out, so its code is left out. `git submodule update --init` gets it."
)

T = TypeVar("T")


class SymbolIndex:
    def __init__(self, project: Project, progress: Progress | None = None) -> None:
        self.project, self.root, self.progress = project, project.root, progress
        self._file = index_folder(project) / f"{fingerprint(os.fsencode(self.root))}-{symbol_cache.FILE}"
        self.view = RepoView(self.root, project.settings["privacy.ignore"])
        self.stamps = self._stamps()
        self._parser = parser_version()
        self._open()

    def close(self) -> None:
        self.store.close()

    def read(self, reading: Callable[[], T]) -> T:
        """Do something with the cache. Damage may show at any point, and then it is rebuilt."""
        rebuilds = 0
        while True:
            try:
                symbol_cache.prepare(self.store, self._parser)
                return reading()
            except Exception as error:
                if not symbol_cache.is_spoilt(error) or rebuilds == _REBUILDS:
                    raise
            rebuilds += 1
            symbol_cache.discard(self.store, self._file)
            self._open()

    def is_code(self, path: str) -> bool:
        return may_read(path, self.view.ignore, ("code",))

    def in_files(self, paths: Iterable[str]) -> list[Located]:
        return self.read(partial(self._with, "path", set(paths)))

    def named(self, names: Iterable[str]) -> list[Located]:
        return self.read(partial(self._with, "name", set(names)))

    def passed_over(self) -> list[PassedOver]:
        """The files of code that have no text, and so no symbols."""
        return self.read(self._passed_over)

    def callers(self) -> Counter[str]:
        """Name -> how many other files call something of that name."""
        self.read(self._refresh)
        return Counter(" ".join(symbol_cache.calls(self.store)).split())

    def follow(self, traces: Iterable[Trace]) -> dict[Trace, Located]:
        """Where each is now: in its place, or moved or renamed. A deleted one is left out."""
        search, wanted = Search(partial(self._with, "path"), self._alike), set(traces)
        # Code that is only not checked out has not moved, whatever here may look like it.
        outside = self.warn_of_left_out(trace.path for trace in wanted)
        wanted = {trace for trace in wanted if trace.path not in outside}
        return self.read(lambda: follow(self.versions, search, wanted))

    def warn_of_left_out(self, paths: Iterable[str]) -> set[str]:
        """Those that are not checked out. Their symbols are not in the index."""
        paths = set(paths)
        sparse = set(filter(self.is_code, self.view.left_out & paths))
        if sparse:
            self.project.warn(SPARSE)
        in_submodules = set(filter(self.view.absent_submodule_of, paths))
        if in_submodules:
            self.project.warn(_NO_SUBMODULE)
        return sparse | in_submodules

    def _passed_over(self) -> list[PassedOver]:
        known = symbol_cache.memos(self.store, _PASSED_OVER, self.stamps)
        changed = {
            path: (stamp, passed_over(self.root, path))
            for path, stamp in self.stamps.items()
            if known.get(path, ("",))[0] != stamp
        }
        symbol_cache.put_memos(self.store, _PASSED_OVER, changed)
        known |= changed
        return sorted(PassedOver(*found) for path in self.stamps if (found := known[path][1]))

    def _alike(self, traces: set[Trace]) -> list[Located]:
        twins = self._with("body_digest", {trace.body_digest for trace in traces})
        return twins + self._with("name", {trace.name for trace in traces})

    def _with(self, column: str, values: set[str]) -> list[Located]:
        if not values:
            return []
        self._refresh()
        return list(map(Located._make, symbol_cache.symbols_with(self.store, column, values)))

    def _open(self) -> None:
        self.store, self._fresh = symbol_cache.open_cache(self._file), False
        self.versions = Versions(self.view, self.project.store, self.store)

    def _stamps(self) -> dict[str, str]:
        found = {}
        paths = work_tree_files(self.root, *NOT_GENERATED)
        for folder in self.view.submodules:  # one that no agent has worked in is not worth parsing
            if change_log.any_under(self.project.store, folder):
                paths += self.view.paths_in_submodule(folder)
        for path in filter(self.is_code, paths):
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
        changed = [path for path, stamp in self.stamps.items() if known.get(path) != stamp]
        if changed or known.keys() - self.stamps.keys():
            with self.store.writing():
                symbol_cache.set_aside(self.store, [p for p in known if known[p] != self.stamps.get(p)])
            self._parse(self._not_seen_before(changed))
        self._fresh = True

    def _not_seen_before(self, paths: list[str]) -> list[str]:
        """The others have come back as they once were, as with a switch of branch, and need no parsing."""
        seen, new = symbol_cache.former_paths(self.store), []
        for batch in batched(paths, _BATCH):
            contents = {path: file_fingerprint(self.root, path) for path in batch if path in seen}
            with self.store.writing():
                for path in batch:
                    content = contents.get(path)
                    if not (
                        content and symbol_cache.bring_back(self.store, path, self.stamps[path], content)
                    ):
                        new.append(path)
        return new

    def _parse(self, paths: list[str]) -> None:
        done = 0
        files = {
            path: list(map(Located._make, symbol_cache.former_symbols(self.store, path))) for path in paths
        }
        with closing(parse_files(self.root, files)) as batches:
            for batch in batches:
                with self.store.writing():
                    for path, parsed in batch:
                        symbol_cache.put_file(self.store, path, self.stamps[path], *parsed)
                done += len(batch)
                if self.progress:
                    self.progress(done, len(paths))
