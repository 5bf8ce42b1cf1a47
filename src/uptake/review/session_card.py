"""Have a due card ready for a session's next question slot."""

from __future__ import annotations

from contextlib import closing

from uptake.core.times import HOUR
from uptake.project import Project
from uptake.questions.budget import allows_one_soon
from uptake.review.deck import Deck
from uptake.review.scheduling import queue_rewording
from uptake.store import cards, change_log, question_queue, questions, state
from uptake.store.questions import Question
from uptake.store.sessions import Session

_LOOKED_AT = 20


def offer_card(project: Project, session: Session, now: float, starting: bool = False) -> None:
    """One about a file that the agent is in, if there is one. It gives way to a question about new work."""
    store, settings = project.store, project.settings
    someone_there = session.attended or settings["questions.unattended"]
    if (
        someone_there
        and not state.is_paused(store, session.id, now)
        and allows_one_soon(store, settings, now)
    ):
        with closing(Deck(project, now)) as deck:
            paths = cards.for_a_session(store, now)
            near = change_log.paths_worked_on(store, session.id, now - HOUR)
            due = [id for id, _, _ in cards.due(store, now, now) if id in paths]
            for id in sorted(due, key=lambda id: paths[id] not in near)[:_LOOKED_AT]:
                if question := deck.current(questions.require(store, id)):
                    _offer(deck, session, question, question.path in near)
                    break
    if starting and session.attended:
        queue_rewording(project, now)


def _offer(deck: Deck, session: Session, question: Question, nearby: bool) -> None:
    from uptake.questions.key_check import still_true

    project, now = deck.project, deck.now
    if seen := still_true(deck.bases, question):
        offer = question_queue.Offer(
            question=question.id,
            session=session.id,
            worktree=project.root,
            at=now,
            value=question_queue.NEARBY_CARD if nearby else question_queue.OTHER_CARD,
            line=question.line,
            fingerprint=seen.fingerprint,
        )
        question_queue.put(project.store, offer)
