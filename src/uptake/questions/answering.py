"""Take an answer from someone who is waiting for the result."""

from __future__ import annotations

import time

from uptake.core.errors import UptakeError
from uptake.core.provider import current_provider
from uptake.project import Project
from uptake.questions.grading import can_grade, grade
from uptake.store import jobs, questions
from uptake.store.jobs import JobKind
from uptake.store.questions import Attempt, Question


def answer(project: Project, question: Question, text: str, confidence: int | None, now: float) -> Attempt:
    """Store the answer, then grade it if a model can. It is safe before any model is called."""
    store, graded = project.store, can_grade(project, question)
    with store.writing():
        attempt = questions.add_answer(store, question.id, None, text, now, confidence)
        if graded:  # the worker takes over if this process is interrupted
            patience = project.settings["model.timeout_seconds"] + 15
            jobs.enqueue(
                store, JobKind.GRADE_ANSWER, attempt.id, now, provider=current_provider(), delay=patience
            )
    if graded:
        try:
            grade(project, question, attempt)
            jobs.cancel(store, JobKind.GRADE_ANSWER, attempt.id)
        except UptakeError as error:
            project.warn(f"Your answer is saved, but not graded yet. {error}")
            jobs.enqueue(
                store, JobKind.GRADE_ANSWER, attempt.id, time.time(), provider=current_provider(), delay=10
            )
    return questions.find_attempt(store, attempt.id) or attempt
