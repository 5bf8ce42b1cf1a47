"""`report`."""

from __future__ import annotations

import os
from pathlib import Path

import click

from uptake.cli.coverage import symbol_data
from uptake.cli.framework import Data, Run, command
from uptake.cli.progress import progress_bar
from uptake.cli.safety import check_write, plan_option
from uptake.core.errors import UptakeError
from uptake.core.files import write_whole
from uptake.review.coverage import CAVEAT

_FILE = "report.html"


@command("report")
@click.option("--output", metavar="FILE", help="Default: a file in uptake's private folder.")
@click.option("--open", "opens", is_flag=True, help="Open it in your browser.")
@plan_option
def report_command(run: Run, output: str | None, opens: bool, plan_approved: bool) -> Data:
    """Write one HTML page: a map of what you understand, your grades and your lessons.

    \b
    uptake report --open
    """
    from uptake.report.gather import gather
    from uptake.report.page import render

    os.environ["UPTAKE_SEMANTIC"] = "off"  # comparing lessons would load the embedding model, or fetch it
    project = run.project
    file = _checked(run, output, plan_approved) if output else project.home / _FILE
    with progress_bar(run, "Reading the code") as progress:
        report = gather(project, run.now, progress)
    page = render(report).encode()
    write_whole(file, page)
    run.say(str(file))
    if report.left_out:
        run.paragraph(f"Left out to keep the page small: {'; '.join(report.left_out)}.", dim=True)
    if opens:
        import webbrowser

        if not webbrowser.open(file.as_uri()):
            project.warn("No browser could be started. Open the file yourself, or set BROWSER.")
    return {
        "path": str(file),
        "bytes": len(page),
        "left_out": report.left_out,
        "totals": report.totals,
        "symbols": [symbol_data(each) for each in report.listed],
        "caveat": CAVEAT,
    }


def _checked(run: Run, output: str, plan_approved: bool) -> Path:
    from uptake.cli.workspaces import open_workspace

    file = Path(os.path.abspath(os.path.expanduser(output)))
    if output == "-" or output.endswith(os.sep) or (file.exists() and not file.is_file()):
        raise UptakeError("bad_path", f"{output} is not a file.", f"Name one, such as {_FILE}.")
    check_write(open_workspace(run, None), plan_approved, str(file))
    return file
