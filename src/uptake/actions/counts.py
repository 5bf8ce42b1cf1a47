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
    agents: list[str] | None  # that it is set up for, if it is
    is_paused: bool
    trouble: str | None  # with its settings or its model

    @property
    def is_set_up(self) -> bool:
        return self.agents is not None
