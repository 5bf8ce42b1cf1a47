"""Carry out a route. Each file is replaced in one step, and a rerun finishes what was cut short."""

from __future__ import annotations

import glob
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from uptake.core.errors import UptakeError
from uptake.core.files import DRAFT, remove, write_whole
from uptake.project import Project
from uptake.store import proposals
from uptake.store.proposals import ENTRY
from uptake.wrapup.routes import managed_section, wordings
from uptake.wrapup.routes.managed_section import Document
from uptake.wrapup.routes.route import Route


@contextmanager
def alone(project: Project) -> Iterator[None]:
    """Hold this from planning to writing. The person's own files are shared by all their projects."""
    with ExitStack() as locks:
        locks.enter_context(FileLock(project.home / "files.lock"))
        with suppress(OSError):  # a sandbox that forbids this forbids writing those files too
            folder = user_cache_path("uptake", appauthor=False, ensure_exists=True)
            locks.enter_context(FileLock(folder / "files.lock"))
        yield


def write(project: Project, route: Route, now: float) -> list[str]:
    """The files that changed."""
    with project.store.writing():
        for placement in (*route.moved, *(each.placement for each in route.writes)):
            proposals.place(project.store, placement, now)
    for each in route.writes:
        name = each.placement.path
        if managed_section.read(each.path) != each.before:
            raise UptakeError("changed", f"{name} changed while it was being written.", "Try again.")
        clear_drafts(each.path)
        if each.after != each.before:
            write_whole(each.path, managed_section.encoded(each.after))
        if each.placement.form == ENTRY:
            _notice_edits(project, name, Document.parse(each.path, each.after))
    return [each.placement.path for each in route.writes if each.after != each.before]


def clear_drafts(path: Path) -> None:
    """Those of a run that was killed."""
    target = path.resolve()
    for draft in target.parent.glob(f"{glob.escape(target.name)}.*{DRAFT}"):
        remove(draft)


def _notice_edits(project: Project, name: str, document: Document) -> None:
    for each in proposals.placed_in(project.store, name):
        entry = document.entry(each.marker)
        found = managed_section.digests(entry or "")
        if (
            entry
            and found.isdisjoint(each.digest.split())
            and not found & wordings.known(project, each.marker)
        ):
            project.warn(f"{each.marker} was edited by hand in {name}. Your version is kept.")
