"""`teach`."""

from __future__ import annotations

from dataclasses import replace
from typing import Unpack

import click

from uptake.cli.chunks import dropped_data
from uptake.cli.framework import Data, Run, command
from uptake.cli.packet import packet_data, show_packet
from uptake.cli.safety import check_write, plan_option
from uptake.cli.selection_options import Options, limits_in, selection_of, selection_options, task_from
from uptake.cli.workspaces import open_workspace, paths_of
from uptake.context.chunks import Limits, Selection
from uptake.context.select.scanning import Policy
from uptake.context.select.task import MAX_FOCUS_CHARS
from uptake.context.teach import lessons
from uptake.context.teach.builder import Builder, Wish
from uptake.context.teach.exercise import exercise_for
from uptake.context.workspace import Workspace, place_of
from uptake.core.errors import UptakeError
from uptake.core.paths import is_private
from uptake.core.plain_text import clean

_SESSION_BUDGET = 5000  # a client cuts a command's output short, and the question is at the end


@command("teach")
@click.argument("revision", required=False, metavar="[REV|A..B]")
@click.option("--task", "--focus", "task", default="", help='What the work is about. "-" reads stdin.')
@click.option("--objective", default="", help="What you want to understand.")
@selection_options
@click.option(
    "--recall/--no-recall", default=None, help="Whether lessons are recalled. Default: teach.recall."
)
@click.option("--recall-query", "asked", multiple=True, help="Recall lessons for this too.")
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
def teach_command(
    run: Run,
    revision: str | None,
    task: str,
    objective: str,
    recall: bool | None,
    asked: tuple[str, ...],
    strict_recall: bool,
    auto_remember: bool | None,
    no_explain: bool,
    session: str | None,
    plan_approved: bool,
    **options: Unpack[Options],
) -> Data:
    """Build a teaching packet for a change or a task: code, tests, callers, lessons and a question.

    \b
    uptake teach                       uncommitted work, else the latest commit
    uptake teach main..HEAD
    uptake teach --task "how are retries limited?"
    """
    if recall is False and (asked or strict_recall):
        raise click.UsageError("--no-recall cannot go with --recall-query or --strict-recall.")
    task = task_from(task, options).strip()
    if any(len(text) > MAX_FOCUS_CHARS for text in (task, objective, *asked)):
        raise UptakeError(
            "too_large", f"That is over {MAX_FOCUS_CHARS:,} characters.", "Give its telling part."
        )
    workspace = open_workspace(run, options["folder"])
    project, settings = workspace.project, workspace.settings
    remembers = settings["teach.auto_remember"] if auto_remember is None else auto_remember
    if remembers:
        check_write(workspace, plan_approved)
    files, source = paths_of(workspace, options["changed_files"]), options["source"]
    wish = Wish(revision, task, objective.strip(), files, options["max_chunks"], is_given=source is not None)
    limits = limits_in(workspace, options)
    if session and not options["budget"]:
        limits = replace(limits, budget=min(limits.budget, _SESSION_BUDGET))

    def select(within: Limits) -> Selection:
        return _without_private(workspace, selection_of(run, workspace, wish.words, files, within, source)[0])

    packet = Builder(workspace, wish, limits, select).build()
    recalled = lessons.Recall("disabled")
    if recall or asked or strict_recall or (recall is None and settings["teach.recall"]):
        recalled = lessons.recall(project, packet, asked, strict_recall, run.now)
    exercise = exercise_for(project, packet, session, run.now, explain=not no_explain)
    note = lessons.leave_note(project, packet, run.now) if remembers and project else None
    if note:
        packet.notes.append(f"Remembered as {note.handle}.")
    if options["debug"]:
        packet.notes += [f"Left out ({why}): {what}" for what, why in packet.dropped]
    show_packet(run, packet, clean(wish.objective), recalled, exercise, for_agent=session is not None)
    data = packet_data(packet, recalled, exercise)
    data |= {"budget": limits.budget, "remembered": note.handle if note else None}
    return data | (dropped_data(packet.dropped) if options["debug"] else {})


def _without_private(workspace: Workspace, selection: Selection) -> Selection:
    """A packet may go to a model, so a file that is likely to hold secrets is never in it."""
    policy = Policy.of(workspace.settings)
    if policy.allow or not policy.skip_sensitive:
        place = place_of(workspace.root)
        held = [c for c in selection.chunks if "://" not in c.path and is_private(place + c.path)]
        selection.chunks = [chunk for chunk in selection.chunks if chunk not in held]
        selection.dropped += [(chunk.heading, "sensitive") for chunk in held]
    return selection
