"""`stats` and `timeline`."""

from __future__ import annotations

import math

import click

from uptake.cli.framework import Data, Run, command
from uptake.cli.lessons import gist, when
from uptake.core.plain_text import count
from uptake.core.times import timestamp
from uptake.lessons import statistics

_BAR = 30
_EMPTY = 'There are no lessons yet. `uptake remember "…"` keeps one, and `uptake extract` finds more.'


def _bar(number: int, most: int) -> str:
    return "█" * math.ceil(_BAR * number / max(most, 1))


def _session(number: int | None, name: str | None) -> str:
    return f"session {number or name}" if name else "no session"


@command("stats")
def stats_command(run: Run) -> Data:
    """Count the lessons by category, tag and session."""
    data = statistics.statistics(run.project)
    others = [f"{number:,} {status}" for status, number in data["statuses"].items() if status != "active"]
    personal = f", {data['personal']:,} of them personal" * bool(data["personal"])
    run.say(
        "; ".join([count(data["total"], "active lesson") + personal, *others]) if data["statuses"] else _EMPTY
    )
    charts = {
        "Categories": {name.replace("_", " "): number for name, number in data["categories"].items()},
        "Top tags": data["tags"],
        "Busiest sessions": {
            _session(each["number"], each["session"]): each["count"] for each in data["sessions"]
        },
    }
    for title, numbers in charts.items():
        if most := max(numbers.values(), default=0):
            run.say(f"\n{title}", bold=True)
            run.table(
                [
                    (name, f"{number:>{len(f'{most:,}')},}", _bar(number, most))
                    for name, number in numbers.items()
                ]
            )
    return data


@command("timeline")
@click.option("--sessions", "most", type=click.IntRange(1, 10_000), default=10, help="How many. Default: 10.")
def timeline_command(run: Run, most: int) -> Data:
    """Show what the latest sessions learned, and their closing notes."""
    stretches, listed = statistics.timeline(run.project, most), []
    busiest = max((stretch.count for stretch in stretches), default=0)
    for each in stretches:
        run.say(f"{when(each.last_at)}  {_session(each.number, each.session)}", end="  ", bold=True)
        run.say(f"{_bar(each.count, busiest)} {count(each.count, 'lesson')}".strip())
        note = {name: getattr(each.closing, name, None) for name in ("summary", "learned", "next")}
        rows = [(name.title(), text) for name, text in note.items() if text and name != "learned"]
        run.table([*rows, *((lesson.handle, gist(lesson)) for lesson in each.latest)])
        latest = [{"id": lesson.handle, "content": lesson.content} for lesson in each.latest]
        listed.append(
            {
                "session": each.session,
                "number": each.number,
                "at": timestamp(each.last_at),
                "count": each.count,
                "lessons": latest,
                **note,
            }
        )
    if not stretches:
        run.say(_EMPTY)
    return {"sessions": listed}
