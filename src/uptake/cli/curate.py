"""`curate`, `merge` and `settle`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from uptake.actions.lesson_view import view_of
from uptake.cli.contested import list_contested
from uptake.cli.following import follow, name_leftovers
from uptake.cli.framework import Data, Run, command
from uptake.cli.lessons import gist, lesson_data, show_lesson
from uptake.core.errors import UptakeError
from uptake.core.plain_text import count, one_line
from uptake.lessons import edit
from uptake.lessons.curation import merge
from uptake.store import lessons
from uptake.store.lessons import LessonStatus

if TYPE_CHECKING:
    from uptake.lessons.curation.compare import Pair
    from uptake.lessons.curation.run import Item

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
_OF_PAIRS = ("merged", "conflicts", "suggested")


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
    from uptake.lessons.curation.run import curate

    report = curate(run.project, run.now, dry_run)
    if limit is None:
        limit = _JSON_LIMIT if run.as_json else _TEXT_LIMIT
    totals = {name: len(getattr(report, name)) for name in _PARTS}
    data: Data = {"dry_run": dry_run, "totals": totals}
    for name, (done, planned, advice) in _PARTS.items():
        listed = getattr(report, name)[: limit or None]
        data[name] = []
        if listed:
            run.say(f"{planned if dry_run else done} ({totals[name]:,})", bold=True)
            advice = "" if dry_run and planned != done else advice
            data[name] = (_list_pairs if name in _OF_PAIRS else _list_items)(run, listed, advice)
            if left := totals[name] - len(listed):
                run.say(f"  And {left:,} more. `--limit 0` lists all.")
    contested = list_contested(run)
    data["conflicts"] += contested
    totals["conflicts"] += len(contested)
    if not any(totals.values()):
        run.say("Nothing to curate.")
    elif dry_run:
        run.say("Nothing was changed.")
    name_leftovers(run)
    return data


def _list_pairs(run: Run, found: Sequence[Pair], advice: str) -> list[Data]:
    listed = []
    for pair in found:
        both = lessons.numbered(run.project.store_for(pair.scope), (pair.first.n, pair.second.n))
        ids = [pair.first.handle, pair.second.handle]
        for lesson in both:
            run.say(f"  {lesson.handle}", end="  ", fg="cyan")
            run.say(gist(lesson.but(title=None), _SHOWN_CHARS))
            for label, text in (
                ("Title", lesson.title),
                ("Context", lesson.context),
                ("About", ", ".join(lesson.places)),
            ):
                if text:
                    run.say(f"    {label}: {one_line(text)[:_SHOWN_CHARS]}", dim=True)
        run.say(f"  {pair.reason}\n  {advice.format(*ids)}".rstrip(), end="\n\n", dim=True)
        contents = [lesson.content for lesson in both]
        listed.append(
            {"ids": ids, "reason": pair.reason, "similarity": round(pair.similarity, 2), "contents": contents}
        )
    return listed


def _list_items(run: Run, found: Sequence[Item], advice: str) -> list[Data]:
    for item in found:
        for lesson in lessons.numbered(run.project.store_for(item.scope), [item.n]):
            run.say(f"  {item.handle}", end="  ", fg="cyan")
            run.say(f"{gist(lesson)} ({item.reason})")
    run.say(f"  {advice}\n" if advice else "", dim=True)
    return [{"id": item.handle, "reason": item.reason} for item in found]


@command("merge")
@click.argument("keep")
@click.argument("others", metavar="OTHER...", nargs=-1, required=True)
def merge_command(run: Run, keep: str, others: tuple[str, ...]) -> Data:
    """Merge lessons into the first, which gains their tags and anchors."""
    keeper, *rest = (edit.require(run.project, name) for name in (keep, *others))
    keeper = merge.merge(run.project, keeper, rest, run.now)
    merged = list(dict.fromkeys(lesson.handle for lesson in rest))
    run.say(f"Merged {count(len(merged), 'lesson')} into", end=" ")
    show_lesson(run, view_of(run.project, keeper))
    run.say(f"Undo: {'; '.join(f'uptake restore {handle}' for handle in merged)}", dim=True)
    written = follow(run, keeper, *(edit.require(run.project, handle) for handle in merged))
    return {"lesson": lesson_data(run, keeper), "merged": merged, "written": written}


@command("settle")
@click.argument("a")
@click.argument("b")
@click.option("--keep", required=True, metavar="A|B|both", help="The id of the one that is right, or `both`.")
def settle_command(run: Run, a: str, b: str, keep: str) -> Data:
    """Settle a conflict or turn down a suggestion. A lesson that is not kept is archived."""
    first, second = edit.require(run.project, a), edit.require(run.project, b)
    choices = {"both": None, "a": first, "b": second}
    word = keep.strip().lower()
    kept = choices[word] if word in choices else edit.require(run.project, keep)
    if kept and kept.id not in (first.id, second.id):
        hint = f"Use --keep {first.handle}, {second.handle} or both."
        raise UptakeError("bad_choice", f"{kept.handle} is not one of the two.", hint)
    settled = merge.settle(run.project, first, second, kept, run.now)
    archived = [lesson.handle for lesson in settled if lesson.status != LessonStatus.ACTIVE]
    if kept:
        run.say(
            f"Kept {kept.handle} and archived {archived[0]}. `uptake restore {archived[0]}` brings it back."
        )
    else:
        run.say("Kept both. The pair is not listed again until one of them changes.")
    active = [lesson.handle for lesson in settled if lesson.status == LessonStatus.ACTIVE]
    written = follow(run, *(lesson for lesson in settled if lesson.status != LessonStatus.ACTIVE))
    return {"kept": active, "archived": archived, "written": written}
