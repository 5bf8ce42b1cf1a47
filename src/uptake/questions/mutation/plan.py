"""Find the faults worth trying: in uncommitted work, else the latest commits, or in one revision."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from uptake.code import history
from uptake.code.sighting import sight
from uptake.code.symbol_diff import FileChange, SymbolChange, symbol_changes
from uptake.project import Project
from uptake.questions.generate import is_askable
from uptake.questions.mutation.faults import KINDS, Fault, faults_in
from uptake.questions.prompt_context import weight
from uptake.store import proofs


@dataclass(frozen=True)
class FaultPlan:
    title: str
    commit: str | None  # whose files are tested; None for the work tree's
    faults: list[Fault]  # best first


def plan(project: Project, revision: str | None) -> FaultPlan | None:
    for span in [history.resolve(project.root, revision)] if revision else history.latest(project.root):
        files = history.file_changes(project.root, span, project.settings["privacy.ignore"])
        changes = list(filter(is_askable, symbol_changes(files)))
        if span.new and not revision:
            changes = [now for change in changes if (now := _in_work_tree(project.root, change))]
        if faults := _ranked(project, changes):
            return FaultPlan(span.title, span.new if revision else None, faults)
    return None


def _in_work_tree(root: str, change: SymbolChange) -> SymbolChange | None:
    seen = sight(root, change.path, change.name, change.symbol.digest)
    if seen is None:
        return None
    return SymbolChange(FileChange(change.path, change.file.before, seen.text), change.before, seen.symbol)


def _ranked(project: Project, changes: list[SymbolChange]) -> list[Fault]:
    """One for each line before any line has a second, since the first key would give that one away."""
    ranked = []
    for change in sorted(changes, key=weight, reverse=True):
        asked = proofs.faults_asked(project.store, change.path, change.name, change.symbol.digest)
        faults = sorted(faults_in(change), key=lambda fault: KINDS.index(fault.kind))
        turns = Counter(fault.line for fault in faults if fault.name in asked)
        for fault in faults:
            if fault.name not in asked:
                ranked.append(((turns[fault.line], KINDS.index(fault.kind)), fault))
                turns[fault.line] += 1
    return [fault for _, fault in sorted(ranked, key=lambda item: item[0])]
