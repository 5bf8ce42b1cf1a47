"""Check a question against its code when it is answered, which may be long after it was shown."""

from __future__ import annotations

from contextlib import closing

from uptake.project import Project
from uptake.questions.validity import is_about_today, is_untouched, retired_error
from uptake.review.deck import Deck
from uptake.store import question_queue, questions
from uptake.store.questions import Question


def answerable(project: Project, question: Question, now: float) -> Question:
    """The question, where its code now is. Raises if it is retired."""
    store = project.store
    is_review = is_about_today(store, question, now)
    if not is_review and is_untouched(store, question, project.root, now):
        return question
    with closing(Deck(project, now)) as deck:
        if placed := deck.current(question):
            return placed
    if is_review:
        question_queue.withdraw(store, question.id)
        raise retired_error(question)
    if questions.is_open(store, question.id, now):
        project.warn(f"The key of {question.handle} is for the code that you were shown, and not today's.")
    return question
