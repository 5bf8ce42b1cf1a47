"""What `select` and `teach` share: their options, and the request that those make."""

from __future__ import annotations

from dataclasses import fields
from typing import Any

import click

from uptake.actions.select import Request
from uptake.cli.framework import F, text_from
from uptake.context.select.task import MAX_FOCUS_CHARS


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


def request_from(text: str, options: dict[str, Any]) -> Request:
    """Takes its own options out of `options`."""
    if text == options["source"] == "-":
        raise click.UsageError("Only one of --focus and --input can read stdin.")
    own = {field.name: options.pop(field.name) for field in fields(Request) if field.name in options}
    return Request(text_from((text,), MAX_FOCUS_CHARS), **own)
