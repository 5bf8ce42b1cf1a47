"""`answer`, `skip` and `override`."""

from __future__ import annotations

import click

from uptake.cli.framework import Data, Run, command, text_from
from uptake.cli.questions import attempt_data, question_data
from uptake.core.errors import UptakeError
from uptake.core.spawn_worker import wake
from uptake.questions.labels import GRADE_NAMES
from uptake.store import jobs, questions
from uptake.store.jobs import JobKind


@command("answer", free_text=True)
@click.argument("id")
@click.argument("text", nargs=-1, required=True)
@click.option("--confidence", type=click.IntRange(1, 3), help="1 a guess, 2 fairly sure, 3 certain.")
def answer_command(run: Run, id: str, text: tuple[str, ...], confidence: int | None) -> Data:
    """Answer a question. A TEXT of "-" is read from stdin.

    \b
    uptake answer q-7f3a "It raises, because the list is empty by then."
    """
    from uptake.cli.asking import conclude
    from uptake.questions.answering import answer
    from uptake.review.answerable import answerable

    question = questions.require(run.project.store, id)
    question = answerable(run.project, question, run.now)
    attempt = answer(run.project, question, text_from(text, questions.MAX_ANSWER_CHARS), confidence, run.now)
    conclude(run, question, attempt)
    if jobs.pending(run.project.store, JobKind.GRADE_ANSWER):
        wake(run.project.repo)
    return question_data(question) | attempt_data(attempt) | {"key": question.key}


@command("skip")
@click.argument("id")
def skip_command(run: Run, id: str) -> Data:
    """Pass on a question. It can still be answered later."""
    store = run.project.store
    question = questions.require(store, id)
    outcomes = {attempt.outcome for attempt in questions.attempts(store, question.id)}
    is_open = questions.is_open(store, question.id, run.now)
    if "answered" in outcomes and not is_open:
        message = f"{question.handle} is answered, so there is nothing to skip."
        raise UptakeError("closed", message, f"`uptake show {question.handle}` has your answer.")
    if is_open:
        questions.add_attempt(store, question.id, None, "skipped", run.now)
    run.say(f"{question.handle}: skipped.")
    return {"id": question.handle, "outcome": "skipped"}


@command("override")
@click.argument("id")
@click.option(
    "--grade", type=click.IntRange(0, 3), required=True, help="0 missed, 1 vague, 2 mostly right, 3 right."
)
@click.option("--note", default="", help="Why, for your own record.")
def override_command(run: Run, id: str, grade: int, note: str) -> Data:
    """Correct the grade of your latest answer, or give the first one."""
    store = run.project.store
    question = questions.require(store, id)
    questions.override(store, question, grade, note, run.now)
    run.say(f"{question.handle}: {grade}/3, {GRADE_NAMES[grade]}.")
    return {"id": question.handle, "grade": grade}
