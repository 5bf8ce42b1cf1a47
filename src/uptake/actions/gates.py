"""The optional gates on paths and writes."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from uptake.core.errors import UptakeError
from uptake.core.settings import Settings, require_plan

if TYPE_CHECKING:  # `remember` has no use for the selector's imports
    from uptake.context.workspace import Workspace


def check_scope(workspace: Workspace, paths: Iterable[str]) -> None:
    """`paths` are from the workspace's root, or absolute."""
    for path in paths:
        if not workspace.allows(os.path.realpath(os.path.join(workspace.root, path))):
            allowed = ", ".join(workspace.settings["safety.allowed_paths"])
            raise UptakeError(
                "gate_failed", f"{path} is outside safety.allowed_paths.", f"Stay within {allowed}."
            )


def check_plan(settings: Settings, plan_approved: bool) -> None:
    require_plan(settings, plan_approved, "--plan-approved")


def check_write(workspace: Workspace, plan_approved: bool, file: str | None = None) -> None:
    check_plan(workspace.settings, plan_approved)
    check_scope(workspace, [os.path.join(os.getcwd(), file)] if file else [])
    if file and os.path.isdir(file):
        raise UptakeError("bad_output", f"{file} is a folder.", "Give --output a file's name.")
