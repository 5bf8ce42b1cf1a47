"""Read what commits, or the uncommitted work, did to the lines of source files."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from uptake.changes.line_sources import END, Pair, Run, comparisons, sources_in
from uptake.core import git_files, git_versions
from uptake.core.files import MAX_SOURCE_BYTES, decoded, read_bytes
from uptake.core.git import Unreadable
from uptake.core.git_blob_diffs import Differ, differ
from uptake.core.git_versions import Edit, Version, by_size
from uptake.core.notebooks import is_notebook
from uptake.core.paths import looks_generated

_MAY_BE_BUNDLE = 100_000  # bytes. A smaller one costs less to compare than to look at first
_TOP = 60_000  # bytes that show whether it is one
_MOST_COMPARED = 10 * MAX_SOURCE_BYTES  # for the old side of a file that has shrunk
_INVALID_IN_A_ROW = 20  # versions of a notebook


class Step(NamedTuple):
    """A commit, or the uncommitted work."""

    edits: list[Edit]
    parents: Sequence[str]
    only_formats: bool = False


class Reading(NamedTuple):
    sources: dict[Version, list[Any] | None]  # None for one that is not read, whose lines are nobody's
    is_complete: bool


class _Text(NamedTuple):
    blob: str  # what git compares: for a notebook, its script
    is_source: bool  # not a bundle or too large


class LineReader:
    def __init__(self, root: str, differ: Differ, is_followed: Callable[[str], bool]) -> None:
        self._root, self._differ, self._is_followed = root, differ, is_followed
        self._sizes: dict[str, int] = {}
        self._texts: dict[Version, _Text | None] = {}

    def take_from_work_tree(self, versions: Sequence[Version]) -> None:
        """For versions that are in no commit."""
        for version in versions:
            self._sizes[version.blob], self._texts[version] = 0, None
        for batch in by_size(dict.fromkeys(versions, MAX_SOURCE_BYTES // 10)):
            self._add({version: read_bytes(self._root, version.path) for version in batch})

    def read(self, steps: Mapping[str, Step]) -> Iterator[dict[str, Reading]]:
        """A batch at a time, in the order given."""
        sorted_out = {name: self._without_renames(step.edits) for name, step in steps.items()}
        changed = {
            name: self._across_renames(name, steps[name], edits) for name, (edits, _) in sorted_out.items()
        }
        blobs = (each.blob for edits in changed.values() for each in _versions(edits))
        self._sizes |= git_versions.sizes(self._root, (blob for blob in blobs if blob not in self._sizes))
        for batch in by_size({name: self._weight(edits) for name, edits in changed.items()}):
            self._look_at(each for name in batch for each in _versions(changed[name]))
            usable = {name: self._usable(changed[name], steps[name].parents) for name in batch}
            diffs = self._diffs([pair for edits in usable.values() for pair in comparisons(edits)])
            readings = {}
            for name in batch:
                edits, (_, renamed) = changed[name], sorted_out[name]
                unread = dict.fromkeys(edit.new for edit in edits if edit.new)
                runs = renamed | sources_in(usable[name], diffs, steps[name].only_formats)
                is_complete = all(each.blob in self._sizes for each in _versions(edits))
                readings[name] = Reading(unread | _packed(runs), is_complete)
            yield readings

    def _without_renames(self, edits: Sequence[Edit]) -> tuple[list[Edit], dict[Version, list[Run]]]:
        """The edits that need a diff, and the files that were only renamed."""
        deleted: dict[str, list[Version]] = {}
        for old in (old for edit in edits if edit.new is None for old in edit.olds):
            deleted.setdefault(old.blob, []).append(old)
        renamed = {}
        for new in (edit.new for edit in edits if edit.new and not edit.olds and edit.new.blob in deleted):
            name = os.path.basename(new.path)
            renamed[new] = max(deleted[new.blob], key=lambda old: os.path.basename(old.path) == name)
        done = {*renamed, *renamed.values()}
        named = ((edit, edit.new or edit.olds[0]) for edit in edits)
        rest = [edit for edit, version in named if version not in done and self._is_followed(version.path)]
        whole = {
            new: [Run(1, END, old, 0)]
            for new, old in renamed.items()
            if self._is_followed(new.path) and self._is_followed(old.path)
        }
        return rest, whole

    def _across_renames(self, commit: str, step: Step, edits: list[Edit]) -> list[Edit]:
        """One branch may rename a file that another edits, and then only the merge joins the two."""
        unmatched = [new for new, olds in edits if new and len(olds) < len(step.parents)]
        if len(step.parents) < 2 or not unmatched:
            return edits
        endings = sorted({os.path.splitext(new.path)[1] or os.path.basename(new.path) for new in unmatched})
        found = dict(git_versions.renamed_in_merge(self._root, commit, step.parents, endings))
        joined = (Edit(new, found.get(new, olds) if new else olds) for new, olds in edits)
        return [Edit(new, tuple(old for old in olds if self._is_followed(old.path))) for new, olds in joined]

    def _weight(self, edits: Sequence[Edit]) -> int:
        sizes = ((each.path, self._sizes.get(each.blob, 0)) for each in _versions(edits))
        return sum(size for path, size in sizes if size <= MAX_SOURCE_BYTES or is_notebook(path))

    def _look_at(self, versions: Iterable[Version]) -> None:
        """Find out what git is to compare for each, if anything."""
        new = {each: self._sizes.get(each.blob) for each in versions if each not in self._texts}
        self._texts |= dict.fromkeys(new)
        sizes = {each: size for each, size in new.items() if size is not None}
        notebooks = [each for each in sizes if is_notebook(each.path)]
        scripts = git_files.notebook_scripts(self._root, [each.blob for each in notebooks])
        self._add({each: scripts[each.blob] for each in notebooks})
        plain = {
            each: size
            for each, size in sizes.items()
            if size <= _MOST_COMPARED and not is_notebook(each.path)
        }
        large = {each.blob: size for each, size in plain.items() if _MAY_BE_BUNDLE < size <= MAX_SOURCE_BYTES}
        bundles = set()
        for batch in by_size(large):
            read = zip(batch, git_files.blobs(self._root, batch), strict=True)
            bundles |= {blob for blob, data in read if _is_bundle(data)}
        for each, size in plain.items():
            self._texts[each] = _Text(each.blob, size <= MAX_SOURCE_BYTES and each.blob not in bundles)

    def _add(self, texts: Mapping[Version, bytes | None]) -> None:
        valid = {version: text for version, text in texts.items() if text is not None}
        for (version, text), blob in zip(valid.items(), self._differ.add(list(valid.values())), strict=True):
            self._texts[version] = _Text(blob, len(text) <= _MAY_BE_BUNDLE or not _is_bundle(text))

    def _usable(self, edits: Sequence[Edit], parents: Sequence[str]) -> list[Edit]:
        """Those of source whose every side can be compared."""
        found = []
        for new, olds in edits:
            valid = [self._last_valid(old, parents) for old in olds]
            text = self._texts[new or olds[0]]
            if text and text.is_source and all(self._texts[old] for old in valid if old):
                found.append(Edit(new, tuple(filter(None, valid))))
        return found

    def _last_valid(self, old: Version, parents: Sequence[str]) -> Version | None:
        """A notebook that was committed with conflict markers, and then mended, keeps its authors."""
        if self._texts[old] or not is_notebook(old.path) or old.blob not in self._sizes:
            return old
        earlier = git_versions.earlier_versions(self._root, parents, old.path, _INVALID_IN_A_ROW)
        self._sizes |= git_versions.sizes(self._root, (each.blob for each in earlier))
        for each in earlier:
            self._look_at([each])
            if self._texts[each]:
                return each
            if each.blob not in self._sizes:
                raise Unreadable(f"{each.blob} is missing")
        return None

    def _diffs(self, pairs: list[Pair]) -> dict[Pair, bytes]:
        def blob(version: Version | None) -> str | None:
            text = self._texts[version] if version else None
            return text.blob if text else None

        # Git keeps one version of a file as a change to another, so it is quickest file by file.
        pairs = sorted(pairs, key=lambda pair: next(filter(None, pair)).path)
        diffs = self._differ.diffs([(blob(old), blob(new)) for old, new in pairs])
        return dict(zip(pairs, diffs, strict=True))


@contextmanager
def line_reader(root: str, is_followed: Callable[[str], bool]) -> Iterator[LineReader]:
    with differ(root) as diffs:
        yield LineReader(root, diffs, is_followed)


def _packed(found: Mapping[Version, list[Run]]) -> dict[Version, list[Any]]:
    packed = {}
    for version, runs in found.items():
        numbers: dict[Version, list[int]] = {}
        for start, end, source, shift in runs:
            numbers.setdefault(source, []).extend((start, end, shift))
        packed[version] = [[*source, each] for source, each in numbers.items()]
    return packed


def _versions(edits: Iterable[Edit]) -> Iterator[Version]:
    return (version for edit in edits for version in (edit.new, *edit.olds) if version)


def _is_bundle(data: bytes) -> bool:
    return b"\0" in data or looks_generated(decoded(data[:_TOP]))
