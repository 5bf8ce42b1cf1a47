"""Take a lesson's text out of the person's files, with whatever was made only to hold it."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from uptake.core import git_refs
from uptake.core.files import remove, write_whole
from uptake.lessons.already_loaded import has_mark
from uptake.project import Project
from uptake.store import proposals
from uptake.store.proposals import ENTRY, FILE, MADE_BLOCK, MADE_FILE, OVERFLOW, Placement
from uptake.wrapup.routes import apply, destinations, managed_section, wordings
from uptake.wrapup.routes.managed_section import MORE, Document


@dataclass
class Removal:
    changed: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # for an edit by hand

    def warn_of_kept(self, project: Project, handle: str) -> None:
        for path in self.kept:
            project.warn(f"{path} has your own version of {handle}, which was left as it is.")


def take_back(project: Project, placed: Sequence[Placement], undoing: bool = False) -> Removal:
    """With `undoing`, the entries that made way for this lesson return too."""
    removal, done = Removal(), []
    written = {digest for each in placed if each.form != OVERFLOW for digest in each.digest.split()}
    # Its own entry goes before the others move back, and a pointer before the file that it names.
    for each in sorted(placed, key=lambda each: (ENTRY, OVERFLOW, FILE).index(each.form)):
        file = Path(project.root, each.path)
        destinations.check_links(project, file)
        apply.clear_drafts(file)
        if each.form == OVERFLOW:
            if undoing and not removal.kept:
                _move_back(project, each, removal)
                done.append(each)
            continue
        document = _document(project, each.path) if each.form == ENTRY and file.exists() else None
        found = document.entry(each.marker) if document else managed_section.read(file)
        # A pointer that was edited by hand still needs its file.
        needed = each.form == FILE and removal.kept
        if found and (
            needed
            or managed_section.digests(found).isdisjoint(written | wordings.known(project, each.marker))
        ):
            removal.kept.append(each.path)
            continue
        if found and document:
            _save(project, each.path, document.without_entry(each.marker), removal, each.created)
        elif found or not file.exists():
            _delete(file, each.created)
            if found:
                removal.changed.append(each.path)
        if found or not elsewhere(project, [each]):
            done.append(each)
    for each in placed:
        if each.form == ENTRY and each.path in removal.changed:
            _drop_pointers_to(project, each.path, removal)
    with project.store.writing():
        for each in done:
            proposals.unplace(project.store, each)
    removal.changed = list(dict.fromkeys(removal.changed))
    return removal


def files_with(root: str, placed: Iterable[Placement]) -> list[str]:
    """The files, as seen from this work tree, that have the text."""
    found = (each.path for each in placed if has_mark(os.path.join(root, each.path), each.marker))
    return list(dict.fromkeys(found))


def elsewhere(project: Project, placed: Iterable[Placement]) -> list[str]:
    """The files in other work trees that have the text."""
    inside = [each for each in placed if not os.path.isabs(each.path)]
    others = git_refs.other_worktrees(project.root) if inside else []
    return [os.path.join(root, path) for root in others for path in files_with(root, inside)]


def _move_back(project: Project, placement: Placement, removal: Removal) -> None:
    """The overflow file may have had entries before ours came, and they stay."""
    name = placement.overflow or ""
    document, overflow = _document(project, placement.path), _document(project, name)
    wanted = Counter(placement.digest.split())
    back: list[str] = []
    staying: list[str] = []
    for item in reversed(overflow.items):
        wanted[managed_section.name_of(item)] -= 1
        (back if wanted[managed_section.name_of(item)] >= 0 else staying).insert(0, item)
    if document.entry(MORE):
        document = document.with_items([*back, *document.without_entry(MORE).items])
        _save(project, placement.path, document, removal, placement.created)
    if back and not Counter(back) - Counter(document.items):
        _save(project, name, overflow.with_items(staying), removal)


def _drop_pointers_to(project: Project, name: str, removal: Removal) -> None:
    file = Path(project.root, name)
    if file.exists() or file.name != "lessons.md":
        return
    for named in (destinations.instruction_file(project), destinations.personal_file(project)):
        path = destinations.followed(project, named)
        if has_mark(str(path), MORE):
            document = _document(project, str(path))
            if f"`{destinations.cited(project, file)}`" in (document.entry(MORE) or ""):
                _save(project, destinations.shown(project, path), document.without_entry(MORE), removal)


def _document(project: Project, name: str) -> Document:
    file = Path(project.root, name)
    destinations.check_links(project, file)
    return Document.parse(file, managed_section.read(file))


def _save(
    project: Project, name: str, document: Document, removal: Removal, created: int | None = None
) -> None:
    """A block or file that we made goes with its last entry."""
    file = Path(project.root, name)
    if created is None:
        created = max((each.created for each in proposals.placed_in(project.store, name)), default=0)
    if document.is_empty and created >= MADE_BLOCK:
        document = document.without_block()
    apply.clear_drafts(file)
    if document.text or created < MADE_FILE:
        write_whole(file, managed_section.encoded(document.text))
    else:
        _delete(file, created)
    removal.changed.append(name)


def _delete(file: Path, created: int) -> None:
    target = file.resolve()
    remove(target)
    with suppress(OSError):  # stops at the first folder that is not empty
        for folder in target.parents[: max(0, created - MADE_FILE)]:
            os.rmdir(folder)
