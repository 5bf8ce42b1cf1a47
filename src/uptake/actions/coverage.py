"""Show which agent-written code the person has shown that they understand."""

from __future__ import annotations

import os
from collections import defaultdict
from dataclasses import dataclass

from uptake.changes.agent_symbols import Scope
from uptake.code.pool import Progress
from uptake.core.errors import UptakeError
from uptake.core.passed_over import PassedOver
from uptake.lessons.anchoring import full_name
from uptake.project import Project
from uptake.review.coverage import Covered, Groups, coverage
from uptake.review.goal import Goal, goal_of


@dataclass(frozen=True)
class Coverage:
    scope: Scope
    symbols: list[Covered]
    files: Groups
    folders: Groups  # each with all that lies below it
    passed_over: list[PassedOver]
    goal: Goal | None  # only for the whole repository


def coverage_of(
    project: Project, named: str | None, revisions: str | None, now: float, progress: Progress | None = None
) -> Coverage:
    scope = scope_of(project, named, revisions)
    symbols, passed_over = coverage(project, now, scope, progress)
    files: Groups = defaultdict(list)
    folders: Groups = defaultdict(list)
    for each in symbols:
        files[each.symbol.path].append(each)
    for path, inside in files.items():
        for end in (index for index, letter in enumerate(path) if letter == "/"):
            folders[path[:end]] += inside
    return Coverage(
        scope, symbols, files, folders, passed_over, None if any(scope) else goal_of(project, symbols, now)
    )


def scope_of(project: Project, named: str | None, revisions: str | None) -> Scope:
    """The path is from the current folder, or else from the root, as `coverage` prints it."""
    root = project.root
    path, symbol = _split(root, named or "")
    place = _place(root, path)
    inside = "" if place and os.path.realpath(place) == root else place and project.repo.relative(place)
    if inside is None:
        raise UptakeError(
            "bad_path", f"{path} is not a file or folder of this repository.", "Check its spelling."
        )
    return Scope(inside, full_name(project, inside, symbol), revisions)


def _place(root: str, path: str) -> str | None:
    return next(filter(os.path.exists, (path, os.path.join(root, path))), None) if path else root


def _split(root: str, named: str) -> tuple[str, str]:
    """A path may hold `::` too, so the longest that exists is meant."""
    parts = named.split("::")
    end = next((end for end in range(len(parts), 1, -1) if _place(root, "::".join(parts[:end]))), 1)
    return "::".join(parts[:end]), "::".join(parts[end:])
