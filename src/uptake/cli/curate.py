"""`curate`, `merge` and `settle`."""

from __future__ import annotations

import click

from uptake.actions import curation
from uptake.cli.contested import list_contested
from uptake.cli.framework import Data, Run, command
from uptake.cli.lessons import gist, say_written, show_lesson
from uptake.core.plain_text import count, one_line

_TEXT_LIMIT, _JSON_LIMIT = 30, 1000
_SHOWN_CHARS = 400
# For each part of the report: its heading, its heading in a dry run, and what the person can do.
_PARTS = {
    "merged": ("Merged", "Would merge", "Undo: uptake restore {1}"),
    "conflicts": ("Conflicts", "Conflicts", "uptake settle {0} {1} --keep {0} (or {1}, or both)"),
    "suggested": (
        "Possible duplicates",
        "Possible duplicates",
        "If they agree: uptake merge {0} {1}. If not: uptake settle {0} {1} --keep {0} (or {1}, or both)",
    ),
    "archived": ("Archived", "Would archive", "`uptake restore ID` brings one back."),
    "categorised": ("Categorised", "Would categorise", "`uptake edit ID --category NAME` corrects one."),
    "stale": ("Stale", "Stale", "Still true? `uptake confirm ID`, or edit or forget it."),
}


@command("curate")
@click.option(
    "--dry-run", is_flag=True, help="Show what it would do. Nothing changes, and no model is called."
)
@click.option(
    "--limit",
    type=click.IntRange(0),
    help=f"Most to list of each kind; 0 lists all. Default: {_TEXT_LIMIT}, or {_JSON_LIMIT} in JSON.",
)
def curate_command(run: Run, dry_run: bool, limit: int | None) -> Data:
    """Merge repeats, list duplicates and conflicts, and archive unused lessons."""
    if limit is None:
        limit = _JSON_LIMIT if run.as_json else _TEXT_LIMIT
    curated = curation.curate(run.project, dry_run, limit or None, run.now)
    totals = dict(curated.totals)
    data: Data = {"dry_run": dry_run, "totals": totals}
    for name, (done, planned, advice) in _PARTS.items():
        data[name] = []
        if listed := curated.listed[name]:
            run.say(f"{planned if dry_run else done} ({totals[name]:,})", bold=True)
            advice = "" if dry_run and planned != done else advice
            data[name] = (_list_items if listed[0].similarity is None else _list_pairs)(run, listed, advice)
            if left := totals[name] - len(listed):
                run.say(f"  And {left:,} more. `--limit 0` lists all.")
    contested = list_contested(run)
    data["conflicts"] += contested
    totals["conflicts"] += len(contested)
    if not any(totals.values()):
        run.say("Nothing to curate.")
    elif dry_run:
        run.say("Nothing was changed.")
    return data


def _list_pairs(run: Run, found: list[curation.Listed], advice: str) -> list[Data]:
    listed = []
    for pair in (each for each in found if len(each.lessons) == 2):  # one may have been erased meanwhile
        for lesson in pair.lessons:
            run.say(f"  {lesson.handle}", end="  ", fg="cyan")
            run.say(gist(lesson.but(title=None), _SHOWN_CHARS))
            details = {"Title": lesson.title, "Context": lesson.context, "About": ", ".join(lesson.places)}
            for label, text in details.items():
                if text:
                    run.say(f"    {label}: {one_line(text)[:_SHOWN_CHARS]}", dim=True)
        ids, contents = [each.handle for each in pair.lessons], [each.content for each in pair.lessons]
        run.say(f"  {pair.reason}\n  {advice.format(*ids)}".rstrip(), end="\n\n", dim=True)
        similarity = round(pair.similarity or 0.0, 2)
        listed.append({"ids": ids, "reason": pair.reason, "similarity": similarity, "contents": contents})
    return listed


def _list_items(run: Run, found: list[curation.Listed], advice: str) -> list[Data]:
    items = [(lesson, each.reason) for each in found for lesson in each.lessons]
    for lesson, reason in items:
        run.say(f"  {lesson.handle}", end="  ", fg="cyan")
        run.say(f"{gist(lesson)} ({reason})")
    run.say(f"  {advice}\n" if advice else "", dim=True)
    return [{"id": lesson.handle, "reason": reason} for lesson, reason in items]


@command("merge")
@click.argument("keep")
@click.argument("others", metavar="OTHER...", nargs=-1, required=True)
def merge_command(run: Run, keep: str, others: tuple[str, ...]) -> Data:
    """Merge lessons into the first, which gains their tags and links to code."""
    done = curation.merge(run.project, keep, others, run.now)
    run.say(f"Merged {count(len(done.retired), 'lesson')} into", end=" ")
    show_lesson(run, done.kept[0])
    run.say(f"Undo: {'; '.join(f'uptake restore {handle}' for handle in done.retired)}", dim=True)
    return {
        "lesson": done.kept[0].public(),
        "merged": done.retired,
        "written": say_written(run, done.written),
    }


@command("settle")
@click.argument("a")
@click.argument("b")
@click.option("--keep", required=True, metavar="A|B|both", help="The id of the one that is right, or `both`.")
def settle_command(run: Run, a: str, b: str, keep: str) -> Data:
    """Settle a conflict or turn down a suggestion. A lesson that is not kept is archived."""
    done = curation.settle(run.project, a, b, keep, run.now)
    kept = [view.lesson.handle for view in done.kept]
    for archived in done.retired:
        run.say(f"Kept {kept[0]} and archived {archived}. `uptake restore {archived}` brings it back.")
    if not done.retired:
        run.say("Kept both. The pair is not listed again until one of them changes.")
    return {"kept": kept, "archived": done.retired, "written": say_written(run, done.written)}
