"""An edit that a tool is about to make, whichever client's tool it is."""

from __future__ import annotations

import os

from uptake.core.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any


class Edit(Record):
    """With neither `whole` nor `swaps`, nothing is known to be added."""

    path: str  # in full
    whole: str | None = None  # the file's new text
    swaps: Sequence[tuple[str, str]] = ()  # each old text with its new one
    cell: str | None = None  # with `swaps`, a notebook's cell whose text they replace. Empty for a new cell


def edit_by_tool(folder: str, given: dict[str, Any]) -> list[Edit]:
    """From the input of a tool that writes a file, or replaces one or more strings in it."""
    path = given.get("file_path") or given.get("notebook_path")
    if not isinstance(path, str) or not path:
        return []
    path = os.path.join(folder, os.path.expanduser(path))
    if "new_source" in given:
        mode, source = given.get("edit_mode"), str(given["new_source"])
        cell = "" if mode == "insert" else str(given.get("cell_id") or "")
        return [Edit(path=path, swaps=[("", "" if mode == "delete" else source)], cell=cell)]
    if "content" in given:
        return [Edit(path=path, whole=str(given["content"]))]
    parts = given.get("edits") or [given]
    return [
        Edit(path=path, swaps=[(str(p.get("old_string", "")), str(p.get("new_string", ""))) for p in parts])
    ]


def edits_in_patch(folder: str, patch: str) -> list[Edit]:
    """From the text of an `apply_patch`."""
    files: list[tuple[str, str, list[str], list[str]]] = []
    for line in patch.split("\n"):
        if files and line.startswith(("+", "-")):
            _, _, removed, added = files[-1]
            (added if line[0] == "+" else removed).append(line[1:])
            continue
        # In an update, a line that starts with a space is context, whatever it looks like.
        is_updating = files and files[-1][0] in ("*** Update File", "*** Move to")
        action, _, named = (line.rstrip() if is_updating else line.strip()).partition(": ")
        if action in ("*** Add File", "*** Delete File", "*** Update File", "*** Move to"):
            files.append((action, os.path.join(folder, named), [], []))
    return [
        Edit(path=path, whole="\n".join(added))
        if action == "*** Add File"
        else Edit(path=path, swaps=[("\n".join(removed), "\n".join(added))])
        for action, path, removed, added in files
    ]
