"""How a lesson looks, in a terminal and in JSON."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from uptake.actions.lesson_view import LessonView, view_of
from uptake.cli.framework import Data, Run
from uptake.core.plain_text import one_line
from uptake.core.times import timestamp
from uptake.lessons.markup import frameless

if TYPE_CHECKING:
    from uptake.store.deliveries import Delivery
    from uptake.store.lessons import Lesson

_LISTED_CHARS = 600


def lesson_data(run: Run, lesson: Lesson) -> Data:
    return view_of(run.project, lesson).public()


def delivery_data(delivery: Delivery) -> Data:
    fields = {name: getattr(delivery, name) for name in ("session", "moment", "reason", "tokens")}
    return {"id": delivery.handle, "at": timestamp(delivery.at), **fields}


def when(at: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(at))


def gist(lesson: Lesson, chars: int = 90) -> str:
    text = frameless(one_line(lesson.title or lesson.content))
    return text if len(text) <= chars else text[: chars - 1] + "…"


def show_lesson(run: Run, view: LessonView, whole: bool = False) -> None:
    def say(text: str, **style: object) -> None:
        # A slash command hands a listing to the agent, inside a frame.
        run.say(text if whole else frameless(text), "\n", **style)

    lesson = view.lesson
    labels = [lesson.category.replace("_", " "), ", ".join(lesson.tags)]
    if lesson.status != "active":
        labels.append(lesson.status)
    run.say(lesson.handle, end="", fg="cyan", bold=True)
    say("".join(f" · {label}" for label in labels if label), dim=True)
    if lesson.title:
        say(f"  {lesson.title}", bold=True)
    text = lesson.content + (f"\nContext: {lesson.context}" if lesson.context else "")
    if not whole and len(text) > _LISTED_CHARS:
        opening = lesson.gist or f"{text[:_LISTED_CHARS]}…"
        text = f"{opening} (`uptake show {lesson.handle}` has the rest)"
    say("  " + text.replace("\n", "\n  "))
    if lesson.anchors:
        moved = f" (now in {', '.join(view.moved_to)})" if view.moved_to else ""
        say(f"  About {', '.join(lesson.places)}{moved}", dim=True)
    if lesson.source_file:
        say(f"  From {lesson.source_file}", dim=True)
    if whole and lesson.mentioned:
        say(f"  Names {', '.join(lesson.mentioned)}", dim=True)
    if view.enforced:
        say(f"  Check: {view.enforced['description']}", fg=None if view.enforced["accepted"] else "yellow")
    if view.stale:
        advice = f"Still true? `uptake confirm {lesson.handle}`, or edit or forget."
        run.say(f"  Stale: {view.withheld}. {advice}", fg="yellow")
    elif view.withheld:
        run.say(f"  Withheld here: {view.withheld}.", fg="yellow")


def say_written(run: Run, files: list[str]) -> list[str]:
    if files:
        run.say(f"Updated {', '.join(files)}.")
    return files
