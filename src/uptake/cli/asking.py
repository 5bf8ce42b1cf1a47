"""Put a question to someone at a terminal."""

from __future__ import annotations

import sys
import time
from contextlib import suppress

import click

from uptake.cli.framework import Run
from uptake.cli.questions import SCALE, show_result
from uptake.core.errors import UptakeError
from uptake.core.options import BUILTIN
from uptake.core.times import roughly
from uptake.questions.labels import GRADE_NAMES, lesson_hint
from uptake.questions.typed_answer import is_skip, split_confidence
from uptake.store import cards, questions
from uptake.store.cards import PASS
from uptake.store.questions import Attempt, Question

_HOW = (
    'Two sentences are enough. Type "skip", or press Enter to leave it for later.\n'
    "If you like, end with !1 for a guess, !2 if fairly sure or !3 if certain."
)


def _read(prompt: str) -> str:
    """Empty at the end of input."""
    # With it a line can be edited, and can be longer than the terminal's own buffer.
    with suppress(ImportError):
        import readline

        # A pasted answer of several lines stays one answer, and none of it reaches the shell.
        if sys.platform != "win32" and "libedit" not in (readline.__doc__ or ""):
            readline.parse_and_bind("set enable-bracketed-paste on")
    try:
        return input(prompt).strip()
    except EOFError:
        click.echo()
        return ""


def how_to_answer(run: Run, question: Question, session: str | None) -> str:
    if not session:
        return f'\nuptake answer {question.handle} "…"   or   uptake skip {question.handle}'
    how = "Answer with /uptake:answer <text>" if run.project.backend == BUILTIN else "Type your answer"
    return f'\n{how}, or type "skip".'


def take_answer(run: Run, question: Question, explain: bool = True) -> bool:
    """False if the person left it for later."""
    if explain:
        run.paragraph(_HOW, dim=True)
    while text := _read("> "):
        if is_skip(text):
            questions.add_attempt(run.project.store, question.id, None, "skipped", time.time())
            run.say("Skipped.")
            return True
        from uptake.questions.answering import answer  # the prompt does not wait for these imports
        from uptake.review.answerable import answerable

        try:
            question = answerable(run.project, question, time.time())
        except UptakeError as error:
            run.say(str(error), fg="yellow")
            return True
        try:
            attempt = answer(run.project, question, *split_confidence(text), time.time())
        except UptakeError as error:
            run.say(str(error), fg="yellow")
        else:
            conclude(run, question, attempt)
            return True
    run.say(f'It stays open: uptake answer {question.handle} "…"')
    return False


def say_when_due(run: Run, question: Question, how: str = ", in `uptake review`") -> None:
    from uptake.review.scheduling import refresh

    store, now = run.project.store, time.time()
    refresh(store, now)
    if (card := cards.find(store, question.id)) and card.due_at > now:
        run.say(f"It comes back in {roughly(card.due_at - now)}{how}.", dim=True)


def conclude(run: Run, question: Question, attempt: Attempt) -> None:
    """Show the grade and the key. With no grade, the person gives their own."""
    run.show_warnings()
    show_result(run, question, attempt)
    if attempt.grade is not None:
        _offer_lesson(run, question, attempt.grade)
        return
    while run.interactive and (typed := _read(f"Your grade ({SCALE}): ").removesuffix("/3")):
        if typed in ("0", "1", "2", "3"):
            questions.override(run.project.store, question, int(typed), "", time.time())
            run.say(f"Recorded: {typed}/3, {GRADE_NAMES[int(typed)]}.")
            _offer_lesson(run, question, int(typed))
            return
    run.say(f"Grade yourself ({SCALE}): uptake override {question.handle} --grade 0-3")


def _offer_lesson(run: Run, question: Question, grade: int) -> None:
    if grade >= PASS or question.lesson:
        return
    if not run.interactive:
        run.say(lesson_hint(question), dim=True)
    elif _read("Keep the key as a lesson for the agent? [y/N] ").lower() in ("y", "yes"):
        from uptake.lessons.edit import remember
        from uptake.review.lesson_cards import draft_from

        try:
            lesson, _ = remember(run.project, draft_from(run.project, question), time.time())
            run.say(f"Remembered {lesson.handle}.")
        except UptakeError as error:
            run.say(str(error), fg="yellow")
