"""`report`."""

from __future__ import annotations

import os

import click

from uptake.actions.output_files import OutputFile
from uptake.actions.report import write_report
from uptake.cli.coverage import headline_data, symbol_data
from uptake.cli.framework import Data, Run, command
from uptake.cli.progress import progress_bar
from uptake.cli.safety import force_option, plan_option
from uptake.review.coverage import CAVEAT


@command("report")
@click.option("--output", metavar="FILE", help="Default: a file in uptake's private folder.")
@click.option("--open", "opens", is_flag=True, help="Open it in your browser.")
@force_option
@plan_option
def report_command(run: Run, output: str | None, opens: bool, force: bool, plan_approved: bool) -> Data:
    """Write one HTML page: your goal, a map of the code, your answers and your lessons.

    \b
    uptake report --open
    """
    os.environ["UPTAKE_SEMANTIC"] = "off"  # comparing lessons would load the embedding model, or fetch it
    run.only_reads = True
    named = OutputFile(output, plan_approved, force) if output else None
    with progress_bar(run, "Reading the code") as progress:
        written = write_report(run.project, named, run.now, progress)
    file, report = written.file, written.report
    run.verbatim(str(file))
    if report.left_out:
        run.paragraph(f"Left out to keep the page small: {'; '.join(report.left_out)}.", dim=True)
    if opens:
        import webbrowser

        if not webbrowser.open(file.as_uri()):
            run.project.warn("No browser could be started. Open the file yourself, or set BROWSER.")
    return {
        "path": str(file),
        "bytes": written.size,
        "left_out": report.left_out,
        "totals": report.totals,
        **headline_data(report.listed, report.goal),
        "symbols": [symbol_data(each) for each in report.listed],
        "caveat": CAVEAT,
    }
