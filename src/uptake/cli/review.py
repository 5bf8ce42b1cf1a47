"""`review`."""

from __future__ import annotations

import math
import time
from collections.abc import Iterable
from contextlib import closing
from itertools import islice

import click

from uptake.cli.asking import how_to_answer, say_when_due, take_answer
from uptake.cli.framework import Data, Run, command
from uptake.cli.questions import question_data, show_question
from uptake.core.options import BUILTIN
from uptake.core.plain_text import count
from uptake.core.times import DAY, parse_duration, roughly, timestamp
from uptake.review.deck import Deck
from uptake.store import cards, jobs, question_queue, questions
from uptake.store.jobs import JobKind
from uptake.store.questions import Question

_FIRST_CARD = "Each question that you answer comes back here, and `uptake quiz` asks one."


@command("review")
@click.option("--ahead", metavar="TIME", help="Also what falls due within, say, 3d.")
@click.option(
    "--count", "most", type=click.IntRange(1, 1000), help="How many, at most. Default: review.max_cards."
)
@click.option("--session", metavar="ID", help="Open the next card in this conversation with an agent.")
def review_command(run: Run, ahead: str | None, most: int | None, session: str | None) -> Data:
    """Answer the questions that are due again, the most valuable first."""
    store, horizon = run.project.store, parse_duration(ahead) if ahead else 0
    with closing(Deck(run.project, run.now)) as deck:
        due = deck.due(horizon)
        if session:
            asked = _ask(run, islice((card for card in due if not _just_tried(run, card)), 1), session)
        else:
            asked = _ask(run, islice(due, most or run.project.settings["review.max_cards"]), None, most == 1)
    left, coming = cards.count_due(store, run.now, horizon), cards.next_due(store, run.now)
    if not asked:
        later = _when_next(coming - run.now) if coming else _FIRST_CARD
        run.say("Nothing else is due." if left else f"Nothing is due. {later}")
    elif run.interactive and not session:
        still_due = cards.count_due(store, run.now)
        run.say(
            f"\n{count(still_due, 'card')} can wait for another time."
            if still_due
            else "\nNothing else is due.",
            dim=True,
        )
    elif left > len(asked):
        run.say(f"\n{count(left - len(asked), 'more card')} can wait for another time.", dim=True)
    _reword_later(run)
    return {
        "questions": [question_data(question) for question in asked],
        "due": left,
        "next_due": coming and timestamp(coming),
    }


def _when_next(wait: float) -> str:
    return f"The next card is in {roughly(wait)}; --ahead {math.ceil(wait / DAY)}d asks it now."


def _ask(run: Run, due: Iterable[Question], session: str | None, with_code: bool = False) -> list[Question]:
    asked: list[Question] = []
    opened: Iterable[Question]
    if run.interactive:
        opened = (_open(run, card, session) for card in due)
    else:  # all are shown at once, so one commit serves
        due = list(due)
        with run.project.store.writing():
            opened = [_open(run, card, session) for card in due]
    for question in opened:
        run.say(end="\n" * bool(asked))
        asked.append(question)
        show_question(run, question, with_code=not session and (run.interactive or with_code))
        if session or not run.interactive:
            run.say(how_to_answer(run, question, session), dim=True)
        elif take_answer(run, question, explain=len(asked) == 1):
            say_when_due(run, question, "")
        else:
            break
    return asked


def _just_tried(run: Run, question: Question) -> bool:
    """Its answer may not be graded yet, and one that was skipped or has been repeated makes way."""
    tried = questions.attempts(run.project.store, question.id)
    recent = bool(tried) and abs(run.now - tried[-1].at) < question_queue.FRESH
    return recent and (tried[-1].grade is None or len(tried) > 1)


def _open(run: Run, question: Question, session: str | None) -> Question:
    """The question, in the wording that this showing brings in."""
    store, now = run.project.store, time.time()
    with store.writing():
        if session:
            offer = question_queue.Offer(
                question=question.id, session=session, worktree=run.project.root, at=now, line=question.line
            )
            question_queue.show(store, offer, False, now)
        else:
            question_queue.stop_waiting(store, question.id)
            questions.add_showing(store, question.id, None, False, now)
    return question.but(text=questions.require(store, question.id).text)


def _reword_later(run: Run) -> None:
    from uptake.core.provider import current_provider
    from uptake.core.spawn_worker import wake

    if run.project.backend != BUILTIN and cards.to_reword(run.project.store, run.now + cards.SOON, 1):
        jobs.enqueue(run.project.store, JobKind.REWORD_CARDS, "", run.now, provider=current_provider())
        wake(run.project.repo)
