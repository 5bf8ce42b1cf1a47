"""Compare retention of questions that were asked at once with those that were held back."""

from __future__ import annotations

import math
from typing import Any

from uptake.store import cards, questions
from uptake.store.cards import ASKED, HELD_BACK, PASS
from uptake.store.database import Store

ENOUGH = 10  # answers after the delay, in each arm
_Z = 1.96


def wilson(passed: int, total: int) -> tuple[float, float]:
    """The 95% interval of a share."""
    share, pull = passed / total, _Z**2 / total
    spread = _Z * math.sqrt(share * (1 - share) / total + pull / (4 * total))
    return max(0, (share + pull / 2 - spread) / (1 + pull)), min(1, (share + pull / 2 + spread) / (1 + pull))


def newcombe(one: tuple[int, int], other: tuple[int, int]) -> tuple[float, float, float]:
    """The difference of two shares and its 95% interval, which behaves with small counts."""
    (a, a_low, a_high), (b, b_low, b_high) = ((n / total, *wilson(n, total)) for n, total in (one, other))
    return a - b, a - b - math.hypot(a - a_low, b_high - b), a - b + math.hypot(a_high - a, b - b_low)


def compare(store: Store) -> dict[str, Any] | None:
    """None if there was never an experiment. A question's outcome is its first grade after the delay."""
    trials = cards.trials(store)
    if not trials:
        return None
    arms: dict[str, dict[str, Any]] = {
        arm: {"questions": 0, "probed": 0, "passed": 0} for arm in (ASKED, HELD_BACK)
    }
    for trial in trials:
        later = [
            a.grade
            for a in questions.attempts(store, trial["question"])
            if a.grade is not None and a.at >= trial["probe_at"]
        ]
        arm = arms[trial["arm"]]
        arm["questions"] += 1
        arm["probed"] += bool(later)
        arm["passed"] += bool(later and later[0] >= PASS)
    for arm in arms.values():
        arm["retention"] = round(arm["passed"] / arm["probed"], 3) if arm["probed"] else None
    result: dict[str, Any] = {**arms, "enough_data": False, "difference": None, "interval": None}
    if all(arm["probed"] >= ENOUGH for arm in arms.values()):
        gap, *ends = newcombe(*((arm["passed"], arm["probed"]) for arm in arms.values()))
        result |= {
            "enough_data": True,
            "difference": round(gap, 3),
            "interval": [round(end, 3) for end in ends],
        }
    return result


def in_words(result: dict[str, Any]) -> str:
    if not result["enough_data"]:
        return f"Too little data: each arm needs {ENOUGH} answers after the delay."
    low, high = (round(100 * end) for end in result["interval"])
    verdict = (
        "so no difference is shown"
        if result["interval"][0] <= 0 <= result["interval"][1]
        else "in this sample"
    )
    difference = f"{round(100 * result['difference']):+} points (95% interval {low:+} to {high:+})"
    return f"Asked minus held back: {difference}, {verdict}."
