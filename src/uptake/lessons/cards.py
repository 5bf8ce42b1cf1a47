"""Cards for the lessons that explain something. A model decides which do, and writes their questions."""

from __future__ import annotations

from collections.abc import Sequence

from uptake.core.plain_text import clean, one_line
from uptake.project import Project
from uptake.store import cards, proposals, questions
from uptake.store.cards import Card
from uptake.store.lessons import Lesson
from uptake.store.questions import Question

RECALL = "recall"
_MAX_QUESTION_CHARS = 400


def wanting_cards(project: Project, batch: Sequence[Lesson]) -> set[str]:
    """The ids of those that may become one. A rule is for the agent to follow, so it never does."""
    waiting = cards.lessons_without_card(project.store, [lesson.id for lesson in batch])
    rules = proposals.approved_rules(project.store)
    return {lesson.id for lesson in batch if lesson.id in waiting and lesson.handle not in rules}


def add_card(project: Project, lesson: Lesson, wording: str, now: float) -> None:
    """Unless the model left the question empty, or gave the answer away."""
    store, text = project.store, one_line(clean(wording))
    if not 0 < len(text) <= _MAX_QUESTION_CHARS or one_line(lesson.content).casefold() in text.casefold():
        return
    question = Question(
        at=now,
        session=lesson.session,  # so that a rewording goes to the provider that has seen it
        kind=RECALL,
        text=text,
        key=lesson.content,
        source=project.backend,
        path="",
        symbol="",
        digest=lesson.digest,
        body_digest="",
        start_line=0,
        line=0,
        code="",
        lesson=lesson.id,
    )
    with store.writing():
        if wanting_cards(project, [lesson]):  # another process may have made it meanwhile
            questions.add(store, question)
            due_at = min(now, lesson.revised_at) + cards.LESSON_DELAY
            cards.put(store, Card(question=question.id, due_at=due_at, stability=cards.LESSON_STABILITY))
