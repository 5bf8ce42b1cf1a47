"""Lessons that two people, or two machines, have reworded at the same time."""

from __future__ import annotations

from uptake.cli.framework import Data, Run
from uptake.cli.lessons import gist
from uptake.store import lessons
from uptake.store.lessons import Lesson

_REASON = "It was revised in two places at once."
_SHOWN_CHARS = 400


def list_contested(run: Run) -> list[Data]:
    """In the shape of `curate`'s conflicts."""
    return [show_rivals(run, lesson) for shelf in run.project.stores for lesson in lessons.contested(shelf)]


def show_rivals(run: Run, lesson: Lesson) -> Data:
    rivals = [
        lesson.but(**each.fields) for each in lessons.rivals(run.project.store_for(lesson.scope), lesson)
    ]
    run.say(f"Conflict in {lesson.handle}. {_REASON}", fg="yellow")
    run.table([("In force:", _text(lesson)), *(("Other:", _text(each)) for each in rivals)])
    run.say(
        f"  `uptake confirm {lesson.handle}` keeps the one in force; `uptake edit` sets another.", dim=True
    )
    return {
        "ids": [lesson.handle],
        "reason": _REASON,
        "contents": [each.content for each in (lesson, *rivals)],
    }


def _text(lesson: Lesson) -> str:
    parts = (lesson.title, lesson.content, lesson.context)
    return " / ".join(gist(lesson.but(title=part), _SHOWN_CHARS) for part in parts if part)
