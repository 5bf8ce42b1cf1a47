"""The lines that commits removed and added, from one run of git."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from uptake.core.files import decoded
from uptake.core.git import git
from uptake.core.git_fetch import one_a_line
from uptake.core.git_files import notebook_scripts
from uptake.core.git_history import FileEdit, counted_edits
from uptake.core.notebooks import ENDING, is_notebook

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
    output = git(root, *_PATCH, "--", f":(exclude,icase)*{ENDING}", stdin=one_a_line(commits))
    _, *parts = _COMMIT.split(output.decode(errors="replace"))
    found = {commit: _files(text) for commit, text in zip(parts[::2], parts[1::2], strict=True)}
    for commit, edits in counted_edits(root, commits).items():
        notebooks = [edit for edit in edits if is_notebook(edit.path) and edit.change != "D"]
        found.setdefault(commit, []).extend(filter(None, (_cells(root, edit) for edit in notebooks)))
    return found


def _cells(root: str, edit: FileEdit) -> Patch | None:
    """Git's own diff of a notebook would hold its outputs."""
    scripts = notebook_scripts(root, [blob for blob in (edit.old_blob, edit.new_blob) if blob.strip("0")])
    old, new = scripts.get(edit.old_blob, b""), scripts[edit.new_blob]
    if old is None or new is None or old == new:
        return None
    before, after = (Counter(decoded(script).split("\n")) for script in (old, new))
    return Patch(edit.path, "\n".join((before - after).elements()), "\n".join((after - before).elements()))


def _files(text: str) -> list[Patch]:
    found = []
    for part in text.split("\ndiff --git "):
        header, _, hunks = part.partition("\n@@")
        if path := _NEW_PATH.search(header):
            lines = hunks.split("\n")
            removed, added = ("\n".join(line[1:] for line in lines if line[:1] == sign) for sign in "-+")
            found.append(Patch(path[1], removed, added))
    return found
