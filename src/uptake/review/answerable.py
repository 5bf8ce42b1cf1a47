"""Check a question against its code when it is answered, which may be long after it was shown."""

from __future__ import annotations

import os
from contextlib import closing

from uptake.core.errors import UptakeError
from uptake.project import Project
from uptake.questions import grading
from uptake.questions.validity import (
    basis_touched,
    is_review,
    refuse_if_disproved,
    retired_error,
    untouched_since_shown,
)
from uptake.review.deck import Deck
from uptake.store import question_queue, questions, sessions, state
from uptake.store.questions import Question, is_disproved


def answerable(project: Project, question: Question, now: float) -> Question:
    """The question, where its code now is. Raises if it is retired."""
    store = project.store
    refuse_if_disproved(store, question)
    reviewing = is_review(store, question, now)
    if not reviewing and untouched_since_shown(store, question, project.root, now):
        return question
    with closing(Deck(project, now)) as deck:
        if placed := deck.current(question):
            return placed
        # A new question is about the code that was shown with it, but its helpers and tests were not.
        is_retired = reviewing or deck.bases.gave_way(question)
    if is_retired:
        question_queue.withdraw(store, question.id)
        raise retired_error(question)
    if questions.is_open(store, question.id, now):
        project.warn(f"The answer to {question.handle} is for the code that you were shown, and not today's.")
    return question


def grade_answer(project: Project, attempt_id: str, now: float) -> None:
    """It was asked for in so many words, so a pause does not hold it."""
    attempt = questions.find_attempt(project.store, attempt_id)
    if attempt and attempt.grade is None:
        question = questions.require(project.store, attempt.question)
        if not _turned_away(project, question, attempt.session, now):
            grading.grade_in_background(project, question, attempt)


def grade_possible_answers(project: Project, question_id: str, now: float) -> None:
    if typed := question_queue.candidates(project.store, question_id):
        question = questions.require(project.store, question_id)
        if not _turned_away(project, question, typed[0].session, now):
            grading.judge_possible_answers(project, question, now)


def _turned_away(project: Project, question: Question, session_id: str | None, now: float) -> bool:
    """Whether its key may have become false since it was shown. The person is told."""
    store = project.store
    session = sessions.find(store, session_id or "")
    root = session.worktree if session and os.path.isdir(session.worktree) else project.root
    in_doubt = is_review(store, question, now) or basis_touched(store, question, root, now)
    if not in_doubt and not is_disproved(store, question.id):
        return False
    try:
        answerable(project.in_worktree(root), question, now)
    except UptakeError as error:
        with store.writing():
            for candidate in question_queue.candidates(store, question.id):
                question_queue.drop_candidate(store, candidate)
            state.tell(store, session_id, f"uptake: {error}", now)
        return True
    return False
