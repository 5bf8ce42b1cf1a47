"""The one public view of a lesson. The command line's JSON, the Python API and MCP are made from it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from uptake.checks.summary import summary_of
from uptake.core.anchor import Anchor
from uptake.core.times import timestamp
from uptake.lessons.lookup import anchor_checks_of
from uptake.project import Project
from uptake.store import sessions
from uptake.store.anchor_checks import AnchorCheck, AnchorState
from uptake.store.lesson_fields import SHOWN
from uptake.store.lessons import Lesson


@dataclass(frozen=True)
class LessonView:
    lesson: Lesson
    session_number: int | None
    check: AnchorCheck | None = None  # of its anchors, if they were checked
    score: float | None = None  # in a search
    enforced: dict[str, Any] | None = None  # its check

    @property
    def stale(self) -> bool:
        return self.check is not None and self.check.state == AnchorState.STALE

    @property
    def withheld(self) -> str | None:
        """Why the agent is not given it here."""
        if self.check and self.check.state in (AnchorState.STALE, AnchorState.ELSEWHERE):
            return self.check.reason
        return None

    @property
    def moved_to(self) -> list[str]:
        """The files to which its symbols have moved."""
        if not self.check or self.check.state != AnchorState.HOLDS:
            return []
        found = {path for path, (has_symbol, _) in self.check.marks.items() if has_symbol}
        return sorted(found - {anchor["path"] for anchor in self.lesson.anchors})

    def public(self) -> dict[str, Any]:
        lesson = self.lesson
        return {
            "id": lesson.handle,
            **{name: getattr(lesson, name) for name in (*SHOWN, "scope", "project", "source", "session")},
            "session_number": self.session_number,
            "gist": lesson.gist,
            "anchors": [*public_anchors(lesson.anchors), *map(_mention, lesson.mentioned)],
            "check": self.enforced,
            "stale": self.stale,
            "withheld": self.withheld,
            "created_at": timestamp(lesson.at),
            "revised_at": timestamp(lesson.revised_at),
        }


def public_anchors(anchors: Sequence[Anchor]) -> list[dict[str, str | None]]:
    return [{"path": anchor["path"], "symbol": anchor.get("symbol")} for anchor in anchors]


def _mention(place: str) -> dict[str, Any]:
    path, _, symbol = place.partition("::")
    return {"path": path, "symbol": symbol or None, "mentioned": True}


def view_of(project: Project, lesson: Lesson) -> LessonView:
    """Without a look at the code."""
    number = sessions.number_of(project.store, lesson.session)
    return LessonView(lesson, number, enforced=summary_of(project, lesson))


def checked_views(
    project: Project, scored: Sequence[tuple[Lesson, float | None]], now: float
) -> list[LessonView]:
    checks = anchor_checks_of(project, [lesson for lesson, _ in scored], now)
    return [
        replace(view_of(project, lesson), check=checks.get(lesson.id), score=score)
        for lesson, score in scored
    ]
