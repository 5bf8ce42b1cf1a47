"""Close a session with a note for the next one."""

from __future__ import annotations

from uptake.core.ids import new_id
from uptake.lessons import edit
from uptake.lessons.drafts import LessonDraft, checked, required
from uptake.project import Project
from uptake.store import handovers
from uptake.store.handovers import Handover
from uptake.store.lessons import Lesson


def close(
    project: Project, summary: str, learned: str | None, next: str | None, session: str | None, now: float
) -> tuple[Handover, Lesson | None]:
    """What was learned becomes a lesson, so that it outlasts the note."""
    summary, next = required("summary", summary), checked("next step", next)
    learned = checked("learned text", learned)
    with project.store.writing():
        lesson = (
            edit.remember(project, LessonDraft(learned, source="close", session=session), now)[0]
            if learned
            else None
        )
        closing = Handover(
            id=new_id(now),
            session=session,
            at=now,
            summary=summary,
            learned=learned,
            next=next,
            lesson=lesson.id if lesson else None,
        )
        handovers.add(project.store, closing)
    return closing, lesson
