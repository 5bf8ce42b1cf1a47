"""Which agent-written symbols the person has shown that they understand."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass

from uptake.changes.agent_symbols import Scope, Written, written
from uptake.code.pool import Progress
from uptake.code.symbol_index import SymbolIndex
from uptake.core import notebooks
from uptake.core.files import read_source
from uptake.project import Project
from uptake.questions.key_check import mark_outdated
from uptake.review import scheduling
from uptake.review.deck import Deck
from uptake.review.headline import reasons_to_set_aside
from uptake.store import cards, concerns, questions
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
    aside: str | None = None  # why the headline does not count it
    script: str | None = None  # of its notebook, whose lines it is numbered by

    @property
    def place(self) -> str:
        return notebooks.place(self.symbol.path, self.symbol.start_line, self.script)


Groups = dict[str, list[Covered]]


def coverage(project: Project, now: float, scope: Scope, progress: Progress | None = None) -> list[Covered]:
    """In the order of the files."""
    scheduling.refresh(project.store, now)
    with closing(SymbolIndex(project, progress)) as index:
        listed = written(index, scope)
    mark_outdated(project, listed)
    reasons = reasons_to_set_aside([each.symbol for each in listed])
    paths = filter(notebooks.is_notebook, {each.symbol.path for each in listed})
    scripts = {path: read_source(project.root, path) for path in paths}
    return [
        Covered(**vars(each), state=_state(each, now), aside=reason, script=scripts.get(each.symbol.path))
        for each, reason in zip(listed, reasons, strict=True)
    ]


def outdated_keys(project: Project, listed: Iterable[Covered], now: float) -> set[str]:
    """The handles of the answered questions whose keys may be false."""
    handles = {
        c["handle"] for each in listed for c in each.cards if c["body_digest"] != each.symbol.body_digest
    }
    handles.update(concerns.disproved_handles(project.store))
    with closing(Deck(project, now)) as deck:
        ungraded = (questions.require(project.store, id) for id in cards.ungraded(project.store))
        return handles | {question.handle for question in ungraded if not deck.current(question)}


def _state(each: Written, now: float) -> str:
    if (card := each.latest_card) is None:
        return CHANGED if each.cards else UNCHECKED
    return MISSED if card["grade"] < PASS else FADING if now > card["fades_at"] else UNDERSTOOD


def tally(listed: Iterable[Covered]) -> dict[str, int]:
    counts = Counter(each.state for each in listed)
    return {"total": counts.total(), **{state: counts[state] for state in STATES}}
