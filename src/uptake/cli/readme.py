"""`readme`."""

from __future__ import annotations

import os
from dataclasses import asdict
from pathlib import Path

import click

from uptake.cli.framework import Data, Run, command, text_from
from uptake.cli.progress import progress_bar
from uptake.cli.safety import check_write, plan_option
from uptake.cli.workspaces import open_workspace
from uptake.context.readme.gather import gather
from uptake.context.readme.page import HEADER, render
from uptake.context.select.task import MAX_FOCUS_CHARS
from uptake.core.errors import UptakeError
from uptake.core.files import read_bytes, saved_like, write_whole
from uptake.project.guidance import is_unedited, stamp


@command("readme")
@click.option("--workspace", "folder", metavar="DIR", help="Default: this repository or folder.")
@click.option("--focus", default="", help='Slant the reading order to a task. "-" reads it from stdin.')
@click.option("--output", metavar="FILE", help="Default: stdout.")
@plan_option
def readme_command(run: Run, folder: str | None, focus: str, output: str | None, plan_approved: bool) -> Data:
    """Write a newcomer's guide to a repository: commands, entry points and a reading order.

    \b
    uptake readme --output README.LEARN.md
    """
    workspace, focus = open_workspace(run, folder), text_from((focus,), MAX_FOCUS_CHARS).strip()
    output = None if output == "-" else output
    if output:
        check_write(workspace, plan_approved, output)
        _replaceable(output)  # before the long part as well
    with progress_bar(run, "Reading") as progress:
        facts = gather(workspace, focus, run.now, run.warnings, progress)
    markdown = stamp(render(facts))
    if output:
        write_whole(output, saved_like(_replaceable(output), markdown))
        run.say(f"Wrote {output}.")
    else:
        run.say(markdown, end="")
    return asdict(facts) | {"markdown": markdown, "output": output}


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
