"""Write a newcomer's guide to a workspace."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from uptake.actions.output_files import OutputFile, page_loss
from uptake.code.pool import Progress
from uptake.context.readme.facts import Facts
from uptake.context.readme.gather import gather
from uptake.context.readme.page import HEADER, render
from uptake.context.workspace import Workspace
from uptake.core.files import read_bytes, saved_like, write_whole
from uptake.project.guidance import stamp


@dataclass(frozen=True)
class Readme:
    facts: Facts
    markdown: str
    warnings: list[str]


def readme(
    workspace: Workspace, focus: str, output: OutputFile | None, now: float, progress: Progress
) -> Readme:
    if output:
        output.check(workspace, _loss, fills_empty=False)  # an empty README is someone's placeholder
    warnings: list[str] = []
    facts = gather(workspace, focus, now, warnings, progress)
    markdown = stamp(render(facts))
    if output:
        output.check(workspace, _loss, fills_empty=False)
        file = Path(output.path).resolve()
        write_whole(file, saved_like(read_bytes(str(file.parent), file.name) or b"", markdown))
    return Readme(facts, markdown, warnings)


def _loss(file: Path) -> str | None:
    return page_loss(file, lambda text: HEADER in text)
