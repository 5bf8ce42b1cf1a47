"""`show`: one record in full."""

from __future__ import annotations

import time

import click

from uptake.actions.concerns import ConcernState
from uptake.actions.show import NAMED, QuestionRecord, SignalRecord, show
from uptake.cli.framework import Data, Run, command
from uptake.cli.questions import attempt_data, question_data, show_question
from uptake.core.times import timestamp
from uptake.questions.labels import grade_text
from uptake.questions.suspicion import suspicion_text


@command("show")
@click.argument("id")
def show_command(run: Run, id: str) -> Data:
    """Show a question with your answers, a lesson with its history, or a note.

    The expected answer is hidden until you have given yours.
    """
    found = show(run.project, id, run.now)
    if isinstance(found, QuestionRecord):
        return {"question": _question(run, found)}
    if isinstance(found, SignalRecord):
        return {"signal": _signal(run, found)}
    from uptake.cli.show_lesson import in_full

    return {"lesson": in_full(run, found)}


def _signal(run: Run, found: SignalRecord) -> Data:
    from uptake.cli.lessons import when
    from uptake.cli.signal_data import signal_data
    from uptake.cli.signals import show_signal

    signal = found.signal
    show_signal(run, signal)
    rows = {
        "Quote": signal.quote != signal.text and signal.quote,
        "Task": signal.detail.get("prompt"),
        "Session": found.session_number or signal.session,
        "Captured": f"{when(signal.at)}, by {signal.found_by}",
        "State": signal.state,
        "Outcome": ": ".join(filter(None, (signal.outcome, signal.hindsight))),
    }
    run.table([(name, value) for name, value in rows.items() if value])
    return signal_data(signal)


def _question(run: Run, found: QuestionRecord) -> Data:
    question, proof = found.question, found.proof
    show_question(run, question)
    for attempt in found.attempts:
        run.say(time.strftime("\n%Y-%m-%d %H:%M", time.localtime(attempt.at)), end="  ", dim=True)
        run.say(attempt.answer or "(no written answer)" if attempt.is_answer else "skipped")
        if attempt.grade is not None:
            run.paragraph(f"{grade_text(attempt.grade)} ({attempt.grader}). {attempt.feedback}".strip())
        elif attempt.is_answer:
            run.say(f"Not graded yet. To grade it yourself: uptake override {question.handle} --grade 0-3")
    for text in found.unjudged:
        run.say(f"\nTyped after it, and not yet judged: {text}")
    data = question_data(question) | {
        "status": "skipped" if found.attempts else "open",
        "code": question.code,
        "attempts": list(map(attempt_data, found.attempts)),
        "unjudged": found.unjudged,
        "due": found.due and timestamp(found.due),
        "retired": found.retired,
        "concern": found.concern and {"state": found.concern, "text": found.suspicion},
    }
    if any(attempt.is_answer for attempt in found.attempts):
        data |= {"status": "answered", "key": found.key}
    if found.key is not None:
        run.paragraph(f"\nExpected answer: {found.key}")
    elif not found.retired:
        run.paragraph(f'\nuptake answer {question.handle} "…"')
    if proof:
        data["proof"] = {"outcome": proof.outcome, "failed": proof.failed}
        if len(proof.failed) > NAMED:
            run.say("All that failed:")
            run.table([(name,) for name in proof.failed])
    if found.suspicion:
        run.paragraph(f"\n{suspicion_text(question, found.suspicion, in_conversation=False)}", fg="yellow")
    elif found.concern and found.concern != ConcernState.OPEN:
        run.say(f"\nIts possible bug is closed, as {found.concern.in_words}.", dim=True)
    if found.retired:
        is_false = found.concern == ConcernState.NOT_REPRODUCED
        cause = "what it claims did not reproduce" if is_false else "the code that it rests on has changed"
        run.say(f"\nWithdrawn: {cause}, so the expected answer is not shown.", dim=True)
    elif found.due:
        run.say(time.strftime("Due again on %Y-%m-%d.", time.localtime(found.due)), dim=True)
    return data
