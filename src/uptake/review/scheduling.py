"""Schedule cards with FSRS, from their attempts: an override repairs a card, and a skip is no review."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING

from uptake.core.options import BUILTIN
from uptake.core.provider import current_provider
from uptake.core.times import DAY
from uptake.project import Project
from uptake.store import cards, jobs, questions
from uptake.store.cards import PASS, Card
from uptake.store.database import Store
from uptake.store.jobs import JobKind
from uptake.store.questions import Attempt

if TYPE_CHECKING:
    import fsrs

CERTAIN = 3
_FADING = 0.8  # the chance of recall below which a pass is no longer trusted
_AFTER_CONFIDENT_MISS = DAY
_BATCH = 500


@cache
def _scheduler() -> fsrs.Scheduler:
    import fsrs

    # With no learning steps, intervals are whole days. With no fuzz, a replay gives the same card.
    return fsrs.Scheduler(learning_steps=(), relearning_steps=(), enable_fuzzing=False, maximum_interval=365)


def refresh(store: Store, now: float) -> None:
    """Bring the cards up to date with the grades. Hooks add grades, but cannot schedule."""
    outdated, reached = cards.outdated(store)
    ids = [*outdated, *cards.mistimed(store, now)]
    for start in range(0, len(ids), _BATCH):
        _scheduler()  # its import is too slow to hold the lock for
        with store.writing():
            for id in ids[start : start + _BATCH]:
                if card := replay(id, questions.attempts(store, id), cards.probe_at(store, id), now):
                    cards.put(store, card)
    if outdated:
        cards.note_replayed(store, reached)


def queue_rewording(project: Project, now: float) -> bool:
    """Have a model reword the cards that fall due soon. False if there is nothing to do."""
    if project.backend == BUILTIN or not cards.to_reword(project.store, now + cards.SOON, 1):
        return False
    jobs.enqueue(project.store, JobKind.REWORD_CARDS, "", now, provider=current_provider())
    return True


def replay(question: str, attempts: Sequence[Attempt], probe_at: float | None, now: float) -> Card | None:
    import fsrs

    graded = [attempt for attempt in attempts if attempt.grade is not None]
    if not graded:
        return None
    scheduler, card, times = _scheduler(), fsrs.Card(card_id=0), _times(graded, now)
    for attempt, at in zip(graded, times, strict=True):
        card, _ = scheduler.review_card(card, fsrs.Rating(_rating(attempt)), datetime.fromtimestamp(at, UTC))
    last, stability, due_at = graded[-1], card.stability or 1, card.due.timestamp()
    missed = (last.grade or 0) < PASS
    urgency = missed + (missed and last.confidence == CERTAIN)
    if urgency == 2:
        due_at = min(due_at, at + _AFTER_CONFIDENT_MISS)
    if probe_at and at < probe_at:  # more practice before the probe would spoil the comparison
        due_at = probe_at
    decay = -scheduler.parameters[20]
    days = stability * (_FADING ** (1 / decay) - 1) / (0.9 ** (1 / decay) - 1)
    return Card(
        question=question,
        due_at=due_at,
        fades_at=at + days * DAY,
        stability=stability,
        reviewed_at=at,
        grade=last.grade,
        urgency=urgency,
        replay_at=last.at if last.at > now else None,
    )


def _times(attempts: Sequence[Attempt], now: float) -> list[float]:
    """These run forwards and end by now, whatever the clock did. One in the future joins the next."""
    times = [now]
    for attempt in reversed(attempts):
        times.append(attempt.at if attempt.at <= now else times[-1])
    return list(accumulate(reversed(times[1:]), max))


def _rating(attempt: Attempt) -> int:
    """Again, Hard, Good or Easy. A right guess is weak evidence, and being rightly certain is strong."""
    if (attempt.grade or 0) < PASS:
        return 1
    if attempt.grade == PASS or attempt.confidence == 1:
        return 2
    return 4 if attempt.confidence == CERTAIN else 3
