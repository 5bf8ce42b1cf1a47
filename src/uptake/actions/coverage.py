"""Show which agent-written code the person has shown that they understand."""

from __future__ import annotations

import os

from uptake.changes.agent_symbols import Scope
from uptake.core.errors import UptakeError
from uptake.project import Project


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
