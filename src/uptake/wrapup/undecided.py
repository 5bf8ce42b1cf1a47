"""What waits for the person's decision. A status bar counts it, so this imports only the store."""

from __future__ import annotations

from dataclasses import dataclass

from uptake.project import Project
from uptake.store import drafted_checks, lessons, proposals
from uptake.store.lessons import Lesson, LessonStatus


@dataclass(frozen=True)
class Undecided:
    """What `wrap-up` puts to the person."""

    proposed: list[Lesson]
    with_drafts: list[Lesson]  # kept already. Any other check comes with its proposal

    def __len__(self) -> int:
        return len(self.proposed) + len(self.with_drafts)


def undecided(project: Project) -> Undecided:
    waiting = proposed(project)
    found = filter(None, (proposals.find(project.store, lesson.id) for lesson in waiting))
    repeated = {kept.id for each in found if each.repeats and (kept := _find(project, each.repeats))}
    return Undecided(waiting, [each for each in with_drafts(project) if each.id not in repeated])


def proposed(project: Project) -> list[Lesson]:
    # One whose approval a teammate took back is theirs to decide, and has no proposal here.
    return [
        each
        for each in lessons.every(project.store, LessonStatus.PROPOSED)
        if proposals.find(project.store, each.id)
    ]


def with_drafts(project: Project) -> list[Lesson]:
    """Active lessons that have no check, and for whose present wording one was drafted."""
    found = ((draft, _find(project, draft.lesson)) for draft in drafted_checks.waiting(project.store))
    current = (lesson for draft, lesson in found if lesson and draft.said == lesson.digest)
    return [lesson for lesson in current if lesson.status == LessonStatus.ACTIVE and not lesson.enforce]


def _find(project: Project, id: str) -> Lesson | None:
    return next(filter(None, (lessons.find(store, id) for store in project.stores)), None)
