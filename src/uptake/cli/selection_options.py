"""What `select` and `teach` share: their options, and the selection that those ask for."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypedDict

import click

from uptake.cli.framework import Data, F, Run, text_from
from uptake.cli.progress import progress_bar
from uptake.cli.workspaces import limits_of
from uptake.context.chunks import Chunk, Limits, Selection
from uptake.context.select.indexing import with_index
from uptake.context.select.selection import select
from uptake.context.select.task import MAX_FOCUS_CHARS
from uptake.context.workspace import Workspace


class Options(TypedDict):
    """What `selection_options` gives a command."""

    folder: str | None
    source: str | None
    changed_files: tuple[str, ...]
    budget: int | None
    max_chunks: int | None
    min_score: float | None
    debug: bool


def selection_options(function: F) -> F:
    for option in reversed((
        click.option("--workspace", "folder", metavar="DIR", help="Default: this repository or folder."),
        click.option("--input", "source", metavar="FILE", help='Rank chunk JSON instead. "-" is stdin.'),
        click.option("--changed-files", multiple=True, metavar="A,B", help="These and their tests lead."),
        click.option("--budget", type=click.IntRange(1), help="Estimated tokens. Default: select.budget."),
        click.option("--max-chunks", type=click.IntRange(1), help="Default: select.max_chunks."),
        click.option("--min-score", type=click.FloatRange(0, 1), help="Default: select.min_score."),
        click.option("--debug", is_flag=True, help="Say why each chunk was kept or dropped."),
    )):  # fmt: skip
        function = option(function)
    return function


def task_from(text: str, options: Options) -> str:
    if text == options["source"] == "-":
        raise click.UsageError("Only one of --focus and --input can read stdin.")
    return text_from((text,), MAX_FOCUS_CHARS)


def limits_in(workspace: Workspace, options: Options) -> Limits:
    return limits_of(workspace, options["budget"], options["max_chunks"], options["min_score"])


def selection_of(
    run: Run,
    workspace: Workspace,
    focus: str,
    changed: list[str],
    limits: Limits,
    source: str | None,
    lessons: Sequence[Chunk] = (),
) -> tuple[Selection, Data | None]:
    """With the scan's statistics, if there was one."""
    if source:
        from uptake.context.select.given import select_given

        return select_given(workspace, source, focus, changed, limits), None
    with progress_bar(run, "Indexing") as progress:
        return with_index(
            workspace,
            lambda index: (select(index, focus, changed, limits, lessons), index.statistics()),
            progress,
        )
