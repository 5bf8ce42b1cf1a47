"""Put a question to someone at a terminal."""

from __future__ import annotations

import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import click

from uptake.actions import answers
from uptake.cli.framework import Run
from uptake.cli.questions import show_question
from uptake.cli.status_line import status_line
from uptake.core.errors import UptakeError
from uptake.core.options import BUILTIN
from uptake.core.times import roughly
from uptake.questions.answering import is_skip, read_grade, split_confidence
from uptake.questions.labels import SCALE, grade_text, is_worth_a_lesson
from uptake.questions.outcome import CONCERN, NEXT_STEP, VERDICT, outcome

if TYPE_CHECKING:
    from uptake.store.questions import Question

STOP_WORDS = ("stop", "quit", "exit", "q")
_FOLLOW_UP = "Ask a follow-up, type 0-3 to change the grade, or press Enter: "
_HOW = (
    'Two sentences are enough. Type "skip", or press Enter to leave it for later.\n'
    "If you like, end with !1 for a guess, !2 if fairly sure or !3 if certain."
)


def read_reply(run: Run, prompt: str) -> str:
    """Empty, and noted in `run`, for a word that asks to stop and at the end of input."""
    if (typed := read_line(prompt)).lower() not in STOP_WORDS:
        return typed
    run.wants_to_stop = True
    return ""


def read_line(prompt: str) -> str:
    """The end of input reads as a word that asks to stop."""
    # With it a line can be edited, and can be longer than the terminal's own buffer.
    with suppress(ImportError):
        import readline

        # A pasted answer of several lines stays one answer, and none of it reaches the shell.
        if sys.platform != "win32" and "libedit" not in (readline.__doc__ or ""):
            readline.parse_and_bind("set enable-bracketed-paste on")
    try:
        with status_line.paused():
            return input(prompt).strip()
    except EOFError:
        click.echo()
        return STOP_WORDS[0]


@dataclass
class Asker:
    """Shows one question after another, and takes each answer if someone is there to type it."""

    run: Run
    session: str | None = None
    with_code: bool = True
    comes_back: str = ", in `uptake review`"
    how: str = _HOW
    asked: list[Question] = field(default_factory=list)

    @property
    def is_stopped(self) -> bool:
        """The person has said that they want no more."""
        return self.run.wants_to_stop

    @is_stopped.setter
    def is_stopped(self, value: bool) -> None:
        self.run.wants_to_stop = value

    def ask(self, question: Question) -> bool:
        """False if the person left it for later, or wants no more."""
        run = self.run
        if self.asked:
            run.say()
        self.asked.append(question)
        show_question(
            run, question, with_code=self.with_code or bool(self.session), briefly=bool(self.session)
        )
        if self.session or not run.interactive:
            run.say(how_to_answer(run, question, self.session), dim=True)
            return True
        if len(self.asked) == 1:
            run.paragraph(self.how, dim=True)
        if not _take_answer(run, question):
            return False
        if wait := answers.due_again(run.project, question, time.time()):
            run.say(f"It comes back in {roughly(wait)}{self.comes_back}.", dim=True)
        return not run.wants_to_stop


def how_to_answer(run: Run, question: Question, session: str | None) -> str:
    if not session:
        return f'\nuptake answer {question.handle} "…"   or   uptake skip {question.handle}'
    how = "Answer with /uptake:answer <text>" if run.project.backend == BUILTIN else "Type your answer"
    return f'\n{how}, or type "skip".'


def _take_answer(run: Run, question: Question) -> bool:
    while text := read_reply(run, "> "):
        try:
            if is_skip(text):
                answers.skip(run.project, question.id, time.time())
                say_skipped(run, question)
                return True
            answered = answers.answer(run.project, question.id, *split_confidence(text), time.time())
        except UptakeError as error:
            run.say(str(error), fg="yellow")
            if error.code in ("retired", "closed"):
                return True
        else:
            conclude(run, answered)
            return True
    run.say(f'It stays open: uptake answer {question.handle} "…"')
    return False


def say_skipped(run: Run, question: Question) -> None:
    concern = answers.suspicion(run.project, question)
    for part in outcome(question, None, in_conversation=False, concern=concern):
        if part.kind == CONCERN:
            run.paragraph(f"\n{part.text}", fg="yellow")
        else:
            run.paragraph(f"{question.handle}: {part.text}")


def conclude(run: Run, answered: answers.Answered) -> None:
    """Show the grade and the key. Someone who is there can then grade themselves, or ask about it."""
    question, grade = answered.question, answered.attempt.grade
    run.show_warnings()
    concern = answers.suspicion(run.project, question)
    parts = outcome(question, answered.attempt, in_conversation=False, concern=concern)
    for part in parts:
        if part.kind == VERDICT:
            colour = None if grade is None else "green" if grade >= 2 else "yellow"
            run.paragraph(part.text[:1].upper() + part.text[1:], fg=colour)
        elif part.kind == CONCERN:
            run.paragraph(f"\n{part.text}\n", fg="yellow")
        elif part.kind != NEXT_STEP:
            run.paragraph(part.text)
    if run.interactive:
        while grade is None and (typed := read_reply(run, f"Your grade ({SCALE}): ")):
            grade = _take_grade(run, question, typed)
        if grade is not None and answers.takes_follow_ups(run.project, question):
            grade = _take_follow_ups(run, answered, grade)
    if grade is None or not run.interactive:
        for part in parts:
            if part.kind == NEXT_STEP:
                run.say(part.text, dim=True)
    elif is_worth_a_lesson(question, grade) and not concern and not run.wants_to_stop:
        _offer_lesson(run, question)


def _take_grade(run: Run, question: Question, typed: str) -> int | None:
    if (grade := read_grade(typed)) is not None:
        answers.override(run.project, question.id, grade, time.time())
        run.say(f"Recorded: {grade_text(grade)}.")
    return grade


def _take_follow_ups(run: Run, answered: answers.Answered, grade: int) -> int:
    """Returns the grade that stands."""
    earlier: list[tuple[str, str]] = []
    while typed := read_reply(run, _FOLLOW_UP):
        if (own := _take_grade(run, answered.question, typed)) is not None:
            return own
        try:
            reply = answers.follow_up(run.project, answered, typed, earlier)
        except UptakeError as error:
            run.say(str(error), fg="yellow")
        else:
            earlier.append((typed, reply))
            run.paragraph(reply)
    return grade


def _offer_lesson(run: Run, question: Question) -> None:
    if read_reply(run, "Keep that answer as a lesson for the agent? [y/N] ").lower() in ("y", "yes"):
        from uptake.actions.lessons import draft_of, remember

        project, now = run.project, time.time()
        try:
            saved = remember(project, draft_of(project, now, None, question=question.id), now)
            run.say(f"Remembered {saved.view.lesson.handle}.")
        except UptakeError as error:
            run.say(str(error), fg="yellow")
