"""Recall questions from lessons, and lessons from missed questions."""

from __future__ import annotations

import time

from uptake.core.errors import UptakeError
from uptake.core.options import BUILTIN
from uptake.lessons.drafts import LessonDraft
from uptake.project import Project
from uptake.questions.validity import retired_error
from uptake.review.lesson_questions import question_on
from uptake.store import cards, lessons, questions
from uptake.store.cards import Card
from uptake.store.questions import Question

RECALL = "recall"
_AT_A_TIME = 50


def add_cards(project: Project, now: float) -> None:
    store = project.store
    with store.writing():  # another process may be making the same ones
        for lesson in lessons.numbered(store, cards.lessons_without_card(store, _AT_A_TIME)):
            question = Question(
                at=now,
                kind=RECALL,
                text=question_on(lesson.content, lesson.title),
                key=lesson.content,
                source=BUILTIN,
                path="",
                symbol="",
                digest=lesson.digest,
                body_digest="",
                start_line=0,
                line=0,
                code="",
                lesson=lesson.id,
            )
            questions.add(store, question)
            due_at = min(now, lesson.revised_at) + cards.LESSON_DELAY
            cards.put(store, Card(question=question.id, due_at=due_at, stability=cards.LESSON_STABILITY))


def draft_from(project: Project, question: Question) -> LessonDraft:
    """The key, with its question for context. It is anchored to the code, so it goes stale with it."""
    from uptake.lessons.anchoring import anchor_to
    from uptake.review.deck import standing

    if question.lesson:
        raise UptakeError(
            "already_known", f"{question.handle} was made from a lesson.", "`uptake recall` finds it."
        )
    if not questions.answers(project.store, question.id):
        raise UptakeError(
            "not_answered", f"{question.handle} has no answer yet, so its key is hidden.", "Answer it first."
        )
    question, _, retired = standing(project, question, time.time())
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
