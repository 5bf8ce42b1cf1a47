"""How a lesson looks, in a terminal and in JSON."""

from __future__ import annotations

import time

from uptake.cli.framework import Data, Run
from uptake.core.plain_text import one_line
from uptake.core.times import timestamp
from uptake.lessons.markup import frameless
from uptake.store import sessions
from uptake.store.anchor_checks import AnchorCheck, AnchorState
from uptake.store.deliveries import Delivery
from uptake.store.lessons import Lesson, LessonStatus

_LISTED_CHARS = 600


def lesson_data(run: Run, lesson: Lesson, standing: AnchorCheck | None = None) -> Data:
    plain = (
        "content",
        "title",
        "context",
        "category",
        "tags",
        "topic",
        "status",
        "scope",
        "project",
        "source",
        "session",
    )
    return {
        "id": lesson.handle,
        **{name: getattr(lesson, name) for name in plain},
        "session_number": sessions.number_of(run.project.store, lesson.session),
        "anchors": [{"path": anchor["path"], "symbol": anchor.get("symbol")} for anchor in lesson.anchors],
        "stale": bool(standing and standing.state == AnchorState.STALE),
        "withheld": standing.reason
        if standing and standing.state in (AnchorState.STALE, AnchorState.ELSEWHERE)
        else None,
        "created_at": timestamp(lesson.at),
        "revised_at": timestamp(lesson.revised_at),
    }


def _moved_to(lesson: Lesson, standing: AnchorCheck | None) -> list[str]:
    """The files to which its symbols have moved."""
    if not standing or standing.state != AnchorState.HOLDS:
        return []
    cited = {anchor["path"] for anchor in lesson.anchors}
    return sorted(
        path for path, (has_symbol, _) in standing.marks.items() if has_symbol and path not in cited
    )


def delivery_data(delivery: Delivery) -> Data:
    fields = {name: getattr(delivery, name) for name in ("session", "moment", "reason", "tokens")}
    return {"id": delivery.handle, "at": timestamp(delivery.at), **fields}


def when(at: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(at))


def gist(lesson: Lesson, chars: int = 90) -> str:
    text = frameless(one_line(lesson.title or lesson.content))
    return text if len(text) <= chars else text[: chars - 1] + "…"


def show_lesson(run: Run, lesson: Lesson, standing: AnchorCheck | None = None, whole: bool = False) -> None:
    def say(text: str, **style: object) -> None:
        # A slash command hands a listing to the agent, inside a frame.
        run.say(text if whole else frameless(text), "\n", **style)

    labels = [
        lesson.category.replace("_", " "),
        ", ".join(lesson.tags),
        lesson.status * (lesson.status != LessonStatus.ACTIVE),
    ]
    run.say(lesson.handle, end="", fg="cyan", bold=True)
    say("".join(f" · {label}" for label in labels if label), dim=True)
    if lesson.title:
        say(f"  {lesson.title}", bold=True)
    text = lesson.content + (f"\nContext: {lesson.context}" if lesson.context else "")
    if not whole and len(text) > _LISTED_CHARS:
        text = f"{text[:_LISTED_CHARS]}… (`uptake show {lesson.handle}` has the rest)"
    say("  " + text.replace("\n", "\n  "))
    if lesson.anchors:
        moved = ", ".join(_moved_to(lesson, standing))
        say(f"  About {', '.join(lesson.places)}{f' (now in {moved})' * bool(moved)}", dim=True)
    if standing and standing.state == AnchorState.STALE:
        run.say(
            f"  Stale: {standing.reason}. Still true? `uptake confirm {lesson.handle}`, or edit or forget.",
            fg="yellow",
        )
    elif standing and standing.state == AnchorState.ELSEWHERE:
        run.say(f"  Withheld here: {standing.reason}.", fg="yellow")
