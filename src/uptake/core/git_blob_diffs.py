"""Have git compare many pairs of blobs in one run, whatever their names and whichever commits they are in.

Each pair gets the same name in two made-up trees. Those are written to a temporary folder that borrows the
repository's objects, so the repository is only read, and no file but those asked for is opened.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from uptake.core.git import git
from uptake.core.git_fetch import one_a_line
from uptake.core.process import temporary_folder
from uptake.core.repo import require_repo

Pair = tuple[str | None, str | None]  # the old blob and the new. None is an empty file

_SETTINGS = ("-c", "diff.suppressBlankEmpty=false", "-c", "core.deltaBaseCacheLimit=48m")
_DIFF = ("diff-tree", "-p", "-U0", "-w", "--text", "--no-renames", "--no-ext-diff", "--no-textconv")
# Git often keeps a `}` or a blank line in the middle of what was really removed or added whole.
_CONTEXT = ("--inter-hunk-context=6", "--output-indicator-context==", "--no-color")
_SPACE = b" \t\r\f\v"
_FILE = re.compile(rb"\ndiff--gita/(\d+)b/")
_HUNK = re.compile(rb"(\d+)(,0)?(?:,\d+)?\+(\d+)(,0)?")


class Hunk(NamedTuple):
    """Lines are numbered from 1, and have no white space in them. They are not redacted."""

    old_start: int
    new_start: int
    lines: list[bytes]  # each begins with "-" if it was removed, "+" if added, and "=" if kept


class Differ:
    def __init__(self, root: str, folder: str) -> None:
        self._root, self._folder = root, Path(folder)
        self._env = {"GIT_OBJECT_DIRECTORY": folder}
        (self._folder / "info").mkdir()
        objects = os.path.join(require_repo(root).common, "objects")
        (self._folder / "info" / "alternates").write_bytes(one_a_line([objects]))

    def add(self, texts: Sequence[bytes]) -> list[str]:
        """Blobs for texts that are in no commit."""
        files = [self._folder / f"text-{number}" for number in range(len(texts))]
        for file, text in zip(files, texts, strict=True):
            file.write_bytes(text)
        args = ("hash-object", "-w", "--no-filters", "--stdin-paths")
        return self._git(*args, stdin=one_a_line(map(str, files))).decode().split() if texts else []

    def diffs(self, pairs: Sequence[Pair]) -> list[bytes]:
        """For `hunks`, in the order given. White space is ignored."""
        if not pairs:
            return []
        trees = [self._tree(side) for side in zip(*pairs, strict=True)]
        output = self._git(*_SETTINGS, *_DIFF, *_CONTEXT, *trees)
        _, *parts = _FILE.split(b"\n" + output.translate(None, _SPACE).removesuffix(b"\n"))
        found = dict(zip(map(int, parts[::2]), parts[1::2], strict=True))
        return [found.get(number, b"") for number in range(len(pairs))]

    def _tree(self, blobs: Sequence[str | None]) -> str:
        entries = (f"100644 blob {blob}\t{number:07}" for number, blob in enumerate(blobs) if blob)
        return self._git("mktree", "--missing", stdin=one_a_line(entries)).decode().strip()

    def _git(self, *args: str, stdin: bytes = b"") -> bytes:
        return git(self._root, *args, stdin=stdin, env=self._env)


@contextmanager
def differ(root: str) -> Iterator[Differ]:
    with temporary_folder() as folder:
        yield Differ(root, folder)


def hunks(diff: bytes) -> Iterator[Hunk]:
    for text in diff.replace(b"\n\\Nonewlineatendoffile", b"").split(b"\n@@-")[1:]:
        header, *lines = text.split(b"\n")
        if found := _HUNK.match(header):
            # A side with no lines is numbered by the line before it.
            old, no_old, new, no_new = found.groups()
            yield Hunk(int(old) + 1 if no_old else int(old), int(new) + 1 if no_new else int(new), lines)
