"""Write the HTML report."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from uptake.actions.output_files import OutputFile, page_loss
from uptake.code.pool import Progress
from uptake.context.workspace import Workspace
from uptake.core.errors import UptakeError
from uptake.core.files import write_whole
from uptake.core.ids import fingerprint
from uptake.project import Project, index_folder
from uptake.project.guidance import stamp

if TYPE_CHECKING:
    from uptake.report.gather import Report

_FILE = "report.html"


@dataclass(frozen=True)
class WrittenReport:
    report: Report
    file: Path
    size: int  # bytes


def write_report(
    project: Project, output: OutputFile | None, now: float, progress: Progress
) -> WrittenReport:
    from uptake.report.gather import gather
    from uptake.report.page import is_report_on, render

    def loss(file: Path) -> str | None:
        return page_loss(file, lambda text: is_report_on(project.name, text))

    file, workspace = _own_file(project), Workspace.of(project)
    if output:
        named = output.path
        file = Path(os.path.abspath(os.path.expanduser(named)))
        if named == "-" or named.endswith(os.sep) or (file.exists() and not file.is_file()):
            raise UptakeError("bad_path", f"{named} is not a file.", f"Name one, such as {_FILE}.")
        output = replace(output, path=str(file))
        output.check(workspace, loss)
    report = gather(project, now, progress)
    page = stamp(render(report)).encode()
    if output:
        output.check(workspace, loss)
    write_whole(file, page)
    return WrittenReport(report, file, len(page))


def _own_file(project: Project) -> Path:
    """Beside the record. With none, in the user's cache: nothing is to be created in the repository."""
    if project.has_store:
        return project.home / _FILE
    return index_folder(None).with_name("reports") / fingerprint(os.fsencode(project.root)) / _FILE
