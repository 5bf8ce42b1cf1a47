"""`export`."""

from __future__ import annotations

import sys

import click

from uptake.actions import exchange
from uptake.actions.exchange import FORMS, TABLES
from uptake.cli.framework import Data, Run, command
from uptake.cli.safety import force_option, plan_option
from uptake.cli.status_line import status_line
from uptake.core.errors import UptakeError
from uptake.core.plain_text import count


@command("export")
@click.option(
    "--to", "form", type=click.Choice(FORMS, case_sensitive=False), required=True, help="The format."
)
@click.option(
    "--table",
    type=click.Choice(TABLES, case_sensitive=False),
    help="For csv. Default: attempts, or all of them into a folder.",
)
@click.option("--no-text", is_flag=True, help="For csv: leave out every question, answer, path and symbol.")
@click.option("--output", metavar="PATH", help="A file, or for csv a folder too. Default: stdout.")
@force_option
@plan_option
def export_command(
    run: Run,
    form: str,
    table: str | None,
    no_text: bool,
    output: str | None,
    force: bool,
    plan_approved: bool,
) -> Data:
    """Write your record in another format.

    \b
    uptake export --to jsonl --output record.jsonl    all of it, for `uptake import`
    uptake export --to anki --output uptake.apkg
    uptake export --to engram --output engram.json
    uptake export --to csv --no-text --output study/
    """
    path = None if output == "-" else output
    if form != "csv" and (table or no_text):
        raise click.UsageError("--table and --no-text go with --to csv only.")
    if form == "anki" and not path and (run.as_json or sys.stdout.isatty()):
        raise UptakeError("bad_output", "An Anki deck is not text.", "Add --output uptake.apkg.")
    content: list[bytes] = []
    to_stdout = _show if sys.stdout.isatty() else sys.stdout.buffer.write
    stream = content.append if run.as_json else to_stdout
    target = exchange.Output(path, stream, plan_approved, force)
    if form == "csv":
        done = exchange.export_tables(run.project, table, not no_text, target, run.now)
        for file, rows in zip(done.files, done.rows.values(), strict=False):
            run.say(f"Wrote {count(rows, 'row')} to {file}.")
    else:
        done = exchange.export(run.project, form, target, run.now)
        counts = {"record": done.rows.total()} if form == "jsonl" else done.rows
        if path:
            run.say(
                f"Wrote {' and '.join(count(number, noun) for noun, number in counts.items())} to {path}."
            )
    data: Data = {"format": form, "rows": done.rows, "files": done.files}
    return data if path else data | {"content": b"".join(content).decode()}


def _show(data: bytes) -> None:
    with status_line.paused(ends_line=data.endswith(b"\n")):
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
