"""Find where a cited symbol, file or folder is now."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice

from uptake.code.citations import base_name, has_logic, is_like, short_name
from uptake.code.languages import language_of
from uptake.code.repo_view import RepoView, is_inside
from uptake.code.symbols import Symbol, symbols
from uptake.core.anchor import Anchor
from uptake.core.files import decoded
from uptake.core.git import contents
from uptake.core.ids import fingerprint
from uptake.core.paths import role_of

_MAX_PARSED = 200
_MAX_COMPARED = 2000
_MAX_HOPS = 20
_FOLDER_SAMPLE = 10
_SIMILAR = 0.5  # git's own bar for a rename


@dataclass(frozen=True)
class Location:
    path: str
    symbol: Symbol | None = None
    intact: bool = True


def locate(view: RepoView, anchor: Anchor) -> Location | None:
    return _symbol(view, anchor) if "symbol" in anchor else _place(view, anchor)


def is_there(view: RepoView, anchor: Anchor, path: str) -> bool:
    if path.endswith("/") and "witness" in anchor:
        return view.exists(path + anchor["witness"]) or bool(view.files_in(path))
    return view.exists(path)


def _symbol(view: RepoView, anchor: Anchor) -> Location | None:
    home = anchor["path"]
    here = symbols(home, view.text(home) or "")
    namesakes = [s for s in here if s.base_name == base_name(anchor)]
    if intact := next((s for s in namesakes if has_logic(anchor, s, here)), None):
        return Location(home, intact)
    if namesakes:
        return Location(home, next((s for s in namesakes if s.name == anchor["symbol"]), namesakes[0]), False)
    base, changed, renamed = view.known_commit(anchor.get("commit")), [], []
    for path in chain([home], islice(_candidates(view, anchor, base), _MAX_PARSED)):
        there = symbols(path, view.text(path) or "")
        for symbol in there:
            same_name, same_logic = symbol.short_name == short_name(anchor), has_logic(anchor, symbol, there)
            if not (same_name or same_logic) or _was_there(view, anchor, base, path, symbol):
                continue
            if same_name and same_logic:
                return Location(path, symbol)
            if same_name and symbol.base_name == base_name(anchor):
                changed.append(Location(path, symbol, False))
            # Equal values and empty classes are too common to be followed far.
            elif same_logic and (path == home or "clue" in anchor or "members" in anchor):
                renamed.append(Location(path, symbol))
    return next(iter(renamed + changed), None)


def _candidates(view: RepoView, anchor: Anchor, base: str | None) -> Iterator[str]:
    """The files that the symbol could have moved to, those that name it first."""
    name, clue, later = short_name(anchor).encode(), anchor.get("clue", "").encode(), []
    for path in view.changed_since(base):
        if path != anchor["path"] and language_of(path) and role_of(path) != "generated":
            data = view.data(path) or b""
            if name in data:
                yield path
            elif data and clue in data:
                later.append(path)
    yield from later


def _was_there(view: RepoView, anchor: Anchor, base: str | None, path: str, symbol: Symbol) -> bool:
    """A look-alike that stood beside the cited symbol is not that symbol."""
    if symbol.base_name in anchor.get("twins", "").split("\n"):
        return True
    before = symbols(path, (base and view.text(path, base)) or "")
    if symbol.body_digest != anchor["body_digest"]:
        return any(s.base_name == symbol.base_name for s in before)
    return any(s.base_name == symbol.base_name and is_like(s, symbol) for s in before)


def _place(view: RepoView, anchor: Anchor) -> Location | None:
    path: str | None = anchor["path"]
    for _ in range(_MAX_HOPS):
        if path is None:
            break
        if is_there(view, anchor, path):
            return Location(path)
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
    before = {old: decoded(contents(view.root, f"{head}:{old}")) for old in gone if view.may_read(old)}
    committed = set(view.paths(head))
    added = islice((path for path in view.dirty if path not in committed), _MAX_COMPARED)
    after = {path: decoded(data) for path in added if (data := view.data(path)) is not None}
    return renamed_files(before, after)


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


def _never_committed(view: RepoView, anchor: Anchor) -> Location | None:
    """With no history to follow, only the very same bytes will do."""
    if "fingerprint" not in anchor:
        return None
    for path in view.changed_since(view.known_commit(anchor.get("commit")))[:_MAX_COMPARED]:
        place = _folder_of(path, anchor["witness"]) if "witness" in anchor else path
        if place and (data := view.data(path)) and fingerprint(data) == anchor["fingerprint"]:
            return Location(place)
    return None
