"""Recall questions from lessons."""

from __future__ import annotations

from uptake.core.options import BUILTIN
from uptake.project import Project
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
