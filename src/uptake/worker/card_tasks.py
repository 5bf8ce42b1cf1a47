"""The jobs that look after cards."""

from __future__ import annotations

import os
from contextlib import suppress

from uptake.core.errors import UptakeError
from uptake.core.options import BUILTIN
from uptake.core.provider import current_provider
from uptake.models.backend import ModelError
from uptake.project import Project
from uptake.questions.validity import is_about_today
from uptake.store import cards, jobs, question_queue, questions, sessions, state
from uptake.store.jobs import Job, JobKind


def run(project: Project, job: Job, now: float) -> None:
    if job.kind == JobKind.REWORD_CARDS:
        from uptake.review.rewording import reword

        with suppress(ModelError):  # the card can be asked in its old words
            if not state.is_paused(project.store, None, now):
                reword(project.in_worktree(project.root), now)
    elif (session := sessions.find(project.store, job.key)) and os.path.isdir(session.worktree):
        from uptake.review.session_card import offer_card

        project = project.in_worktree(session.worktree)
        offer_card(project, session, now)
        starting = job.payload == "start" and session.attended and project.backend != BUILTIN
        if starting and cards.to_reword(project.store, now + cards.SOON, 1):
            jobs.enqueue(project.store, JobKind.REWORD_CARDS, "", now, provider=current_provider())


def turns_away(project: Project, job: Job, now: float) -> bool:
    """Whether a job would grade a card whose code has changed since it was shown. The person is told."""
    store = project.store
    attempt = questions.find_attempt(store, job.key) if job.kind == JobKind.GRADE_ANSWER else None
    typed = [attempt] if attempt else question_queue.candidates(store, job.key)
    question = questions.find(store, typed[0].question) if typed else None
    if (
        question is None
        or (attempt and attempt.grade is not None)
        or not is_about_today(store, question, now)
    ):
        return False
    from uptake.review.answerable import answerable

    session = sessions.find(store, typed[0].session or "")
    root = session.worktree if session and os.path.isdir(session.worktree) else project.root
    try:
        answerable(project.in_worktree(root), question, now)
    except UptakeError as error:
        with store.writing():
            for candidate in question_queue.candidates(store, question.id):
                question_queue.drop_candidate(store, candidate)
            state.tell(store, typed[0].session, f"uptake: {error}", now)
        return True
    return False
