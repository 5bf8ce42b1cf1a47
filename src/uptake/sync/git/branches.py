"""Whether a file is missing or old because of the branch, or because somebody meant it."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from functools import cached_property

from uptake.core.batching import batched
from uptake.core.git import git, split_z
from uptake.core.repo import LESSONS_FOLDER

_BATCH = 200  # paths on one command line
_CHANGE = re.compile(rb":\d+ \d+ (\w+) (\w+) (\w)\0([^\0]+)\0")


def blobs_of(root: str, names: Sequence[str]) -> dict[str, str]:
    """The ids that the files would get in a commit."""
    ids: list[bytes] = []
    for batch in batched(names, _BATCH):
        ids += git(root, "hash-object", "--", *(f"{LESSONS_FOLDER}/{name}" for name in batch)).split()
    return dict(zip(names, map(os.fsdecode, ids), strict=True))


class _History:
    """What some commits have done to the lesson files."""

    def __init__(self, root: str, *tips: str) -> None:
        self.parents: dict[str, set[str]] = {}  # of each blob, those that it replaced
        self.deleted: set[str] = set()
        form = ("--format=", "--raw", "-z", "--no-abbrev", "--no-renames", "--full-history", "--root", "-m")
        listed = git(root, "log", *form, *tips, "--", LESSONS_FOLDER, check=False)
        self.names: set[str] = set()
        for change in _CHANGE.findall(listed):
            old, new, how, path = map(os.fsdecode, change)
            self.names.add(name := path.removeprefix(f"{LESSONS_FOLDER}/"))
            if how == "D":
                self.deleted.add(name)
            else:
                self.parents.setdefault(new, set()).add(old)


class Branches:
    def __init__(self, root: str) -> None:
        self.root = root

    def had(self, blob: str) -> bool:
        """Whether this branch has ever had that version."""
        return blob in self._ours.parents

    def had_file(self, name: str) -> bool:
        return name in self._ours.names

    def only_others_have(self, blob: str) -> bool:
        return not self.had(blob) and blob in self._everyones.parents

    def only_others_deleted(self, name: str) -> bool:
        return name not in self._ours.deleted and name in self._everyones.deleted

    def lineage(self, blob: str) -> list[str]:
        """This version, and all that commits on any branch have made into it."""
        found = [blob]
        for each in found:
            found += self._everyones.parents.get(each, set()).difference(found)
        return found

    def leaves_out(self, name: str) -> bool:
        """Whether a sparse checkout does."""
        return f"S {LESSONS_FOLDER}/{name}" in self._index

    @cached_property
    def _ours(self) -> _History:
        return _History(self.root, "HEAD")

    @cached_property
    def _everyones(self) -> _History:
        stashes = git(self.root, "stash", "list", "--format=%H", check=False).decode().split()
        return _History(self.root, "--all", *stashes[:_BATCH])

    @cached_property
    def _index(self) -> set[str]:
        return set(split_z(git(self.root, "ls-files", "-tz", "--", LESSONS_FOLDER)))
