"""Work out from one commit's diffs where each line of its files came from: kept, moved, or new.

Whoever only indents or moves a line has not written it.
"""

from __future__ import annotations

import codecs
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from uptake.core.git_blob_diffs import hunks
from uptake.core.git_versions import Edit, Version

END = 1 << 23  # past the last line of any file that is read

_MOVED_LETTERS = 20  # fewer letters and digits in a row are alike by chance, as for `git blame -M`
_SHORTEST_CLUE = 3
_PLACES_TRIED = 6  # for a line that was removed in many
_PUNCTUATION = bytes(byte for byte in range(128) if not chr(byte).isalnum())
_REMOVED, _ADDED = b"-+"


class Run(NamedTuple):
    """The lines from `start`, and before `end`, are those of `source` that are `shift` further down."""

    start: int
    end: int
    source: Version
    shift: int


Place = tuple[Version, int]
Lines = dict[int, bytes]
Pair = tuple[Version | None, Version | None]  # old and new
Diffs = Mapping[Pair, bytes]


class _Comparison:
    """Of two versions of a file."""

    def __init__(self, old: Version | None, diff: bytes) -> None:
        self.removed: Lines = {}
        self.added: Lines = {}
        self.old_context: Lines = {}  # lines that were kept between two changes
        self.new_context: Lines = {}
        self.kept: list[Run] = []
        self.changes: list[tuple[int, int]] = []  # where each hunk begins, before and after
        self._old = old
        start, shift = 1, 0
        for before, after, lines in hunks(diff.replace(codecs.BOM_UTF8, b"")):
            self.changes.append((before, after))
            for line in lines:
                if line[0] == _ADDED:
                    if start < after:
                        self._keep(start, after, shift)
                    self.added[after] = line[1:]
                    start = after = after + 1
                    shift = before - after
                elif line[0] == _REMOVED:
                    if start < after:
                        self._keep(start, after, shift)
                    self.removed[before] = line[1:]
                    before += 1
                    start, shift = after, before - after
                else:
                    self.old_context[before] = self.new_context[after] = line[1:]
                    before += 1
                    after += 1
        self._keep(start, END, shift)

    def _keep(self, start: int, end: int, shift: int) -> None:
        if self._old:
            self.kept.append(Run(start, end, self._old, shift))

    def place_of(self, line: int) -> Place:
        """Of a line that was kept."""
        run = self.kept[bisect_right(self.kept, line, key=lambda run: run.start) - 1]
        return run.source, line + run.shift

    def reformatted(self) -> Iterator[tuple[int, Place]]:
        """Each added line, with the removed line that held the same part of the hunk's text."""
        ends = [*self.changes[1:], (END, END)]
        removed, added = list(self.removed), list(self.added)
        for (old_start, new_start), (old_end, new_end) in zip(self.changes, ends, strict=False):
            olds = removed[bisect_right(removed, old_start - 1) : bisect_right(removed, old_end - 1)]
            news = added[bisect_right(added, new_start - 1) : bisect_right(added, new_end - 1)]
            old_reach = list(accumulate(_letters(self.removed[line]) for line in olds))
            new_reach = [0, *accumulate(_letters(self.added[line]) for line in news)]
            if self._old and olds:
                scale = old_reach[-1] / max(1, new_reach[-1])
                for line, first, last in zip(news, new_reach, new_reach[1:], strict=False):
                    at = bisect_right(old_reach, scale * (first + last) / 2)
                    yield line, (self._old, olds[min(at, len(olds) - 1)])


class _Removals:
    """All that a commit removed, from any file."""

    def __init__(self, compared: Sequence[tuple[Version, _Comparison]], wanted: set[bytes]) -> None:
        self._places: dict[bytes, list[Place]] = defaultdict(list)
        self._lines: dict[Version, Lines] = {}
        for old, each in compared:
            if not wanted.isdisjoint(each.removed.values()):
                self._lines[old] = each.old_context | each.removed
                for line, text in each.removed.items():
                    if text in wanted and len(text) >= _SHORTEST_CLUE:
                        self._places[text].append((old, line))

    def claim(self, new: _Comparison, path: str, found: dict[int, Place]) -> None:
        """Add to `found` the lines that were moved here."""
        # The rarest first, so that a line that stands everywhere goes with its neighbours.
        clues = sorted(
            (len(self._places[text]), line) for line, text in new.added.items() if text in self._places
        )
        lines = new.new_context | new.added if clues else {}

        def follow(letters: int, only: Version | None = None) -> None:
            for _, line in clues:
                if line in found:
                    continue
                places = self._places[lines[line]]
                tried = [place for place in places if place[0] == only] if only else places
                blocks = [self._block(lines, line, *place, found) for place in tried[:_PLACES_TRIED]]
                run = max(
                    blocks, key=lambda run: (run.end - run.start, run.source.path == path), default=None
                )
                if run and _letters(b"".join(map(lines.__getitem__, range(run.start, run.end)))) >= letters:
                    moved = (each for each in range(run.start, run.end) if each in new.added)
                    found.update((each, (run.source, each + run.shift)) for each in moved)

        follow(_MOVED_LETTERS)
        # In a file that was renamed and edited, even a short line is the one that stood there before.
        if found and not new.kept:
            [(source, share)] = Counter(source for source, _ in found.values()).most_common(1)
            if 2 * share >= len(new.added):
                follow(1, source)

    def _block(self, lines: Lines, line: int, source: Version, there: int, taken: Mapping[int, Place]) -> Run:
        old, shift = self._lines[source], there - line
        start, end = line - 1, line + 1
        while start in lines and lines[start] == old.get(start + shift) and start not in taken:
            start -= 1
        while end in lines and lines[end] == old.get(end + shift) and end not in taken:
            end += 1
        return Run(start + 1, end, source, shift)


def sources_in(edits: Sequence[Edit], diffs: Diffs, only_formats: bool = False) -> dict[Version, list[Run]]:
    """For each new version, its lines that are not new. `diffs` has each of `comparisons(edits)`."""
    if not any(edit.olds for edit in edits):
        return {edit.new: [] for edit in edits if edit.new}
    compared = {pair: _Comparison(pair[0], diffs[pair]) for pair in comparisons(edits)}
    wanted = {text for each in compared.values() for text in each.added.values()}
    removals = _Removals([(old, each) for (old, _), each in compared.items() if old], wanted)
    runs = {}
    for new, olds in edits:
        if new is None:
            continue
        first, *others = (compared[old, new] for old in olds or [None])
        found: dict[int, Place] = {}
        for other in reversed(others):  # of a merge's parents, the first that has a line gives it
            found |= {line: other.place_of(line) for line in first.added if line not in other.added}
        removals.claim(first, new.path, found)
        if only_formats:
            found = dict(first.reformatted()) | found
        runs[new] = [*first.kept, *_joined(found)]
    return runs


def comparisons(edits: Sequence[Edit]) -> list[Pair]:
    """The old and new versions whose diffs are needed. None are, if files were only added."""
    if not any(edit.olds for edit in edits):
        return []
    return [(old, edit.new) for edit in edits for old in edit.olds or [None]]


def _joined(found: Mapping[int, Place]) -> Iterator[Run]:
    start = 0
    for line in sorted(found):
        source, there = found[line]
        start = start or line
        if found.get(line + 1) != (source, there + 1):
            yield Run(start, line + 1, source, there - line)
            start = 0


def _letters(text: bytes) -> int:
    return len(text.translate(None, _PUNCTUATION))
