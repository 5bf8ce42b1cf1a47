"""`readme`."""

from __future__ import annotations

from dataclasses import asdict

import click

from uptake.actions.output_files import OutputFile
from uptake.actions.readme import readme
from uptake.actions.workspace import open_workspace
from uptake.cli.framework import Data, Run, command, text_from
from uptake.cli.progress import progress_bar
from uptake.cli.safety import force_option, plan_option
from uptake.context.select.task import MAX_FOCUS_CHARS


@command("readme")
@click.option("--workspace", "folder", metavar="DIR", help="Default: this repository or folder.")
@click.option("--focus", default="", help='Slant the reading order to a task. "-" reads it from stdin.')
@click.option("--output", metavar="FILE", help="Default: stdout.")
@force_option
@plan_option
def readme_command(
    run: Run, folder: str | None, focus: str, output: str | None, force: bool, plan_approved: bool
) -> Data:
    """Write a newcomer's guide to a repository: commands, entry points and a reading order.

    \b
    uptake readme --output README.LEARN.md
    """
    workspace, focus = open_workspace(run, folder), text_from((focus,), MAX_FOCUS_CHARS).strip()
    output = None if output == "-" else output
    file = OutputFile(output, plan_approved, force) if output else None
    with progress_bar(run, "Reading") as progress:
        made = readme(workspace, focus, file, run.now, progress)
    run.warnings += made.warnings
    run.verbatim(f"Wrote {output}.\n" if output else made.markdown, end="")
    return asdict(made.facts) | {"markdown": made.markdown, "output": output}
