"""Code with no answer on its present version, as changes that `quiz` can ask on."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import islice

from uptake.changes.agent_symbols import Scope, Written, written
from uptake.code.complexity import branches_in, risk
from uptake.code.symbol_diff import FileChange, SymbolChange
from uptake.code.symbol_index import SymbolIndex
from uptake.code.symbols import symbols
from uptake.core.batching import batched
from uptake.core.files import read_source
from uptake.project import Project
from uptake.questions.generate import Chooser
from uptake.questions.key_check import mark_outdated

Risks = dict[tuple[str, str], float]  # by path and name, the riskiest first

_AT_A_TIME = 4
_LOOKED_AT = 200
_ABOUT = "code that was written earlier, shown whole as if it were new"


def unchecked(project: Project) -> list[Written]:
    """Starting with what is complex, often changed or widely called."""
    with closing(SymbolIndex(project)) as index:
        listed = written(index, Scope())
    mark_outdated(project, listed)
    found = [each for each in listed if not each.latest_card]
    return sorted(found, key=lambda each: -each.risk)


def risks_of(ranked: Sequence[Written]) -> Risks:
    """By position, since a risky example ranks below the program's plainest code."""
    return {(each.symbol.path, each.symbol.name): len(ranked) - at for at, each in enumerate(ranked)}


def by_branching(changes: Iterable[SymbolChange]) -> Risks:
    """A ranking that reads no history."""
    risks = {(change.path, change.name): risk(branches_in(change.symbol), 1, 0) for change in changes}
    return dict(sorted(risks.items(), key=lambda item: -item[1]))


def as_if_new(root: str, path: str, name: str) -> SymbolChange | None:
    file = FileChange(path, None, read_source(root, path))
    found = (symbol for symbol in symbols(path, file.after or "") if symbol.name == name)
    return next((SymbolChange(file, None, symbol) for symbol in found), None)


def choosers(
    project: Project, risks: Risks, session: str | None, is_open: Callable[[SymbolChange], bool]
) -> Iterator[Chooser]:
    """A few symbols at a time."""
    changes = filter(None, (as_if_new(project.root, path, name) for path, name in risks))
    waiting = islice(filter(is_open, changes), _LOOKED_AT)
    for subjects in batched(waiting, _AT_A_TIME):
        yield Chooser(project, subjects, subjects, _ABOUT, session=session, risks=risks, is_whole=True)
