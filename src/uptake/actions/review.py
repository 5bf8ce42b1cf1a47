"""Bring back the cards that are due."""

from __future__ import annotations

import time
from collections.abc import Callable, Container, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice

from uptake.core.spawn_worker import wake
from uptake.core.times import DAY
from uptake.project import Project
from uptake.review.deck import Deck
from uptake.review.due import count_due
from uptake.review.scheduling import queue_rewording
from uptake.store import cards, question_queue, questions
from uptake.store.questions import Question

_WORTH_CHECKING = 200  # cards that are left. A longer backlog is counted as it stood at its last check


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
                asked.append(bring_up(project, card, session))
                if not ask(asked[-1]):
                    break
        else:
            checked = list(due)  # before the store is held
            with store.writing():
                asked = [bring_up(project, card, session) for card in checked]
    if queue_rewording(project, now):
        wake(project.repo)
    left = cards.count_due(store, now, ahead)
    if 0 < left <= _WORTH_CHECKING:
        left = count_due(project, now, ahead)
    return Review(asked, left, cards.count_due(store, now) if ahead else left, cards.next_due(store, now))


def review_one(
    project: Project, now: float, but: Container[str], ask: Callable[[Question], bool]
) -> Sequence[float] | None:
    """Ask the most valuable card that is not in `but`. Returns the `worth` of the one after it."""
    with closing(Deck(project, now)) as deck:
        due = (card for card in deck.due() if card.id not in but)
        if card := next(due, None):
            ask(bring_up(project, card, None))
        following = next(due, None)
    if queue_rewording(project, now):
        wake(project.repo)
    found = following and cards.find(project.store, following.id)
    return cards.worth(found) if found else None


def value_of(worth: Sequence[float], now: float) -> tuple[bool, float]:
    """Whether a card was missed, and a number that puts those of all projects in one deck's order."""
    urgency, since, stability = worth
    overdue = max(0, now - since) / DAY / stability
    return urgency > 0, urgency + overdue / (1 + overdue)


def _just_tried(project: Project, question: Question, now: float) -> bool:
    """Its answer may not be graded yet, and one that was skipped or has been repeated makes way."""
    tried = questions.attempts(project.store, question.id)
    recent = bool(tried) and abs(now - tried[-1].at) < question_queue.FRESH
    return recent and (tried[-1].grade is None or len(tried) > 1)


def bring_up(project: Project, question: Question, session: str | None) -> Question:
    """The question, in the wording that this showing brings in."""
    question_queue.show_on_request(project.store, question, session, project.root, time.time())
    return question.but(text=questions.require(project.store, question.id).text)
