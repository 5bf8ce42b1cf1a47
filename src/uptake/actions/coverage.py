"""Show which agent-written code the person has shown that they understand."""

from __future__ import annotations

import os
from collections import defaultdict
from dataclasses import dataclass

from uptake.changes.agent_symbols import Scope
from uptake.code.pool import Progress
from uptake.core.errors import UptakeError
from uptake.project import Project
from uptake.review.coverage import Covered, Groups, coverage


@dataclass(frozen=True)
class Coverage:
    scope: Scope
    symbols: list[Covered]
    files: Groups
    folders: Groups  # each with all that lies below it


def coverage_of(
    project: Project, named: str | None, revisions: str | None, now: float, progress: Progress | None = None
) -> Coverage:
    scope = scope_of(project, named, revisions)
    symbols = coverage(project, now, scope, progress)
    files: Groups = defaultdict(list)
    folders: Groups = defaultdict(list)
    for each in symbols:
        files[each.symbol.path].append(each)
    for path, inside in files.items():
        for end in (index for index, letter in enumerate(path) if letter == "/"):
            folders[path[:end]] += inside
    return Coverage(scope, symbols, files, folders)


def scope_of(project: Project, named: str | None, revisions: str | None) -> Scope:
    """The path is from the current folder, or else from the root, as `coverage` prints it."""
    root = project.root
    path, _, symbol = (named or "").partition("::")
    place = next(filter(os.path.exists, (path, os.path.join(root, path))), None) if path else root
    inside = "" if place and os.path.realpath(place) == root else place and project.repo.relative(place)
    if inside is None:
        raise UptakeError(
            "bad_path", f"{path} is not a file or folder of this repository.", "Check its spelling."
        )
    return Scope(inside, symbol, revisions)
