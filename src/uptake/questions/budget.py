"""How often the person may be asked a question that they did not ask for."""

from __future__ import annotations

from uptake.core.times import HOUR, MINUTE
from uptake.store import question_queue, questions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from uptake.core.settings import Settings
    from uptake.store.database import Store


def next_question_at(store: Store, settings: Settings, now: float) -> float:
    """When the budget next allows a question: `now`, later, or infinity."""
    per_hour, gap = settings["questions.per_hour"], settings["questions.min_gap_minutes"] * MINUTE
    if per_hour == 0:
        return float("inf")
    shown = questions.unasked_showings(store, now - max(HOUR, gap), now)
    after_gap = shown[0] + gap if shown and gap else now
    after_hour = shown[per_hour - 1] + HOUR if len(shown) >= per_hour else now
    return max(now, after_gap, after_hour)


def allows_one_soon(store: Store, settings: Settings, now: float) -> bool:
    return next_question_at(store, settings, now) <= now + question_queue.WORTH_PREPARING
