"""Which agent-written symbols the person has shown that they understand."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

from uptake.changes.agent_symbols import Scope, Written, written
from uptake.code.pool import Progress
from uptake.code.symbol_index import SymbolIndex
from uptake.core import notebooks
from uptake.core.files import read_source
from uptake.core.passed_over import PassedOver
from uptake.project import Project
from uptake.questions.key_check import mark_outdated
from uptake.review import scheduling
from uptake.review.headline import reasons_to_set_aside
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


class Survey(NamedTuple):
    symbols: list[Covered]  # in the order of the files
    passed_over: list[PassedOver]  # files of code that could not be read


def coverage(project: Project, now: float, scope: Scope, progress: Progress | None = None) -> Survey:
    scheduling.refresh(project.store, now)
    with closing(SymbolIndex(project, progress)) as index:
        listed = written(index, scope)
        unread = [each for each in index.passed_over() if f"{each.path}/".startswith(_folder(scope))]
    mark_outdated(project, listed)
    reasons = reasons_to_set_aside(listed)
    paths = filter(notebooks.is_notebook, {each.symbol.path for each in listed})
    scripts = {path: read_source(project.root, path) for path in paths}
    symbols = [
        Covered(**vars(each), state=_state(each, now), aside=reason, script=scripts.get(each.symbol.path))
        for each, reason in zip(listed, reasons, strict=True)
    ]
    return Survey(symbols, unread)


def _folder(scope: Scope) -> str:
    return f"{scope.path}/" if scope.path else ""


def _state(each: Written, now: float) -> str:
    if (card := each.latest_card) is None:
        return CHANGED if each.cards else UNCHECKED
    return MISSED if card["grade"] < PASS else FADING if now > card["fades_at"] else UNDERSTOOD


def tally(listed: Iterable[Covered]) -> dict[str, int]:
    counts = Counter(each.state for each in listed)
    return {"total": counts.total(), **{state: counts[state] for state in STATES}}
