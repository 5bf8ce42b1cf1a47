"""Ask for questions about a change, about unchecked code, or about what the tests would catch."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from uptake.core.redaction import redact
from uptake.project import Project
from uptake.store import question_queue
from uptake.store.questions import Question

if TYPE_CHECKING:
    from uptake.questions.mutation.plan import FaultPlan
    from uptake.questions.quiz import Quiz


@dataclass(frozen=True)
class ProvedQuiz:
    command: str  # redacted
    plan: FaultPlan
    questions: list[Question]  # stored, and not yet shown


def start(
    project: Project,
    now: float,
    revision: str | None = None,
    path: str | None = None,
    unchecked: bool = False,
    session: str | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Quiz | None:
    """None if unchecked code is asked for, by `unchecked` or `path`, and there is none."""
    from uptake.questions.quiz import Quiz
    from uptake.review.scheduling import refresh

    quiz = Quiz(project, revision, session)
    refresh(project.store, now)  # what is checked follows from the cards
    if not unchecked and not path:
        return quiz
    from uptake.actions.coverage import scope_of

    quiz.scope, quiz.progress = scope_of(project, path, revision), progress
    return quiz if quiz.unchecked else None


def by_tests(
    project: Project, revision: str | None, count: int, dry_run: bool, report: Callable[[str], None]
) -> ProvedQuiz | None:
    """Plant faults and run the tests on them. None if no changed line can take a new fault."""
    from uptake.questions.mutation.plan import plan
    from uptake.questions.mutation.trials import command_of, prove

    command = redact(command_of(project))
    if (planned := plan(project, revision)) is None:
        return None
    return ProvedQuiz(command, planned, [] if dry_run else prove(project, planned, count, report))


def ask_in_turn(project: Project, found: list[Question], ask: Callable[[Question], bool]) -> None:
    """Once `ask` returns False, the rest wait for the next quiz."""
    for question in found:
        question_queue.show_on_request(project.store, question, None, project.root, time.time())
        if not ask(question):
            break
