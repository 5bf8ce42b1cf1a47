"""Write the HTML report."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from uptake.actions.gates import check_write
from uptake.code.pool import Progress
from uptake.context.workspace import Workspace
from uptake.core.errors import UptakeError
from uptake.core.files import write_whole
from uptake.project import Project

if TYPE_CHECKING:
    from uptake.report.gather import Report

_FILE = "report.html"


@dataclass(frozen=True)
class WrittenReport:
    report: Report
    file: Path
    size: int  # bytes


def write_report(
    project: Project, output: str | None, plan_approved: bool, now: float, progress: Progress
) -> WrittenReport:
    from uptake.report.gather import gather
    from uptake.report.page import render

    file = project.home / _FILE
    if output:
        file = Path(os.path.abspath(os.path.expanduser(output)))
        if output == "-" or output.endswith(os.sep) or (file.exists() and not file.is_file()):
            raise UptakeError("bad_path", f"{output} is not a file.", f"Name one, such as {_FILE}.")
        check_write(Workspace.of(project), plan_approved, str(file))
    report = gather(project, now, progress)
    page = render(report).encode()
    write_whole(file, page)
    return WrittenReport(report, file, len(page))
