"""Bring lessons in from the repository or from other tools, and export the record."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from uptake.core.files import write_whole
from uptake.core.plain_text import count
from uptake.lessons.edit import prepare_later
from uptake.project import Project
from uptake.store import research

if TYPE_CHECKING:
    from uptake.exchange.importers.following import Progress
    from uptake.exchange.importers.summary import ImportSummary
    from uptake.lessons.extraction.gather import ExtractionSummary

FORMS = ("jsonl", "csv", "anki", "engram")
TABLES = research.TABLES


@dataclass(frozen=True)
class Output:
    path: str | None
    stream: Callable[[bytes], object]  # takes the bytes if there is no path
    plan_approved: bool
    force: bool


@dataclass(frozen=True)
class Exported:
    rows: Counter[str]
    files: list[str]


def extract(project: Project, dry_run: bool, now: float) -> ExtractionSummary:
    from uptake.lessons.extraction import gather

    summary = gather.extract(project, now, dry_run, announce=False)
    if summary.lessons and not dry_run:
        prepare_later(project, now)
    return summary


def bring_in(
    project: Project, paths: Sequence[Path], name: str | None, dry_run: bool, now: float, progress: Progress
) -> ImportSummary:
    from uptake.exchange.importers import load

    summary = load.bring_in(project, paths, name, dry_run, now, progress)
    if summary.taken["lesson"] and not dry_run:
        prepare_later(project, now)
    return summary


def export(project: Project, form: str, output: Output, now: float) -> Exported:
    """In any form but csv."""
    done = Exported(Counter(), [output.path] if output.path else [])
    parts = _parts(project, form, done.rows, now)
    if output.path:
        _check(project, form, output.path, output)
        write_whole(output.path, parts, private=True)
        _note(project, form, output.path)
    else:
        for part in parts:
            output.stream(part)
    return done


def export_tables(
    project: Project, table: str | None, with_text: bool, output: Output, now: float
) -> Exported:
    """As CSV. With no `table`, a folder gets them all, and anything else the first."""
    from uptake.exchange.exporters.research_csv import as_csv
    from uptake.review.scheduling import refresh

    path = output.path
    to_folder = bool(path and _is_folder(path))
    names = TABLES if to_folder and not table else (table or TABLES[0],)
    files = {name: str(Path(path, f"{name}.csv") if to_folder else Path(path)) for name in names if path}
    done = Exported(Counter(), list(files.values()))
    refresh(project.store, now)
    texts = {}
    for name in names:
        texts[name], done.rows[name] = as_csv(project.store, name, with_text)
    for name, file in files.items():  # all of them, before any is written
        _check(project, "csv", file, output, texts[name])
    for name, text in texts.items():
        if files:
            write_whole(files[name], text.encode())
            _note(project, "csv", files[name])
        else:
            output.stream(text.encode())
    return done


def _parts(project: Project, form: str, rows: Counter[str], now: float) -> Iterator[bytes]:
    """The file, piece by piece. `rows` counts what has gone into it."""
    if form == "jsonl":
        from uptake.exchange.exporters import jsonl

        for kind, line in jsonl.lines(project, now):
            if kind != jsonl.FORMAT:
                rows[kind] += 1
            yield line
    elif form == "anki":
        from uptake.exchange.exporters import anki

        yield anki.package(project, now, rows)
    else:
        from uptake.exchange.exporters import engram

        yield from engram.parts(project, now, rows)


def _check(project: Project, form: str, path: str, output: Output, table: str = "") -> None:
    from uptake.actions.output_files import FOREIGN, OutputFile
    from uptake.context.workspace import Workspace
    from uptake.exchange.exporters import earlier

    def loss(file: Path) -> str | None:
        if form == "jsonl":  # it may be the last copy of a record, so each line is looked up
            lacking = earlier.records_lacking(project, file)
            if lacking is None:
                return FOREIGN
            return f"holds {count(lacking, 'record')} that your record lacks" if lacking else None
        if earlier.is_as_written(project, form, file) or (table and earlier.rows_are_in(file, table)):
            return None
        return "exists, and is not an unedited export of what your record still holds"

    OutputFile(path, output.plan_approved, output.force).check(Workspace.of(project), loss)


def _note(project: Project, form: str, path: str) -> None:
    from uptake.exchange.exporters import earlier

    if form != "jsonl":
        earlier.note(project, form, path)


def _is_folder(name: str) -> bool:
    path = Path(name)
    return path.is_dir() if path.exists() else name.endswith(("/", "\\")) or not path.suffix
