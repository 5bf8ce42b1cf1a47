"""`answer`, `skip` and `override`."""

from __future__ import annotations

import click

from uptake.actions import answers
from uptake.cli.asking import conclude, say_skipped
from uptake.cli.framework import Data, Run, command, text_from
from uptake.cli.questions import attempt_data, question_data
from uptake.questions.labels import SCALE, grade_text


@command("answer", free_text=True)
@click.argument("id")
@click.argument("text", nargs=-1, required=True)
@click.option("--confidence", type=click.IntRange(1, 3), help="1 a guess, 2 fairly sure, 3 certain.")
def answer_command(run: Run, id: str, text: tuple[str, ...], confidence: int | None) -> Data:
    """Answer a question. A TEXT of "-" is read from stdin.

    \b
    uptake answer q-7f3a "It raises, because the list is empty by then."
    """
    done = answers.answer(run.project, id, text_from(text, answers.MAX_ANSWER_CHARS), confidence, run.now)
    conclude(run, done)
    told = {"key": done.question.key, "concern": answers.suspicion(run.project, done.question)}
    return question_data(done.question) | attempt_data(done.attempt) | told


@command("skip")
@click.argument("id")
def skip_command(run: Run, id: str) -> Data:
    """Pass on a question. It can still be answered later."""
    question = answers.skip(run.project, id, run.now)
    say_skipped(run, question)
    return {"id": question.handle, "outcome": "skipped", "concern": answers.suspicion(run.project, question)}


@command("override")
@click.argument("id")
@click.option("--grade", type=click.IntRange(0, 3), required=True, help=f"{SCALE}.")
@click.option("--note", default="", help="Why, for your own record.")
def override_command(run: Run, id: str, grade: int, note: str) -> Data:
    """Correct the grade of your latest answer, or give the first one."""
    question = answers.override(run.project, id, grade, run.now, note)
    run.say(f"{question.handle}: {grade_text(grade)}.")
    return {"id": question.handle, "grade": grade}
