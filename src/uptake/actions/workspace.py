"""The workspace that a command reads, and its limits and paths as the options and settings give them."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from uptake.actions.gates import check_scope
from uptake.actions.operation import Operation
from uptake.context.chunks import Limits
from uptake.context.workspace import Workspace
from uptake.core.errors import UptakeError
from uptake.project import Project


def open_workspace(operation: Operation, folder: str | None) -> Workspace:
    """With no folder, the one that select.workspace names. Its project becomes the operation's."""
    workspace = Workspace.at(folder)
    if folder is None and (default := workspace.settings["select.workspace"]):
        if workspace.project:
            workspace.project.close()
        workspace = Workspace.at(_default_folder(workspace, default))
    if project := workspace.project:
        if operation.only_reads:
            project.only_read()
        operation.project = operation.closing.enter_context(_backed_up(project))
        project.warnings = operation.warnings
    operation.warn_of(workspace.settings)
    workspace.settings.require_rules()
    return workspace


@contextmanager
def _backed_up(project: Project) -> Iterator[Project]:
    with project:
        yield project
        project.back_up(time.time())


def _default_folder(here: Workspace, named: str) -> str:
    folder = os.path.realpath(os.path.join(here.root, os.path.expanduser(named)))
    # A symlink can arrive by git pull along with the setting.
    escapes = not os.path.join(folder, "").startswith(os.path.join(here.root, ""))
    if not os.path.isdir(folder) or (escapes and here.settings.origins["select.workspace"] == "project"):
        message = f"select.workspace is {named}, which is not a folder in this repository."
        raise UptakeError("bad_workspace", message, "Correct it, or give --workspace.")
    return folder


def limits_of(
    workspace: Workspace,
    budget: int | None = None,
    max_chunks: int | None = None,
    min_score: float | None = None,
) -> Limits:
    settings = workspace.settings
    usual, most = settings["select.budget"], settings["safety.max_budget"]
    budget = budget or min(usual, most or usual)
    if 0 < most < budget:
        message = f"A budget of {budget:,} tokens is over safety.max_budget."
        raise UptakeError("gate_failed", message, f"Use --budget {most}.")
    return Limits(
        budget,
        max_chunks or settings["select.max_chunks"],
        settings["select.min_score"] if min_score is None else min_score,
    )


def paths_of(workspace: Workspace, given: Sequence[str]) -> list[str]:
    """From the workspace's root. They may be typed from there, or from the current folder."""
    names = [
        name.strip().replace("\\", "/")
        for item in given
        for name in ([item] if os.path.isfile(item) else re.split(r"[,\n]", item))
    ]
    paths = [_from_root(workspace.root, name) for name in names if name]
    check_scope(workspace, paths)
    return list(dict.fromkeys(paths))


def _from_root(root: str, name: str) -> str:
    folder, file = os.path.split(os.path.abspath(name))
    here = os.path.join(os.path.realpath(folder), file)
    is_here = here.startswith(os.path.join(root, "")) and os.path.lexists(here)
    return os.path.relpath(here if is_here else os.path.join(root, name), root).replace(os.sep, "/")
