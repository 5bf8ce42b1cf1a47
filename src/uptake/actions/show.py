"""Find one record by its id, with what belongs to it."""

from __future__ import annotations

from dataclasses import dataclass

from uptake.core.errors import UptakeError
from uptake.core.paths import is_private
from uptake.project import Project
from uptake.store import concerns, proofs, question_queue, questions, sessions, signals
from uptake.store.concerns import ConcernState
from uptake.store.lessons import Lesson
from uptake.store.proofs import NAMED as NAMED
from uptake.store.questions import Attempt, Question, is_disproved


@dataclass(frozen=True)
class QuestionRecord:
    question: Question
    attempts: list[Attempt]
    unjudged: list[str]  # prompts that were typed after it
    due: float | None
    retired: bool
    # There is neither before an answer, or once it is retired.
    key: str | None
    proof: proofs.Proof | None
    concern: ConcernState | None
    suspicion: str | None  # none before an answer or a skip


@dataclass(frozen=True)
class SignalRecord:
    signal: signals.Signal
    session_number: int | None


def show(project: Project, id: str, now: float) -> QuestionRecord | Lesson | SignalRecord:
    store = project.store
    if question := questions.find(store, id):
        from uptake.review.deck import card_state

        question, due, retired = card_state(project, question, now)
        retired = retired or is_disproved(store, question.id)
        attempts = questions.attempts(store, question.id)
        if retired:  # a model's feedback repeats the key
            attempts = [
                each if each.grader == questions.PERSON else each.but(feedback="") for each in attempts
            ]
        unjudged = [typed.text for typed in question_queue.candidates(store, question.id)]
        is_told = not retired and any(attempt.is_answer for attempt in attempts)
        key, proof = (question.key, proofs.find(store, question.id)) if is_told else (None, None)
        if is_private(question.path, project.settings["privacy.ignore"]):
            question = question.but(code="")
        concern, suspicion = _concern(project, question, now)
        return QuestionRecord(question, attempts, unjudged, due, retired, key, proof, concern, suspicion)
    from uptake.lessons import edit

    if lesson := edit.find(project, id):
        return lesson
    if (signal := signals.find(store, id)) and signal.quote:  # a purge leaves none
        return SignalRecord(signal, sessions.number_of(store, signal.session))
    hint = "`uptake status` lists open questions, `uptake recall` lessons, and `uptake scan` notes."
    raise UptakeError("not_found", f"There is no question, lesson or note {id!r}.", hint)


def _concern(project: Project, question: Question, now: float) -> tuple[ConcernState | None, str | None]:
    concern = concerns.find(project.store, question.id)
    if concern is None or concern.state != ConcernState.OPEN:
        return concern.state if concern else None, None
    from uptake.questions.concern_check import open_concerns

    for standing in open_concerns(project, now):
        if standing.question.id == question.id:
            return ConcernState.OPEN, standing.text
    return ConcernState.FIXED, None
