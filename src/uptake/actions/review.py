"""Bring back the cards that are due."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from itertools import islice

from uptake.core.spawn_worker import wake
from uptake.project import Project
from uptake.review.deck import Deck
from uptake.review.scheduling import queue_rewording
from uptake.store import cards, question_queue, questions
from uptake.store.questions import Question


@dataclass(frozen=True)
class Review:
    asked: list[Question]
    due: int  # afterwards, with those that `ahead` brings in
    due_now: int  # without them
    next_due: float | None


def review(
    project: Project,
    now: float,
    most: int | None = None,
    ahead: float = 0,
    session: str | None = None,
    ask: Callable[[Question], bool] | None = None,
) -> Review:
    """Cards open one by one until `ask` returns False, or without it all at once. A session gets one."""
    store, asked = project.store, []
    with closing(Deck(project, now)) as deck:
        if session:
            due = islice((card for card in deck.due(ahead) if not _just_tried(project, card, now)), 1)
        else:
            due = islice(deck.due(ahead), most or project.settings["review.max_cards"])
        if ask:
            for card in due:
                asked.append(_open(project, card, session))
                if not ask(asked[-1]):
                    break
        else:
            checked = list(due)  # before the store is held
            with store.writing():
                asked = [_open(project, card, session) for card in checked]
    if queue_rewording(project, now):
        wake(project.repo)
    left = cards.count_due(store, now, ahead)
    return Review(asked, left, cards.count_due(store, now) if ahead else left, cards.next_due(store, now))


def _just_tried(project: Project, question: Question, now: float) -> bool:
    """Its answer may not be graded yet, and one that was skipped or has been repeated makes way."""
    tried = questions.attempts(project.store, question.id)
    recent = bool(tried) and abs(now - tried[-1].at) < question_queue.FRESH
    return recent and (tried[-1].grade is None or len(tried) > 1)


def _open(project: Project, question: Question, session: str | None) -> Question:
    """The question, in the wording that this showing brings in."""
    question_queue.show_on_request(project.store, question, session, project.root, time.time())
    return question.but(text=questions.require(project.store, question.id).text)
