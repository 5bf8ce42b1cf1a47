"""Answer a question, skip it, or grade it yourself."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass

from uptake.core.errors import UptakeError
from uptake.core.provider import current_provider
from uptake.core.spawn_worker import wake
from uptake.project import Project
from uptake.questions.answering import model_may_see, needs_model, record_answer, record_skip
from uptake.store import cards, concerns, jobs, question_queue, questions, turns
from uptake.store.jobs import JobKind
from uptake.store.questions import MAX_ANSWER_CHARS as MAX_ANSWER_CHARS
from uptake.store.questions import Attempt, Question


@dataclass(frozen=True)
class Answered:
    question: Question
    attempt: Attempt


def answer(project: Project, id: str, text: str, confidence: int | None, now: float) -> Answered:
    """Store the answer, then wait for its grade if a model can give one. It is safe before that call."""
    from uptake.questions.grading import grade
    from uptake.review.answerable import answerable

    store, provider = project.store, current_provider()
    question = answerable(project, questions.require(store, id), now)
    by_model = needs_model(question, text, project.backend, project.settings)
    patience = project.settings["model.timeout_seconds"] + 15  # then the worker takes over from this process
    asked_in = question_queue.open_where(store, question.id)
    attempt = record_answer(
        store, question, text, confidence, now, for_worker=by_model, provider=provider, delay=patience
    )
    if by_model:
        try:
            grade(project, question, attempt)
            jobs.cancel(store, JobKind.GRADE_ANSWER, attempt.id)
        except UptakeError as error:
            project.warn(f"Your answer is saved, but not graded yet. {error}")
            jobs.enqueue(store, JobKind.GRADE_ANSWER, attempt.id, time.time(), provider=provider, delay=10)
    if asked_in:  # its agent was last told to keep the answer back
        turns.set_recap(store, asked_in, attempt.id, now)
    if jobs.pending(store, JobKind.GRADE_ANSWER):
        wake(project.repo)
    return Answered(question, questions.find_attempt(store, attempt.id) or attempt)


def suspicion(project: Project, question: Question) -> str | None:
    """Its open concern, for someone who has just answered or skipped."""
    return concerns.suspicion(project.store, question.id)


def takes_follow_ups(project: Project, question: Question) -> bool:
    return model_may_see(question, project.backend, project.settings)


def follow_up(project: Project, done: Answered, text: str, earlier: Sequence[tuple[str, str]]) -> str:
    """A model's reply to what the person asks about the key. Neither is stored."""
    from uptake.questions.follow_up import reply_to

    if not takes_follow_ups(project, done.question):
        raise UptakeError("no_model", "No model may see this question.", "`uptake doctor` names the model.")
    return reply_to(project, done.question, done.attempt, text, earlier)


def skip(project: Project, id: str, now: float) -> Question:
    question = questions.require(project.store, id)
    record_skip(project.store, question, now)
    return question


def override(
    project: Project, id: str, grade: int, now: float, note: str = "", needs_answer: bool = False
) -> Question:
    """A person may have answered in their head. Whoever speaks for them `needs_answer`."""
    question = questions.require(project.store, id)
    if needs_answer and not questions.answers(project.store, question.id):
        hint = "Pass on the user's answer with `answer_question` first."
        raise UptakeError("not_answered", f"{question.handle} has no answer yet.", hint)
    questions.override(project.store, question, grade, note, now)
    return question


def due_again(project: Project, question: Question, now: float) -> float | None:
    """In how many seconds it comes back, if it is not due."""
    from uptake.review.scheduling import refresh

    refresh(project.store, now)
    card = cards.find(project.store, question.id)
    return card.due_at - now if card and card.due_at > now else None
