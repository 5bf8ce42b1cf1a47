"""`select`."""

from __future__ import annotations

from typing import Any

import click

from uptake.actions.select import Selected, select
from uptake.actions.workspace import open_workspace
from uptake.cli.chunks import chunk_data, dropped_data, fenced
from uptake.cli.framework import Data, Run, command
from uptake.cli.progress import progress_bar
from uptake.cli.selection_options import request_from, selection_options
from uptake.core.plain_text import count


@command("select")
@click.option("--focus", default="", help='The task: a sentence, an issue or a traceback. "-" is stdin.')
@selection_options
@click.option("--recall/--no-recall", default=None, help="Whether to add lessons. Default: teach.recall.")
def select_command(
    run: Run, focus: str, recall: bool | None, folder: str | None, debug: bool, **options: Any
) -> Data:
    """Print the code, tests, docs and lessons that matter for a task, within a token budget.

    \b
    uptake select --focus "why do retries never stop?"
    uptake select --focus - --changed-files src/retry.py --budget 4000 < issue.md
    """
    request, workspace = request_from(focus, options), open_workspace(run, folder)
    if not (request.focus + "".join(request.changed_files).replace(",", "")).strip():
        raise click.UsageError("Give a task with --focus, or files with --changed-files.")
    with progress_bar(run, "Indexing") as progress:
        selected = select(workspace, request, run.now, recall, progress, lists_passed_over=debug)
    run.warnings += selected.warnings
    selection = selected.selection
    for chunk in selection.chunks:
        run.say(f"## {chunk.heading}", bold=True)
        run.verbatim(f"{fenced(chunk)}\n")
    if debug:
        for chunk in selection.chunks:
            run.aside(f"kept     {chunk.heading} ({chunk.score:.2f}): {'; '.join(chunk.reasons)}")
        for heading, reason in selection.dropped:
            run.aside(f"dropped  {heading}: {_words(reason)}")
        for file in selected.passed_over:
            run.aside(f"unread   {file.path}: {file.reason}")
    run.aside("\n".join(_summary(selected, debug)))
    unread = [file._asdict() for file in selected.passed_over]
    return {
        "chunks": list(map(chunk_data, selection.chunks)),
        "suppressed": selection.suppressed,
        "tokens": selection.tokens,
        "tokens_are_estimated": True,
        "budget": selected.limits.budget,
        "scan": selected.statistics._asdict() if selected.statistics else None,
    } | (dropped_data(selection.dropped) | {"passed_over": unread} if debug else {})


def _summary(selected: Selected, debug: bool) -> list[str]:
    selection, limits, statistics = selected.selection, selected.limits, selected.statistics
    if selection.chunks:
        size = f"an estimated {selection.tokens:,} of {limits.budget:,} tokens"
        lines = [f"{count(len(selection.chunks), 'chunk')}, {size}."]
    elif "over_budget" in selection.suppressed:
        lines = [f"Nothing that matches fits an estimated {count(limits.budget, 'token')}. Raise --budget."]
    else:
        lines = ["Nothing matches the task."]
    if selection.dropped:
        lines.append(
            f"Suppressed {_tally(selection.suppressed)}." + ("" if debug else " --debug lists them.")
        )
    if statistics:
        done = {name: getattr(statistics, name) for name in ("ignored", "truncated", "redacted")}
        notes = "".join(f"; {name} {_tally(counts)}" for name, counts in done.items() if counts)
        past = f" and {count(statistics.commits, 'commit')}" if statistics.commits else ""
        lines.append(f"Scanned {count(statistics.files, 'file')}{past}{notes}.")
    return lines


def _tally(counts: dict[str, int]) -> str:
    parts = ", ".join(f"{number:,} {_words(name)}" for name, number in counts.items())
    return f"{sum(counts.values()):,} ({parts})"


def _words(name: str) -> str:
    return name.replace("_", " ")
