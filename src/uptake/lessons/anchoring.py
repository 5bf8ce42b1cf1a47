"""Tie a lesson to a file, a folder or a symbol."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from difflib import get_close_matches

from uptake.code.citations import cite
from uptake.code.languages import language_of
from uptake.code.locate import locate
from uptake.code.other_branches import only_elsewhere
from uptake.code.repo_view import RepoView
from uptake.code.symbols import MODULE, Symbol, symbols
from uptake.code.versions import Versions
from uptake.core.anchor import Anchor
from uptake.core.errors import UptakeError
from uptake.core.git import is_ignored
from uptake.core.ids import fingerprint
from uptake.core.notebooks import is_notebook
from uptake.core.passed_over import passed_over
from uptake.core.plain_text import storable
from uptake.project import Project
from uptake.store import lesson_queries
from uptake.store.lessons import Lesson

_MAX_SPEC_CHARS = 4096
_CELL = re.compile(r"(?:cell ?)?([0-9]{1,9})", re.IGNORECASE)
_CITE_THE_FILE = "Cite the whole file, without ::SYMBOL."


def view_of(project: Project) -> RepoView:
    return RepoView(project.root, project.settings["privacy.ignore"])


def anchor_to(project: Project, spec: str, start: str | os.PathLike[str] | None = None) -> Anchor:
    """For PATH[::SYMBOL]. A relative path starts at `start` or the current folder, or else at the root."""
    if len(spec) > _MAX_SPEC_CHARS:
        raise UptakeError("bad_path", f"A path is over {_MAX_SPEC_CHARS:,} characters.", "Cite its folder.")
    if "\0" in spec or storable(spec) != spec:
        raise UptakeError("bad_path", f"{spec[:60]!r} is not a usable path.", "Write PATH or PATH::SYMBOL.")
    typed, _, name = (part.strip() for part in spec.partition("::"))
    view = view_of(project)
    path = _path(project, view, typed, os.fspath(start or os.getcwd()))
    anchor = anchor_at(view, path, _symbol(view, path, name) if name else None)
    # Citing the same code again after a commit is no revision.
    known = (
        old for lesson, _ in lesson_queries.anchored_at(project.store, [path], 100) for old in lesson.anchors
    )
    return next((old for old in known if is_same(old, anchor)), anchor)


def full_name(project: Project, path: str, typed: str) -> str:
    """A notebook's cell may be given by its number. Any other name stays as it is."""
    is_number = is_notebook(path) and _CELL.fullmatch(typed)
    return _symbol(view_of(project), path, typed).name if is_number else typed


def anchor_at(view: RepoView, path: str, symbol: Symbol | None) -> Anchor:
    """Its commit tells later which files are new, and so where it may have moved."""
    anchor = Anchor(path=path)
    if view.head:
        anchor["commit"] = view.head
    if symbol:
        return anchor | cite(path, view.text(path) or "", symbol)
    files = view.files_in(path)
    witness = next((file for file in files if view.data(file)), None)
    if path.endswith("/") and files:
        anchor["witness"] = (witness or files[0]).removeprefix(path)
    if witness and not (view.head and view.files_at(view.head, path)):
        anchor["fingerprint"] = fingerprint(view.data(witness) or b"")
    return anchor


def is_same(one: Anchor, other: Anchor) -> bool:
    return all(one.get(key) == other.get(key) for key in ("path", "symbol", "digest", "members", "constants"))


def joined(anchors: list[Anchor], more: list[Anchor]) -> list[Anchor]:
    """One for each place. The later one wins."""
    return list({(anchor["path"], anchor.get("symbol")): anchor for anchor in anchors + more}.values())


def reanchor(project: Project, lesson: Lesson, strict: bool) -> list[Anchor]:
    """Its anchors as the code is now. One that is gone is an error if `strict`, and otherwise stays."""
    view, anchors = view_of(project), []
    for anchor, place in zip(lesson.anchors, lesson.places, strict=True):
        if "glob" in anchor:
            anchors.append(anchor)
            continue
        found = locate(Versions(view, project.store), anchor)
        where = None if found and found.intact else only_elsewhere(view, anchor)
        # An edit here says nothing about the other branch's code. Only a confirmation takes ours instead.
        if found and (strict or not where):
            fresh = anchor_at(view, found.path, found.symbol)
            anchor = anchor if is_same(anchor, fresh) else fresh
        elif strict:
            remedy = (
                f"Cite something else with `uptake edit {lesson.handle} --file PATH[::SYMBOL]`, "
                f'nothing with `--file ""`, or run `uptake forget {lesson.handle}`.'
            )
            raise UptakeError("anchor_gone", f"{place} is {f'only {where}' if where else 'gone'}.", remedy)
        anchors.append(anchor)
    return joined([], anchors)


def _path(project: Project, view: RepoView, typed: str, start: str) -> str:
    forms = dict.fromkeys((typed, os.path.expanduser(typed), typed.replace("\\", "/")))
    tried = [os.path.join(folder, form) for folder in (start, project.root) for form in forms]
    existing = [full for full in tried if os.path.exists(full)]
    if not typed or project.root in map(os.path.realpath, existing[:1]):
        remedy = "Name a file or folder in it. A lesson about all of it needs no --file."
        raise UptakeError("bad_path", "That is the whole repository.", remedy)
    for full in existing:
        if path := project.repo.relative(full):
            return storable(f"{path}/" if os.path.isdir(full) else path)
    wanted = next(filter(None, map(project.repo.relative, tried)), None)
    if existing or wanted is None:
        raise UptakeError("outside", f"{typed} is outside this repository.", "Cite a file inside it.")
    files = view.files_in(".")
    places = {*files, *(os.path.dirname(file) + "/" for file in files)}
    namesakes = sorted(file for file in files if os.path.basename(file) == os.path.basename(wanted))
    hint = _suggestion(namesakes or get_close_matches(wanted, places)) or "Check the path."
    raise UptakeError("no_such_path", f"There is no {typed} in this repository.", hint)


def _symbol(view: RepoView, path: str, typed: str) -> Symbol:
    if not view.may_read(path) or is_ignored(view.root, path):
        raise UptakeError("private", f"{path} is private or ignored, so it is not read.", _CITE_THE_FILE)
    if not language_of(path) or (text := view.text(path)) is None:
        why = f" {unread.reason}" if (unread := passed_over(view.root, path)) else ""
        raise UptakeError("no_symbols", f"uptake cannot read the symbols of {path}.{why}", _CITE_THE_FILE)
    if is_notebook(path) and (number := _CELL.fullmatch(typed)):
        return _cell(path, text, int(number[1]))
    found = [symbol for symbol in symbols(path, text) if symbol.name != MODULE]
    name = typed.removesuffix("()").replace("::", ".")
    matches = [s for s in found if s.name == name] or [s for s in found if s.base_name.endswith(f".{name}")]
    if len({symbol.base_name for symbol in matches}) > 1:
        hint = _suggestion(symbol.base_name for symbol in matches)
        raise UptakeError("ambiguous_symbol", f"{path} has more than one {typed}.", hint)
    if not matches:
        names = {key.casefold(): s.base_name for s in found for key in (s.short_name, s.base_name)}
        hint = _suggestion(names[near] for near in get_close_matches(name.casefold(), names))
        raise UptakeError("no_such_symbol", f"{path} has no {typed}.", hint or _CITE_THE_FILE)
    return matches[0]


def _cell(path: str, text: str, number: int) -> Symbol:
    """Its own steps, or else the one thing that it defines."""
    inside = [s for s in symbols(path, text) if s.cell and s.cell.number == number and "." not in s.name]
    if inside and (inside[0].kind == "module" or len(inside) == 1):
        return inside[0]
    if inside:
        hint = _suggestion(symbol.base_name for symbol in inside)
        raise UptakeError("ambiguous_symbol", f"Cell {number} of {path} defines several things.", hint)
    hint = "Cells count from 1, with those of prose."
    raise UptakeError("no_such_symbol", f"Cell {number} of {path} has no code.", hint)


def _suggestion(names: Iterable[str]) -> str:
    shown = list(dict.fromkeys(names))[:5]
    return f"Did you mean {' or '.join(shown)}?" if shown else ""
