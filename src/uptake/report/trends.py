"""The figures behind the charts."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from uptake.store.cards import PASS

Row = dict[str, Any]

_PERIODS = 12
_DAYS_AHEAD = 13
_DELAYS = {
    "Same day": 1,
    "1\u20132 days": 3,
    "3\u20136 days": 7,
    "1\u20133 weeks": 28,
    "4 weeks or more": math.inf,
}
_CONFIDENCES = {1: "Guessing", 2: "Fairly sure", 3: "Certain"}


@dataclass(frozen=True)
class ChartColumn:
    label: str
    counts: Sequence[int]  # stacked from the bottom


@dataclass(frozen=True)
class PassRate:
    label: str
    passed: int
    total: int


@dataclass(frozen=True)
class Timeline:
    days: int  # in each column
    columns: list[ChartColumn]


def _label(day: date, with_year: bool = False) -> str:
    return f"{day.day} {day:%b}" + (f" {day.year}" if with_year else "")


def timeline(events: Iterable[tuple[float, int]], kinds: int, now: float) -> Timeline:
    """Each event is a time and a kind. The columns reach from the first one to today."""
    today = date.fromtimestamp(now)
    # What a fast clock put in the future counts as today's.
    ages = [((today - date.fromtimestamp(max(0, min(at, now)))).days, kind) for at, kind in events]
    if not ages:
        return Timeline(1, [])
    span = max(age for age, _ in ages) + 1
    days = 1 if span <= _PERIODS else 7 * math.ceil(span / 7 / _PERIODS)
    counts = Counter((age // days, kind) for age, kind in ages)
    columns = [
        ChartColumn(
            _label(today - timedelta((back + 1) * days - 1), with_year=span > 365),
            [counts[back, kind] for kind in range(kinds)],
        )
        for back in reversed(range(max(_PERIODS // 2, math.ceil(span / days))))
    ]
    return Timeline(days, columns)


def _share(label: str, attempts: Iterable[Row]) -> PassRate:
    passes = [attempt["grade"] >= PASS for attempt in attempts]
    return PassRate(label, sum(passes), len(passes))


def overall(graded: Sequence[Row]) -> PassRate:
    return _share("All answers", graded)


def retention(graded: Sequence[Row]) -> list[PassRate]:
    """By the time since the previous answer to the same question. A first answer has none."""
    ends, groups = list(_DELAYS.values()), [list[Row]() for _ in _DELAYS]
    for attempt in graded:
        if attempt["days_since_answer"] is not None:
            groups[bisect_right(ends, attempt["days_since_answer"])].append(attempt)
    return list(map(_share, _DELAYS, groups))


def calibration(graded: Sequence[Row]) -> list[PassRate]:
    return [
        _share(label, (attempt for attempt in graded if attempt["confidence"] == level))
        for level, label in _CONFIDENCES.items()
    ]


def coming(due: Sequence[float], now: float) -> tuple[list[ChartColumn], int]:
    """Cards for each day, with the overdue under today, and how many come later still."""
    today = date.fromtimestamp(now)
    counts = Counter((date.fromtimestamp(max(at, now)) - today).days for at in due)
    columns = [
        ChartColumn(_label(today + timedelta(ahead)) if ahead else "Today", [counts[ahead]])
        for ahead in range(_DAYS_AHEAD + 1)
    ]
    return columns, sum(number for ahead, number in counts.items() if ahead > _DAYS_AHEAD)
