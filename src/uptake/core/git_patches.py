"""The lines that commits removed and added, from one run of git."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from uptake.core.git import git
from uptake.core.git_fetch import one_a_line

_PATCH = ("diff-tree", "--stdin", "-r", "-p", "-U0", "-M", "--no-ext-diff", "--no-textconv", "--no-color")
_COMMIT = re.compile(r"^([0-9a-f]{40,64})\n", re.MULTILINE)
_NEW_PATH = re.compile(r'^\+\+\+ "?b/(.*?)"?\t?$', re.MULTILINE)


class Patch(NamedTuple):
    """Its texts are not redacted."""

    path: str
    removed: str
    added: str


def patches(root: str, commits: Sequence[str]) -> dict[str, list[Patch]]:
    """By commit. A file that was deleted, or is not text, has none."""
    output = git(root, *_PATCH, stdin=one_a_line(commits)).decode(errors="replace")
    _, *parts = _COMMIT.split(output)
    return {commit: _files(text) for commit, text in zip(parts[::2], parts[1::2], strict=True)}


def _files(text: str) -> list[Patch]:
    found = []
    for part in text.split("\ndiff --git "):
        header, _, hunks = part.partition("\n@@")
        if path := _NEW_PATH.search(header):
            lines = hunks.split("\n")
            removed, added = ("\n".join(line[1:] for line in lines if line[:1] == sign) for sign in "-+")
            found.append(Patch(path[1], removed, added))
    return found
