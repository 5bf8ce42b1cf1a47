"""The person's decisions on drafted checks. A draft is no part of its lesson until it is approved."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import msgspec

from uptake.checks.check import Check, check_of, describe
from uptake.lessons import edit
from uptake.project import Project
from uptake.store import checks, drafted_checks
from uptake.store.drafted_checks import REJECTED, WAITING, Draft
from uptake.store.lessons import Lesson
from uptake.wrapup.drafted_checks.trial import Trial


@dataclass(frozen=True)
class Offer:
    """A draft that waits, with its lesson."""

    lesson: Lesson
    draft: Draft

    @property
    def check(self) -> Check:
        return check_of(self.draft.enforce)

    @property
    def trial(self) -> Trial:
        return msgspec.convert(self.draft.trial, Trial)

    def public(self) -> dict[str, Any]:
        described = {"description": f"Refuses {describe(self.check)}, the first time in each context."}
        accepted = {"accepted": self.lesson.enforce == self.draft.enforce}
        return {"check": self.check.public() | described | accepted, "trial": self.draft.trial}


def offer_for(project: Project, lesson: Lesson) -> Offer | None:
    """None once the lesson is reworded, since it may then mean something else."""
    draft = _waiting_for(project, lesson)
    return Offer(lesson, draft) if draft and draft.said == lesson.digest else None


def warn_if_outdated(project: Project, lesson: Lesson) -> None:
    if (draft := _waiting_for(project, lesson)) and draft.said != lesson.digest:
        project.warn(
            f"{lesson.handle} was reworded after its check was drafted, so it has none yet. "
            "`uptake enforce --draft` drafts another."
        )


def _waiting_for(project: Project, lesson: Lesson) -> Draft | None:
    draft = None if lesson.enforce else drafted_checks.find(project.store, lesson.id)
    return draft if draft and draft.state == WAITING else None


def offers_for(project: Project, lessons: Iterable[Lesson]) -> list[Offer]:
    return list(filter(None, (offer_for(project, lesson) for lesson in lessons)))


def approve(project: Project, offer: Offer, now: float, proposal: Lesson | None = None) -> Offer:
    """Put it in force. With a `proposal`, undoing that takes the check back too."""
    with project.store.writing():
        lesson = _set(project, edit.require(project, offer.lesson.id), offer.draft.enforce, "enforced", now)
        drafted_checks.approve(project.store, offer.draft, proposal.id if proposal else None)
    return Offer(lesson, offer.draft)


def reject(project: Project, offer: Offer, proposal: Lesson | None = None) -> None:
    """Undoing the `proposal` that was approved without it makes it wait again."""
    drafted_checks.put(project.store, offer.draft.but(state=REJECTED, proposal=proposal and proposal.id))


def take_back(project: Project, draft: Draft, now: float) -> Lesson | None:
    """It waits again. A check that the person has written since then stays."""
    with project.store.writing():
        drafted_checks.put(project.store, draft.but(state=WAITING, proposal=None, follows=None))
        lesson = edit.find(project, draft.lesson)
        if lesson and lesson.enforce | {"block": ""} == draft.enforce | {"block": ""}:
            return _set(project, lesson, {}, "its check was undone", now)
    return lesson


def _set(project: Project, lesson: Lesson, stored: dict[str, str], note: str, now: float) -> Lesson:
    store = project.store_for(lesson.scope)
    with store.writing():
        revised = edit.revise(project, lesson, note, now, enforce=stored)
        checks.accept(store, revised, now)
    return revised
