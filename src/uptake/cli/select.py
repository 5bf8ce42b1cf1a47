"""`select`."""

from __future__ import annotations

import os
import sqlite3
from typing import Unpack

import click

from uptake.cli.chunks import chunk_data, dropped_data, fenced
from uptake.cli.framework import Data, Run, command
from uptake.cli.selection_options import Options, limits_in, selection_of, selection_options, task_from
from uptake.cli.workspaces import open_workspace, paths_of
from uptake.context.chunks import Chunk, Limits, Selection
from uptake.context.lessons import lessons_for
from uptake.context.select.scanning import Policy, scan
from uptake.context.workspace import Workspace, place_of
from uptake.core.errors import UptakeError
from uptake.core.plain_text import count

_LESSONS = 3  # in a selection, at most


def _lessons(run: Run, workspace: Workspace, focus: str, changed: list[str]) -> list[Chunk]:
    if workspace.project is None:
        return []
    paths = [place_of(workspace.root) + path for path in changed]
    try:
        found = lessons_for(workspace.project, [focus], paths, run.now)
    except (UptakeError, sqlite3.Error, OSError) as error:  # the code is still worth having
        run.warnings.append(f"Lessons could not be recalled: {error}")
        return []
    return [chunk for _, chunk in found[:_LESSONS]]


@command("select")
@click.option("--focus", default="", help='The task: a sentence, an issue or a traceback. "-" is stdin.')
@selection_options
@click.option("--recall/--no-recall", default=None, help="Whether to add lessons. Default: teach.recall.")
def select_command(run: Run, focus: str, recall: bool | None, **options: Unpack[Options]) -> Data:
    """Print the code, tests, docs and lessons that matter for a task, within a token budget.

    \b
    uptake select --focus "why do retries never stop?"
    uptake select --focus - --changed-files src/retry.py --budget 4000 < issue.md
    """
    focus, source, debug = task_from(focus, options), options["source"], options["debug"]
    workspace = open_workspace(run, options["folder"])
    limits, changed = limits_in(workspace, options), paths_of(workspace, options["changed_files"])
    if not focus.strip() and not changed:
        raise click.UsageError("Give a task with --focus, or files with --changed-files.")
    with_lessons = workspace.settings["teach.recall"] if recall is None else recall
    lessons = _lessons(run, workspace, focus, changed) if with_lessons and not source else []
    selection, statistics = selection_of(run, workspace, focus, changed, limits, source, lessons)
    if not source:
        _warn_of_unread(run, workspace, sorted({*changed} - {chunk.path for chunk in selection.chunks}))
    for chunk in selection.chunks:
        run.say(f"## {chunk.heading}", bold=True)
        run.say(f"{fenced(chunk)}\n")
    if debug:
        for chunk in selection.chunks:
            run.aside(f"kept     {chunk.heading} ({chunk.score:.2f}): {'; '.join(chunk.reasons)}")
        for heading, reason in selection.dropped:
            run.aside(f"dropped  {heading}: {_words(reason)}")
    run.aside("\n".join(_summary(selection, limits, statistics, debug)))
    return {
        "chunks": list(map(chunk_data, selection.chunks)),
        "suppressed": selection.suppressed,
        "tokens": selection.tokens,
        "tokens_are_estimated": True,
        "budget": limits.budget,
        "scan": statistics,
    } | (dropped_data(selection.dropped) if debug else {})


def _warn_of_unread(run: Run, workspace: Workspace, paths: list[str]) -> None:
    """A file that the person named should not go missing without a word."""
    policy = Policy.of(workspace.settings)
    for path in paths:
        if path.startswith("../"):
            reason = "outside the workspace"
        elif os.path.isdir(os.path.join(workspace.root, path)):
            reason = "a folder; name its files"
        else:
            reason = _words(scan(workspace.root, path, policy).skipped)
        if reason:
            run.warnings.append(f"The changed file {path} was not read: {reason}.")


def _summary(selection: Selection, limits: Limits, statistics: Data | None, debug: bool) -> list[str]:
    if selection.chunks:
        size = f"an estimated {selection.tokens:,} of {limits.budget:,} tokens"
        lines = [f"{count(len(selection.chunks), 'chunk')}, {size}."]
    elif "over_budget" in selection.suppressed:
        lines = [f"Nothing that matches fits an estimated {count(limits.budget, 'token')}. Raise --budget."]
    else:
        lines = ["Nothing matches the task."]
    if selection.dropped:
        lines.append(f"Suppressed {_tally(selection.suppressed)}." + " --debug lists them." * (not debug))
    if statistics:
        done = [name for name in ("ignored", "truncated", "redacted") if statistics[name]]
        notes = "".join(f"; {name} {_tally(statistics[name])}" for name in done)
        lines.append(f"Scanned {count(statistics['files'], 'file')}{notes}.")
    return lines


def _tally(counts: dict[str, int]) -> str:
    parts = ", ".join(f"{number:,} {_words(name)}" for name, number in counts.items())
    return f"{sum(counts.values()):,} ({parts})"


def _words(name: str) -> str:
    return name.replace("_", " ")
