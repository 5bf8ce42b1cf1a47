"""A draft must let through what its own rule asks for."""

from __future__ import annotations

from uptake.checks import matching
from uptake.checks.calls import Call
from uptake.checks.check import ADDS, COMMAND, WITHOUT, Check
from uptake.project import Project


def refuses(project: Project, check: Check, rule: str, example: str) -> bool:
    """Whether it would stop this command or line."""
    if check.kind == ADDS:
        return bool(matching.added_lines(check.but(within=""), "", "", example))
    call = Call(project.repo, project.root, example)
    return check.kind in (COMMAND, WITHOUT) and bool(call.breach(check, rule=rule))
