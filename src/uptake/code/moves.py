"""Find where a cited file or folder is now."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Mapping

from uptake.code.repo_view import RepoView, is_inside
from uptake.core.anchor import Anchor
from uptake.core.ids import fingerprint

_FOLDER_SAMPLE = 10
_SIMILAR = 0.5  # git's own bar for a rename


def is_there(view: RepoView, anchor: Anchor, path: str) -> bool:
    if path.endswith("/") and "witness" in anchor:
        return view.exists(path + anchor["witness"]) or bool(view.files_in(path))
    return view.exists(path)


def moved_to(view: RepoView, anchor: Anchor) -> str | None:
    path: str | None = anchor["path"]
    passed = set()
    while path and path not in passed:
        passed.add(path)
        if is_there(view, anchor, path):
            return path
        path = _renamed(view, path)
    return _never_committed(view, anchor)


def _renamed(view: RepoView, path: str) -> str | None:
    """Where the last removal of `path`, committed or not, took it."""
    if not (view.head and is_inside(path)):
        return None
    if gone := view.files_at(view.head, path)[:_FOLDER_SAMPLE]:
        moves = _uncommitted_renames(view, view.head, gone)
    else:
        removal = next(iter(view.log(view.head, paths=(path,), limit=1, deleting=True)), None)
        if not (removal and removal.parent):
            return None
        gone = view.files_at(removal.parent, path)
        edits = view.edits_between(removal.parent, removal.id)
        moves = {edit.source: edit.path for edit in edits if edit.change == "R"}
    if not path.endswith("/"):
        return moves.get(path)
    folders = Counter(_folder_of(moves[old], old.removeprefix(path)) for old in gone if old in moves)
    return next((to for to, votes in folders.most_common(1) if to and 2 * votes >= len(gone)), None)


def _folder_of(path: str, inside: str) -> str:
    """The folder that holds `path` at the depth of `inside`."""
    return "".join(f"{part}/" for part in path.split("/")[: -1 - inside.count("/")])


def _uncommitted_renames(view: RepoView, head: str, gone: list[str]) -> dict[str, str]:
    """git sees no rename to a file that has not been added."""
    committed = set(view.paths(head))
    return renamed_files(view.texts(gone, head), view.texts(p for p in view.dirty if p not in committed))


def renamed_files(gone: Mapping[str, str], added: Mapping[str, str]) -> dict[str, str]:
    """Old path -> new path, given the texts of deleted and new files. The most alike pair up first."""
    old_lines, scored = {path: _lines(text) for path, text in gone.items()}, []
    for new, text in added.items() if gone else ():
        after = _lines(text)
        for old, before in old_lines.items():
            same_name = os.path.basename(old) == os.path.basename(new)
            most = max(before.total(), after.total())
            score = (before & after).total() / most if most else float(same_name)
            if score >= _SIMILAR:
                scored.append((score, same_name, new, old))
    moves: dict[str, str] = {}
    for *_, new, old in sorted(scored, reverse=True):
        if old not in moves and new not in moves.values():
            moves[old] = new
    return moves


def _lines(text: str) -> Counter[str]:
    return Counter(filter(None, ("".join(line.split()) for line in text.splitlines())))


def _never_committed(view: RepoView, anchor: Anchor) -> str | None:
    """With no history to follow, only the very same bytes will do."""
    if "fingerprint" not in anchor:
        return None
    for path in view.changed_since(view.known_commit(anchor.get("commit"))):
        place = _folder_of(path, anchor["witness"]) if "witness" in anchor else path
        if place and (data := view.data(path)) and fingerprint(data) == anchor["fingerprint"]:
            return place
    return None
