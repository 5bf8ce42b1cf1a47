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
    goal: bool = False,
) -> Quiz | None:
    """None if unchecked code is asked for, by `unchecked`, `path` or `goal`, and there is none."""
    from uptake.questions.quiz import Quiz
    from uptake.review.scheduling import refresh

    quiz = Quiz(project, revision, session)
    refresh(project.store, now)  # what is checked follows from the cards
    if not (unchecked or path or goal):
        return quiz
    from uptake.actions.coverage import scope_of
    from uptake.questions.named import last_tried
    from uptake.review.coverage import UNDERSTOOD, coverage
    from uptake.review.goal import by_risk, goal_of

    scope = quiz.scope = scope_of(project, path, revision)
    listed, passed_over = coverage(project, now, scope, progress)
    for each in passed_over:
        if each.path == scope.path:
            project.warn(each.warning)
    if goal:
        left = goal_of(project, listed, now).to_ask
        quiz.chosen, quiz.unchecked = sorted(left, key=lambda each: last_tried(project.store, each)), []
    else:
        quiz.chosen = [
            each for each in listed if each.symbol.name == scope.symbol and each.state != UNDERSTOOD
        ]
        quiz.unchecked = [each for each in by_risk(listed) if not each.latest_card]
    return quiz if quiz.chosen or quiz.unchecked else None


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
