"""What waits for the person in one project."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple


class Counts(NamedTuple):
    due: int
    first_card: Sequence[float] | None  # see `cards.worth`
    next_due: float | None  # only current while nothing is due
    proposals: int
    concerns: list[str]  # each one's id and place
    signals: int
    is_set_up: bool
    is_paused: bool
    trouble: str | None  # with its settings, its model or its hooks
