"""`import`."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from uptake.actions.exchange import bring_in
from uptake.cli import prompts
from uptake.cli.framework import Data, Run, command
from uptake.cli.progress import progress_bar
from uptake.core.plain_text import count, one_line

if TYPE_CHECKING:
    from uptake.exchange.importers.summary import ImportSummary

_MAIN = {"lesson": "lesson", "question": "question", "signal": "note"}
_NOUNS = {
    "attempt": ("answer or skip", "answers or skips"),
    "delivery": ("delivery", "deliveries"),
    "key_basis": ("piece of code behind an answer", "pieces of code behind answers"),
    "evidence": ("piece of evidence", "pieces of evidence"),
    "showing": ("time a question was shown", "times a question was shown"),
}
_LISTED, _NAMED = 20, 5


@command("import")
@click.argument("path", nargs=-1, type=click.Path(path_type=Path))
@click.option("--project", metavar="NAME", help="Whose rows to take from Engram. Default: this project's.")
@click.option("--dry-run", is_flag=True, help="Count what would be imported, and change nothing.")
def import_command(run: Run, path: tuple[Path, ...], project: str | None, dry_run: bool) -> Data:
    """Bring in what another tool kept, an export, or JSON Lines of lessons.

    Each PATH is a file, a tool's folder, a repository, or "-" for stdin. With none, it looks in the usual
    places.
    """
    return _import(run, path, project, dry_run)


def offer_import(run: Run) -> bool:
    """Of the usual places, at a terminal. False if the person declines."""
    with progress_bar(run, "Counting") as progress:
        taken = +bring_in(run.project, [], None, True, run.now, progress).taken
    if not taken:
        run.say("There is nothing new in it to bring in.")
        return True
    what = ", ".join(count(taken[kind], noun) for kind, noun in _MAIN.items() if taken[kind]) or "it"
    if agreed := prompts.confirm(f"Bring in {what}?", default=True):
        _import(run, [], None, False)
    return agreed


def _import(run: Run, paths: Sequence[Path], project: str | None, dry_run: bool) -> Data:
    with progress_bar(run, "Importing") as progress:
        summary = bring_in(run.project, paths, project, dry_run, run.now, progress)
    others = {kind: number for kind, number in (+summary.taken).items() if kind not in _MAIN}
    if summary.sources:
        _describe(run, summary, others, dry_run)
    else:
        run.say("No other tool's files are in their usual places. `uptake import PATH` looks elsewhere.")
    return {
        "imported": {f"{kind}s": summary.taken[kind] for kind in _MAIN},
        "also_imported": others,
        "settings": summary.settings,
        "sources": [asdict(tally) for tally in summary.sources],
        "skipped": summary.skipped,
        "dry_run": dry_run,
    }


def _describe(run: Run, summary: ImportSummary, others: dict[str, int], dry_run: bool) -> None:
    main = [count(summary.taken[kind], noun) for kind, noun in _MAIN.items() if summary.taken[kind]]
    rest = [count(number, *_NOUNS.get(kind, [kind.replace("_", " ")])) for kind, number in others.items()]
    verb = "Would import" if dry_run else "Imported"
    run.say(f"{verb} {', '.join(main or rest) or 'nothing new'}.", bold=True)
    if main and rest:
        run.paragraph(f"With them: {', '.join(rest)}.")
    by_format = defaultdict(list)
    for tally in summary.sources:
        by_format[tally.format or "not read"].append(tally)
    run.table(
        [
            (
                name,
                tallies[0].file if len(tallies) == 1 else count(len(tallies), "file"),
                f"{sum(t.imported for t in tallies):,} imported, {sum(t.skipped for t in tallies):,} skipped",
            )
            for name, tallies in by_format.items()
        ]
    )
    if summary.settings:
        run.say("\nSettings", bold=True)
        run.table([(key, json.dumps(value, ensure_ascii=False)) for key, value in summary.settings.items()])
    _say_skipped(run, summary)
    if not dry_run and (steps := _next_steps(summary, run.project.is_set_up)):
        run.say("\n" + "\n".join(steps))


def _next_steps(summary: ImportSummary, is_set_up: bool) -> list[str]:
    steps = {
        "lesson": "`uptake recall` lists the lessons.",
        "grade": "`uptake review` asks the graded questions again as they fall due.",
        "signal": "`uptake wrap-up --all` turns the notes into proposed lessons.",
    }
    if not is_set_up:
        steps["lesson"] += " Your agent gets them once you run `uptake init`."
        steps["profile"] = "Your profile is in .uptake/, which git can see until you run `uptake init`."
    return [step for kind, step in steps.items() if summary.taken[kind]]


def _say_skipped(run: Run, summary: ImportSummary) -> None:
    reasons = defaultdict(list)
    for each in summary.skipped:
        reasons[each["reason"]].append(each)
    if reasons:
        run.say("\nSkipped", bold=True)
    # The rare reasons come first, since they need a look, but many of them must not hide a common one.
    commonest = sorted(reasons.items(), key=lambda pair: -len(pair[1]))[:_LISTED]
    for reason, skipped in sorted(commonest, key=lambda pair: len(pair[1])):
        places = _places(skipped[:_NAMED], len(summary.sources) > 1)
        run.say(f"  {len(skipped):>5,}  {one_line(reason)}")
        run.say(f"{'':9}{places}{', …' if len(skipped) > _NAMED else ''}", dim=True)
    if len(reasons) > _LISTED:
        run.say(f"  And for {count(len(reasons) - _LISTED, 'more reason')}, which --json lists.")


def _places(skipped: list[Data], with_files: bool) -> str:
    by_file = defaultdict(list)
    for each in skipped:
        by_file[each["file"]].append(f"line {each['line']}" if each["line"] else each["record"] or "")
    named = (
        (Path(file).name if with_files or not places[0] else "", ", ".join(places))
        for file, places in by_file.items()
    )
    return one_line("; ".join(": ".join(filter(None, pair)) for pair in named))
