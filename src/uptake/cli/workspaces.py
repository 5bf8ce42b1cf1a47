"""The workspace of a command, which stands in for its project."""

from __future__ import annotations

from uptake.actions.workspace import open_workspace
from uptake.cli.framework import Run
from uptake.context.workspace import Workspace


def workspace_for(run: Run, folder: str | None) -> Workspace:
    workspace = open_workspace(folder)
    if workspace.project:
        run.project = run.closing.enter_context(workspace.project)
        run.project.warnings = run.warnings
    run.warn_of(workspace.settings)
    return workspace
