"""`show`: one record in full."""

from __future__ import annotations

import time

import click

from uptake.cli.framework import Data, Run, command
from uptake.cli.questions import attempt_data, question_data, show_question
from uptake.core.errors import UptakeError
from uptake.core.times import timestamp
from uptake.questions.labels import GRADE_NAMES
from uptake.store import proofs, question_queue, questions, sessions, signals
from uptake.store.questions import Question
from uptake.store.signals import Signal


@command("show")
@click.argument("id")
def show_command(run: Run, id: str) -> Data:
    """Show a question with your answers, a lesson with its history, or a signal.

    There is no key before an answer.
    """
    if question := questions.find(run.project.store, id):
        return {"question": _question(run, question)}
    from uptake.cli.show_lesson import in_full
    from uptake.lessons import edit

    if lesson := edit.find(run.project, id):
        return {"lesson": in_full(run, lesson)}
    if (signal := signals.find(run.project.store, id)) and signal.quote:  # a purge leaves none
        return {"signal": _signal(run, signal)}
    hint = "`uptake status` lists open questions, `uptake recall` lessons, and `uptake scan` signals."
    raise UptakeError("not_found", f"There is no question, lesson or signal {id!r}.", hint)


def _signal(run: Run, signal: Signal) -> Data:
    from uptake.cli.lessons import when
    from uptake.cli.signals import show_signal, signal_data

    show_signal(run, signal)
    rows = {
        "Quote": signal.quote != signal.text and signal.quote,
        "Task": signal.detail.get("prompt"),
        "Session": sessions.number_of(run.project.store, signal.session) or signal.session,
        "Captured": f"{when(signal.at)}, by {signal.found_by}",
        "State": signal.state,
        "Outcome": ": ".join(filter(None, (signal.outcome, signal.hindsight))),
    }
    run.table([(name, value) for name, value in rows.items() if value])
    return signal_data(signal)


def _question(run: Run, question: Question) -> Data:
    from uptake.review.deck import standing

    question, due, retired = standing(run.project, question, run.now)
    attempts = questions.attempts(run.project.store, question.id)
    unjudged = [candidate.text for candidate in question_queue.candidates(run.project.store, question.id)]
    answered = any(attempt.outcome == "answered" for attempt in attempts)
    show_question(run, question)
    for attempt in attempts:
        run.say(time.strftime("\n%Y-%m-%d %H:%M", time.localtime(attempt.at)), end="  ", dim=True)
        run.say("skipped" if attempt.outcome == "skipped" else attempt.answer or "(no written answer)")
        if attempt.grade is not None:
            grade = f"{attempt.grade}/3, {GRADE_NAMES[attempt.grade]} ({attempt.grader})."
            run.paragraph(f"{grade} {attempt.feedback}".strip())
        elif attempt.outcome == "answered":
            run.say(f"Not graded yet. To grade it yourself: uptake override {question.handle} --grade 0-3")
    for text in unjudged:
        run.say(f"\nTyped after it, and not yet judged: {text}")
    key = f"\n{'Old key' if retired else 'Key'}: {question.key}"
    run.paragraph(key if answered else f'\nuptake answer {question.handle} "…"')
    proof = proofs.find(run.project.store, question.id) if answered else None
    if proof and len(proof.failed) > proofs.NAMED:
        run.say("All that failed:")
        run.table([(name,) for name in proof.failed])
    if retired:
        run.say("Retired: what it asks about has changed.", dim=True)
    elif due:
        run.say(time.strftime("Due again on %Y-%m-%d.", time.localtime(due)), dim=True)
    status = "answered" if answered else "skipped" if attempts else "open"
    details: Data = {
        "status": status,
        "code": question.code,
        "attempts": list(map(attempt_data, attempts)),
        "unjudged": unjudged,
        "due": due and timestamp(due),
        "retired": retired,
    }
    if proof:
        details["proof"] = {"outcome": proof.outcome, "failed": proof.failed}
    return question_data(question) | details | ({"key": question.key} if answered else {})
