"""Which agent-written symbols the person has shown that they understand."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass

from uptake.changes.agent_symbols import Scope, Written, written
from uptake.code.pool import Progress
from uptake.code.symbol_index import SymbolIndex
from uptake.project import Project
from uptake.review import scheduling
from uptake.store.cards import PASS

STATES = UNCHECKED, UNDERSTOOD, FADING, MISSED, CHANGED = (
    "unchecked",
    "understood",
    "fading",
    "missed",
    "changed",
)
CAVEAT = "One answer is evidence that you understood a symbol, not proof. This is private to you."


@dataclass
class Covered(Written):
    state: str = UNCHECKED


Groups = dict[str, list[Covered]]


def coverage(project: Project, now: float, scope: Scope, progress: Progress | None = None) -> list[Covered]:
    """In the order of the files."""
    scheduling.refresh(project.store, now)
    with closing(SymbolIndex(project, progress)) as index:
        return [Covered(**vars(each), state=_state(each, now)) for each in written(index, scope)]


def _state(each: Written, now: float) -> str:
    if (card := each.latest_card) is None:
        return CHANGED if each.cards else UNCHECKED
    return MISSED if card["grade"] < PASS else FADING if now > card["fades_at"] else UNDERSTOOD


def tally(listed: Iterable[Covered]) -> dict[str, int]:
    counts = Counter(each.state for each in listed)
    return {"total": counts.total(), **{state: counts[state] for state in STATES}}
