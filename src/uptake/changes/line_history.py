"""The history of every line of source, read once for each commit and kept in the cache.

A version of a file is known by its path and blob, and the cache says which earlier versions its lines came
from. That is true on any branch. Which commit made a version is decided afresh by each run, from the commits
that it can reach, so an amend, a rebase or a switch of branch costs only the commits that are new.
"""

from __future__ import annotations

import heapq
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

from uptake.changes import agent_commits
from uptake.changes.agent_notes import Notes
from uptake.code.languages import language_of
from uptake.code.symbol_index import SymbolIndex
from uptake.code.versions import digest_of
from uptake.core import git_versions
from uptake.core.batching import batched
from uptake.core.files import decoded, read_bytes
from uptake.core.git_refs import SHALLOW
from uptake.core.git_versions import Edit, Version
from uptake.core.paths import may_read, role_of
from uptake.store import history_cache, symbol_cache

IGNORED_COMMITS = ".git-blame-ignore-revs"

_COMMITS = 2000  # listed at a time
_SHIFT = 24  # a line that is being traced is one number: where it is by now, and below that where it ends up
_LOW = (1 << _SHIFT) - 1

Sources = list[Any]  # [path, blob, [start, end, shift, start, end, shift, ...]] for each earlier version


class Made(NamedTuple):
    """A version of a file, as one commit made it."""

    order: int
    id: int
    commit: str
    path: str


class Traced(NamedTuple):
    origins: dict[
        int, tuple[Made, int]
    ]  # line -> where it was written. Lines from before any agent have none
    passed: list[int]  # ids of the versions on the way
    dead_ends: list[Version]  # which no commit that was read has made


class LineHistory:
    """Up to `head`. Raises `Unreadable` if the commits cannot be listed."""

    def __init__(self, index: SymbolIndex, head: str) -> None:
        self._index, self._head, self._store = index, head, index.store
        self.is_followed = cache(self._is_followed)
        self._sources = lru_cache(2000)(lambda id: history_cache.sources(self._store, id))
        history_cache.prepare(self._store, digest_of([agent_commits.RULES, list(index.view.ignore)]))
        self._parents = git_versions.ancestry(index.root, head)
        self._cut = set(index.view.cut_off)
        if self._cut:
            index.project.warn(SHALLOW)
        listed = decoded(read_bytes(index.root, IGNORED_COMMITS) or b"").lower().split("\n")
        self.ignored = {line.partition("#")[0].strip() for line in listed}
        self.notes = Notes(index.root)
        self.signed = self._signed()
        self.made = self._read(self._since_agents())
        self._ids = {each.id for each in self.made.values()}

    def holds(self, passed: Iterable[int], dead_ends: Iterable[Sequence[str]]) -> bool:
        """Whether a trace from an earlier run would come out the same."""
        return self._ids.issuperset(passed) and not any(Version(*each) in self.made for each in dead_ends)

    def trace(self, version: Version, lines: Iterable[int], uncommitted: Sources | None = None) -> Traced:
        """Follow lines back to the commits that wrote them. A version in no commit comes with its sources."""
        found = Traced({}, [], [])
        waiting: dict[Made, list[int]] = defaultdict(list)
        latest: list[tuple[int, Made]] = []

        def hand_on(source: Version, marks: list[int], order: int) -> None:
            if (made := self.made.get(source)) is None:
                found.dead_ends.append(source)
            elif made.order >= order:  # it was there before any agent, and a later commit brought it back
                found.passed.append(made.id)
            else:
                if made not in waiting:
                    heapq.heappush(latest, (-made.order, made))
                waiting[made] += marks

        def split(marks: list[int], sources: Sources, order: int) -> list[int]:
            """Hand on the lines that are older, and give back the rest."""
            marks.sort()
            taken = []
            for path, blob, runs in sources:
                older: list[int] = []
                for start, end, shift in zip(runs[::3], runs[1::3], runs[2::3], strict=True):
                    first = bisect_left(marks, start << _SHIFT)
                    if first < (last := bisect_left(marks, end << _SHIFT, first)):
                        step = shift << _SHIFT
                        older += [mark + step for mark in marks[first:last]] if step else marks[first:last]
                        taken.append((first, last))
                if older:
                    hand_on(Version(path, blob), older, order)
            for first, last in sorted(taken, reverse=True):
                del marks[first:last]
            return marks

        marks = [line << _SHIFT | line for line in lines]
        if uncommitted is None:
            hand_on(version, marks, len(self._parents))
        else:
            split(marks, uncommitted, len(self._parents))
        while latest:
            _, made = heapq.heappop(latest)
            found.passed.append(made.id)
            marks, sources = waiting.pop(made), self._sources(made.id)
            if sources is not None:
                for mark in split(marks, sources, made.order):
                    found.origins[mark & _LOW] = made, mark >> _SHIFT
        return found

    def uncommitted(self, edits: list[Edit]) -> dict[str, Sources]:
        """By path, for the work tree's edits of the last commit."""
        if not any(edit.olds for edit in edits):
            return {}
        stamp = digest_of(edits)
        found: dict[str, Sources] | None = symbol_cache.memo(self._store, "line-uncommitted", "", stamp)
        if found is None:
            from uptake.changes.line_reader import Step, line_reader

            with line_reader(self._index.root, self.is_followed) as reader:
                reader.take_from_work_tree([edit.new for edit in edits if edit.new])
                [batch] = reader.read({"": Step(edits, [self._head])})
            found = {version.path: each for version, each in batch[""].sources.items() if each}
            if batch[""].is_complete:
                symbol_cache.put_memos(self._store, "line-uncommitted", {"": (stamp, found)})
        return found

    def _is_followed(self, path: str) -> bool:
        """Code may have begun in a test, an example or a tool's settings."""
        role = role_of(path)
        is_source = role == "code" or (role != "generated" and language_of(path) is not None)
        return is_source and may_read(path, self._index.view.ignore)

    def _signed(self) -> set[str]:
        """A merge's message speaks of what was merged, and the end of a shallow clone seems to add it all."""
        known = history_cache.signatures(self._store)
        new = [commit for commit in self._parents if commit not in known]
        for number, batch in enumerate(batched(new, _COMMITS)):
            self._report(number * _COMMITS, len(new))
            read = git_versions.signatures(self._index.root, batch)
            signed = {commit: agent_commits.is_signed(author, message) for commit, author, message in read}
            history_cache.put_signatures(self._store, signed)
            known |= signed
        plain = (commit for commit, parents in self._parents.items() if len(parents) < 2)
        return {commit for commit in plain if known[commit]} - self._cut - self.ignored

    def _since_agents(self) -> dict[str, str]:
        """The commits that can hold an agent's lines, by the name of their reading."""
        found: dict[str, str] = {}
        for commit, parents in self._parents.items():
            may_be_agents = commit in self.signed or commit in self.notes.ids
            if commit not in self._cut and (may_be_agents or not found.keys().isdisjoint(parents)):
                found[commit] = f"{commit} ignored" if commit in self.ignored else commit
        return {name: commit for commit, name in found.items()}

    def _read(self, commits: Mapping[str, str]) -> dict[Version, Made]:
        """Of the commits that made the same version, as by a cherry-pick or a revert, the first counts."""
        if not commits:
            return {}
        done = history_cache.readings(self._store)
        if new := {name: commit for name, commit in commits.items() if name not in done}:
            self._read_new(new)
        order = {name: number for number, name in enumerate(commits)}
        found: dict[Version, Made] = {}
        for id, name, path, blob in history_cache.versions(self._store):
            if name in order:
                version, made = Version(path, blob), Made(order[name], id, commits[name], path)
                if found.setdefault(version, made) > made:
                    found[version] = made
        return found

    def _read_new(self, commits: Mapping[str, str]) -> None:
        from uptake.changes.line_reader import Step, line_reader

        root, done = self._index.root, 0
        names = {commit: name for name, commit in commits.items()}
        with line_reader(root, self.is_followed) as reader:
            for listed in batched(names, _COMMITS):
                self._report(done, len(names))
                parents = {commit: self._parents[commit] for commit in listed}
                edits = git_versions.edits(root, parents)
                steps = {id: Step(edits.get(id, []), parents[id], id in self.ignored) for id in listed}
                for batch in reader.read(steps):
                    made = {
                        names[commit]: [(*version, sources) for version, sources in reading.sources.items()]
                        for commit, reading in batch.items()
                    }
                    incomplete = {
                        names[commit] for commit, reading in batch.items() if not reading.is_complete
                    }
                    history_cache.put_readings(self._store, made, incomplete)
                    self._report(done := done + len(batch), len(names))

    def _report(self, done: int, total: int) -> None:
        if self._index.progress:
            self._index.progress(done, total)
