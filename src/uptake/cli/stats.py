"""`stats` and `timeline`."""

from __future__ import annotations

import math

import click

from uptake.actions import stats
from uptake.cli.framework import Data, Run, command
from uptake.cli.lessons import gist, when
from uptake.core.plain_text import count
from uptake.core.times import timestamp

_BAR = 30
_EMPTY = 'There are no lessons yet. `uptake remember "…"` keeps one, and `uptake extract` finds more.'


def _bar(number: int, most: int) -> str:
    return "█" * math.ceil(_BAR * number / max(most, 1))


def _session(row: stats.TimelineRow) -> str:
    return f"session {row.number or row.session}" if row.session else "no session"


@command("stats")
def stats_command(run: Run) -> Data:
    """Count the lessons by category, tag and session."""
    found = stats.statistics(run.project)
    total = found.statuses.get("active", 0)
    others = [f"{number:,} {status}" for status, number in found.statuses.items() if status != "active"]
    personal = f", {found.personal:,} of them personal" if found.personal else ""
    run.say("; ".join([count(total, "active lesson") + personal, *others]) if found.statuses else _EMPTY)
    charts = {
        "Categories": {name.replace("_", " "): number for name, number in found.categories.items()},
        "Top tags": found.tags,
        "Busiest sessions": {_session(row): row.count for row in found.busiest},
    }
    for title, numbers in charts.items():
        if most := max(numbers.values(), default=0):
            run.say(f"\n{title}", bold=True)
            width = len(f"{most:,}")
            run.table([(name, f"{number:>{width},}", _bar(number, most)) for name, number in numbers.items()])
    counts = {name: getattr(found, name) for name in ("personal", "statuses", "categories", "tags")}
    busiest = [{"session": row.session, "number": row.number, "count": row.count} for row in found.busiest]
    return {"total": total, **counts, "sessions": busiest}


@command("timeline")
@click.option("--sessions", "most", type=click.IntRange(1, 10_000), default=10, help="How many. Default: 10.")
def timeline_command(run: Run, most: int) -> Data:
    """Show what the latest sessions learned, and their closing notes."""
    timeline, listed = stats.timeline(run.project, most), []
    busiest = max((each.count for each in timeline), default=0)
    for each in timeline:
        run.say(f"{when(each.last_at)}  {_session(each)}", end="  ", bold=True)
        run.say(f"{_bar(each.count, busiest)} {count(each.count, 'lesson')}".strip())
        note = {name: getattr(each.note, name, None) for name in ("summary", "learned", "next")}
        rows = [(name.title(), text) for name, text in note.items() if text and name != "learned"]
        run.table([*rows, *((lesson.handle, gist(lesson)) for lesson in each.latest)])
        latest = [{"id": lesson.handle, "content": lesson.content} for lesson in each.latest]
        row = {"session": each.session, "number": each.number, "at": timestamp(each.last_at)}
        listed.append(row | {"count": each.count, "lessons": latest, **note})
    if not timeline:
        run.say(_EMPTY)
    return {"sessions": listed}
