"""Where a diff breaks a path check or a text check. Hooks do not import this module."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from uptake.checks import matching
from uptake.checks.check import ADDS, PATH, Check
from uptake.code.history import Span, paths_in
from uptake.code.repo_view import RepoView
from uptake.core import git_files, git_history
from uptake.core.clients import CLIENTS, INSTRUCTION_FILES
from uptake.core.files import MAX_SOURCE_BYTES, decoded
from uptake.core.notebooks import cell_at, is_notebook
from uptake.core.repo import LESSONS_FOLDER, SHARED_FOLDER

PRIVATE, NOT_TEXT = "private", "too_large_or_not_text"
INVALID_NOTEBOOK = "invalid_or_too_large_notebook"
_OUR_BLOCK = re.compile(r"<!-- uptake:start -->(?:(?!<!-- uptake:).)*+<!-- uptake:end -->", re.DOTALL)


class Place(NamedTuple):
    path: str
    line: int | None  # None for a file that is deleted, is not read, or has the same lines
    cell: int | None = None  # in a notebook, where `line` counts from


class Diff:
    """`old` is a commit, or None for nothing. `new` is a commit or a tree, or None for the work tree.

    A file is read only if a check needs it, and once for any number of checks. Its text is not
    redacted, or a check could not find a key. So no text leaves this class.
    """

    def __init__(self, root: str, old: str | None, new: str | None, ignore: Sequence[str]) -> None:
        self.old, self.new = old, new
        self.unread: dict[str, str] = {}  # files that a text check applied to, and why they were not read
        self._view = RepoView(root, ignore)
        self._sides: dict[str, tuple[str, str] | None] = {}
        self._unchanged: set[str] = set()  # an edit was undone, or only the mode differs

    @cached_property
    def paths(self) -> list[str]:
        """A file that was renamed is here under both names."""
        if self.new:
            return sorted(git_history.changed_paths(self._view.root, self.old, self.new))
        paths = paths_in(self._view, Span(self.old, None))
        if self._view.gaps and self.old:  # the view passes over what git cannot read, and a gate must not
            git_history.changed_paths(self._view.root, self.old, "HEAD")
        return sorted(paths)

    def breaches(self, check: Check) -> list[Place]:
        """There are none for a check on commands."""
        if check.kind == PATH:
            return self._edits(check)
        return self._additions(check) if check.kind == ADDS else []

    def _edits(self, check: Check) -> list[Place]:
        covered = [path for path in self.paths if matching.covers(check, path)]
        covered = [path for path in covered if not path.startswith(f"{LESSONS_FOLDER}/")]
        self._read(covered)
        places = []
        for path in covered:
            before, after = self._sides[path] or ("", "")
            if path not in self._unchanged and not _only_our_block_differs(before, after):
                places.append(_place(path, _first_difference(before, after), after))
        return places

    def _additions(self, check: Check) -> list[Place]:
        watched = [path for path in self.paths if matching.watches(check, path) and not states_rules(path)]
        self._read(watched)
        added: list[tuple[Place, str]] = []
        removed: Counter[str] = Counter()
        for path in watched:
            if (sides := self._sides[path]) is None:
                unreadable = INVALID_NOTEBOOK if is_notebook(path) else NOT_TEXT
                self.unread[path] = unreadable if self._view.may_read(path) else PRIVATE
            elif any(text in side for text in check.texts for side in sides):
                before, after = map(_without_our_block, sides)
                added += [(_place(path, n, after), line) for n, line in _gained(check, path, before, after)]
                removed.update(line for _, line in _gained(check, path, after, before))
        places = []
        for place, line in added:
            if removed[line]:  # it came from another file
                removed[line] -= 1
            else:
                places.append(place)
        return places

    def _read(self, paths: list[str]) -> None:
        wanted = [path for path in paths if path not in self._sides]
        self._sides |= dict.fromkeys(wanted)
        readable = list(filter(self._view.may_read, wanted))
        before = self._committed(self.old, readable) if self.old else {}
        after = self._committed(self.new, readable) if self.new else self._on_disk(readable)
        for path in readable:
            old, new = before.get(path, b""), after.get(path, b"")
            if old is not None and old == new and (path in before) == (path in after):
                self._unchanged.add(path)
            if path not in after and (old is None or b"\0" in old):
                old = b""  # deleting it adds nothing
            if old is not None and new is not None and b"\0" not in old + new:
                self._sides[path] = decoded(old), decoded(new)

    def _committed(self, commit: str, paths: list[str]) -> dict[str, bytes | None]:
        return git_files.bytes_at(self._view.root, commit, paths, MAX_SOURCE_BYTES) if paths else {}

    def _on_disk(self, paths: list[str]) -> dict[str, bytes | None]:
        view = self._view
        found = {path: view.data(path) for path in paths if os.path.lexists(os.path.join(view.root, path))}
        return found | self._committed("HEAD", [p for p in paths if p not in found and p in view.left_out])


def _place(path: str, line: int | None, text: str) -> Place:
    if line is None or not is_notebook(path):
        return Place(path, line)
    cell, line = cell_at(text, line)
    return Place(path, line, cell)


def _gained(check: Check, path: str, before: str, after: str) -> list[tuple[int, str]]:
    lines = after.split("\n")
    return [(n, lines[n - 1].strip()) for n in matching.added_lines(check, path, before, after)]


def states_rules(path: str) -> bool:
    """To forbid a text, such a file has to quote it."""
    names = {*INSTRUCTION_FILES, *(client.override_file for client in CLIENTS.values()), "SKILL.md"}
    folders = [SHARED_FOLDER, *(client.rules_folder for client in CLIENTS.values() if client.rules_folder)]
    return path.rpartition("/")[2] in names or any(f"/{folder}/" in f"/{path}" for folder in folders)


def _without_our_block(text: str) -> str:
    """The other lines keep their numbers."""
    return _OUR_BLOCK.sub(lambda block: "\n" * block[0].count("\n"), text)


def _only_our_block_differs(before: str, after: str) -> bool:
    (old, in_old), (new, in_new) = _OUR_BLOCK.subn("", before), _OUR_BLOCK.subn("", after)
    return bool(in_old or in_new) and old.strip() == new.strip()


def _first_difference(before: str, after: str) -> int | None:
    if after in ("", before):
        return None
    old, new = before.split("\n"), after.removesuffix("\n").split("\n")
    pairs = enumerate(zip(old, new, strict=False), 1)
    return next((n for n, (was, now) in pairs if was != now), min(len(old) + 1, len(new)))
