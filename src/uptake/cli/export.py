"""`export`."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from uptake.cli.framework import Data, Run, command
from uptake.cli.safety import check_write, plan_option
from uptake.core.errors import UptakeError
from uptake.core.files import write_whole
from uptake.core.plain_text import count
from uptake.store.research import TABLES

_FORMS = ("jsonl", "csv", "anki", "engram")


@command("export")
@click.option(
    "--to", "form", type=click.Choice(_FORMS, case_sensitive=False), required=True, help="The format."
)
@click.option(
    "--table",
    type=click.Choice(TABLES, case_sensitive=False),
    help="For csv. Default: attempts, or all of them into a folder.",
)
@click.option("--no-text", is_flag=True, help="For csv: leave out every question, answer, path and symbol.")
@click.option("--output", metavar="PATH", help="A file, or for csv a folder too. Default: stdout.")
@plan_option
def export_command(
    run: Run, form: str, table: str | None, no_text: bool, output: str | None, plan_approved: bool
) -> Data:
    """Write your record in another format.

    \b
    uptake export --to jsonl --output record.jsonl    all of it, for `uptake import`
    uptake export --to anki --output uptake.apkg
    uptake export --to engram --output engram.json
    uptake export --to csv --no-text --output study/
    """
    output = None if output == "-" else output
    if form == "csv":
        return _tables(run, table, no_text, output, plan_approved)
    if table or no_text:
        raise click.UsageError("--table and --no-text go with --to csv only.")
    if output:
        _check(run, [output], plan_approved)
    elif form == "anki" and (run.as_json or sys.stdout.isatty()):
        raise UptakeError("bad_output", "An Anki deck is not text.", "Add --output uptake.apkg.")
    rows: Counter[str] = Counter()
    parts = _parts(run, form, rows)
    data: Data = {"format": form, "rows": rows, "files": [output] if output else []}
    if output:
        write_whole(output, parts, private=True)
        counts = {"record": rows.total()} if form == "jsonl" else rows
        run.say(f"Wrote {' and '.join(count(number, noun) for noun, number in counts.items())} to {output}.")
    elif run.as_json:
        data["content"] = b"".join(parts).decode()
    else:
        sys.stdout.buffer.writelines(parts)
    return data


def _parts(run: Run, form: str, rows: Counter[str]) -> Iterator[bytes]:
    """The file, piece by piece. `rows` counts what has gone into it."""
    if form == "jsonl":
        from uptake.exchange.exporters import jsonl

        for kind, line in jsonl.lines(run.project, run.now):
            if kind != jsonl.FORMAT:
                rows[kind] += 1
            yield line
    elif form == "anki":
        from uptake.exchange.exporters import anki

        yield anki.package(run.project, run.now, rows)
    else:
        from uptake.exchange.exporters import engram

        yield from engram.parts(run.project, run.now, rows)


def _tables(run: Run, table: str | None, no_text: bool, output: str | None, plan_approved: bool) -> Data:
    from uptake.exchange.exporters.research_csv import as_csv
    from uptake.review.scheduling import refresh

    to_folder = bool(output and _is_folder(output))
    names = TABLES if to_folder and not table else (table or TABLES[0],)
    files = {name: Path(output, f"{name}.csv") if to_folder else Path(output) for name in names if output}
    if files:
        _check(run, map(str, files.values()), plan_approved)
    refresh(run.project.store, run.now)
    tables = {name: as_csv(run.project.store, name, not no_text) for name in names}
    data: Data = {"format": "csv", "rows": {name: rows for name, (_, rows) in tables.items()}, "files": []}
    for name, (text, rows) in tables.items():
        if file := files.get(name):
            write_whole(file, text.encode())
            data["files"].append(str(file))
            run.say(f"Wrote {count(rows, 'row')} to {file}.")
        elif run.as_json:
            data["content"] = text
        else:
            click.echo(text.encode(), nl=False)
    return data


def _check(run: Run, files: Iterable[str], plan_approved: bool) -> None:
    """All of them, before any is written."""
    from uptake.context.workspace import Workspace

    workspace = Workspace(run.project.root, run.project, run.project.settings)
    for file in files:
        check_write(workspace, plan_approved, file)
        if file.endswith(("/", "\\")):
            raise UptakeError("bad_output", f"{file} is a folder.", "Give --output a file's name.")
        if Path(file).exists() and not Path(file).is_file():  # a device or a pipe would be replaced
            raise UptakeError(
                "bad_output", f"{file} is not an ordinary file.", "Leave out --output for stdout."
            )


def _is_folder(name: str) -> bool:
    path = Path(name)
    return path.is_dir() if path.exists() else name.endswith(("/", "\\")) or not path.suffix
