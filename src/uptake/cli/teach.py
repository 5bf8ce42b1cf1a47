"""`teach`."""

from __future__ import annotations

from typing import Any

import click

from uptake.actions.teach import teach
from uptake.actions.workspace import open_workspace
from uptake.cli.chunks import dropped_data
from uptake.cli.framework import Data, Run, command
from uptake.cli.packet import packet_data, show_packet
from uptake.cli.progress import progress_bar
from uptake.cli.safety import plan_option
from uptake.cli.selection_options import request_from, selection_options
from uptake.core.plain_text import clean


@command("teach")
@click.argument("revision", required=False, metavar="[REV|A..B]")
@click.option("--task", "--focus", "task", default="", help='What the work is about. "-" reads stdin.')
@click.option("--objective", default="", help="What you want to understand.")
@selection_options
@click.option(
    "--recall/--no-recall", default=None, help="Whether lessons are recalled. Default: teach.recall."
)
@click.option("--recall-query", "recall_queries", multiple=True, help="Recall lessons for this too.")
@click.option(
    "--strict-recall", is_flag=True, help="Fail, instead of warning, if lessons cannot be recalled."
)
@click.option(
    "--auto-remember/--no-auto-remember",
    default=None,
    help="Keep a note of what was taught. Default: teach.auto_remember.",
)
@click.option("--no-explain", is_flag=True, help="Spend no model call on an explanation.")
@click.option("--session", metavar="ID", help="Open the closing question in this conversation with an agent.")
@plan_option
def teach_command(run: Run, task: str, folder: str | None, debug: bool, **options: Any) -> Data:
    """Build a teaching packet for a change or a task: code, tests, callers, lessons and a question.

    \b
    uptake teach                       uncommitted work, else the latest commit
    uptake teach main..HEAD
    uptake teach --task "how are retries limited?"
    """
    if options["recall"] is False and (options["recall_queries"] or options["strict_recall"]):
        raise click.UsageError("--no-recall cannot go with --recall-query or --strict-recall.")
    request, workspace = request_from(task, options), open_workspace(run, folder)
    explain = not options.pop("no_explain")
    # Reading someone's repository should leave nothing in it. An agent's session needs the question kept.
    options["starts_record"] = options["session"] is not None
    with progress_bar(run, "Indexing") as progress:
        taught = teach(workspace, request, run.now, explain=explain, progress=progress, **options)
    if debug:
        taught.packet.notes += [f"Left out ({why}): {what}" for what, why in taught.packet.dropped]
    show_packet(run, taught, clean(options["objective"].strip()), for_agent=options["session"] is not None)
    return packet_data(taught) | (dropped_data(taught.packet.dropped) if debug else {})
