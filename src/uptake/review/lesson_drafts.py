"""Make a lesson of a question that was missed."""

from __future__ import annotations

import time

from uptake.core.errors import UptakeError
from uptake.lessons.anchoring import anchor_to
from uptake.lessons.drafts import LessonDraft
from uptake.project import Project
from uptake.questions.validity import retired_error
from uptake.review.deck import card_state
from uptake.store import questions
from uptake.store.questions import Question


def draft_from(project: Project, question: Question) -> LessonDraft:
    """The key, with its question for context. It is anchored to the code, so it goes stale with it."""
    if question.lesson:
        raise UptakeError(
            "already_known", f"{question.handle} was made from a lesson.", "`uptake recall` finds it."
        )
    if not questions.answers(project.store, question.id):
        raise UptakeError(
            "not_answered",
            f"{question.handle} has no answer of yours yet, so the expected one is hidden.",
            "Answer it first.",
        )
    question, _, retired = card_state(project, question, time.time())
    if retired:
        raise retired_error(question)
    place = question.path if question.symbol == "<module>" else f"{question.path}::{question.symbol}"
    return LessonDraft(
        question.key,
        context=question.text,
        anchors=[] if question.is_imported else [anchor_to(project, place, project.root)],
        source="question",
        session=question.session,
    )
