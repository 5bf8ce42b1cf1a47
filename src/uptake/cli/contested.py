"""Lessons that two people, or two machines, have reworded at the same time."""

from __future__ import annotations

from typing import TYPE_CHECKING

from uptake.cli.framework import Data, Run
from uptake.cli.lessons import gist
from uptake.lessons.lookup import contested, rivals_of

if TYPE_CHECKING:
    from uptake.store.lessons import Lesson

_REASON = "It was revised in two places at once."
_SHOWN_CHARS = 400


def list_contested(run: Run) -> list[Data]:
    """In the shape of `curate`'s conflicts."""
    return [show_rivals(run, each, rivals_of(run.project, each)) for each in contested(run.project)]


def show_rivals(run: Run, lesson: Lesson, rivals: list[Lesson]) -> Data:
    run.say(f"Conflict in {lesson.handle}. {_REASON}", fg="yellow")
    run.table([("In force:", _text(lesson)), *(("Other:", _text(each)) for each in rivals)])
    advice = f"`uptake confirm {lesson.handle}` keeps the one in force; `uptake edit` sets another."
    run.say(f"  {advice}", dim=True)
    contents = [each.content for each in (lesson, *rivals)]
    return {"ids": [lesson.handle], "reason": _REASON, "contents": contents}


def _text(lesson: Lesson) -> str:
    parts = (lesson.title, lesson.content, lesson.context)
    return " / ".join(gist(lesson.but(title=part), _SHOWN_CHARS) for part in parts if part)
