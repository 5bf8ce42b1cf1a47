"""Write a newcomer's guide to a workspace."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from uptake.actions.gates import check_write
from uptake.code.pool import Progress
from uptake.context.readme.facts import Facts
from uptake.context.readme.gather import gather
from uptake.context.readme.page import HEADER, render
from uptake.context.workspace import Workspace
from uptake.core.errors import UptakeError
from uptake.core.files import read_bytes, saved_like, write_whole
from uptake.project.guidance import is_unedited, stamp


@dataclass(frozen=True)
class Readme:
    facts: Facts
    markdown: str
    warnings: list[str]


def readme(
    workspace: Workspace, focus: str, output: str | None, plan_approved: bool, now: float, progress: Progress
) -> Readme:
    if output:
        check_write(workspace, plan_approved, output)
        _replaceable(output)  # before the long part as well
    warnings: list[str] = []
    facts = gather(workspace, focus, now, warnings, progress)
    markdown = stamp(render(facts))
    if output:
        write_whole(output, saved_like(_replaceable(output), markdown))
    return Readme(facts, markdown, warnings)


def _replaceable(output: str) -> bytes:
    """What is there now, if it is nothing or an unedited page."""
    if not os.path.lexists(output):
        return b""
    file = Path(output).resolve()
    data = read_bytes(str(file.parent), file.name) or b""
    text = data.decode("utf-8-sig", "replace")
    if not (text.startswith(HEADER) and is_unedited(text)):
        cause = "has been edited" if HEADER in text else "exists, and `uptake readme` did not write it"
        raise UptakeError("not_ours", f"{output} {cause}.", "Choose another --output, or move that file.")
    return data
