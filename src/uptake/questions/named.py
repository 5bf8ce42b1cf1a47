"""Questions on symbols that the person has named: one on each, and on no other."""

from __future__ import annotations

from collections.abc import Container

from uptake.changes.agent_symbols import Written
from uptake.code.index_rows import Located
from uptake.code.symbol_diff import SymbolChange
from uptake.project import Project
from uptake.questions.builtin.explanations import explanation
from uptake.questions.by_model import ModelQuestion
from uptake.questions.generate import Chooser, asked_about
from uptake.questions.key_basis import Bases
from uptake.questions.key_check import current_line, still_true
from uptake.store import cards, questions
from uptake.store.database import Store
from uptake.store.questions import Question

ABOUT = "code that was written earlier, shown whole as if it were new. The developer chose this very symbol"


class Held(Container[Located]):
    """The symbols whose question awaits its probe. Practice before that would spoil the experiment."""

    def __init__(self, store: Store, now: float) -> None:
        waiting = (trial["question"] for trial in cards.trials(store) if trial["probe_at"] > now)
        asked = (questions.require(store, id) for id in waiting)
        self._places = {(question.path, question.body_digest) for question in asked}

    def __contains__(self, symbol: object) -> bool:
        return isinstance(symbol, Located) and (symbol.path, symbol.body_digest) in self._places


def last_tried(store: Store, each: Written) -> float:
    """When the person last answered or skipped a question on this version, or 0."""
    symbol = each.symbol
    ids = [question.id for question in questions.about(store, symbol.path, symbol.name, symbol.digest)]
    if each.latest_card:  # it may have moved here
        ids.append(each.latest_card["id"])
    return max((attempt.at for id in ids for attempt in questions.attempts(store, id)), default=0)


def standing(project: Project, each: Written, change: SymbolChange) -> list[Question]:
    """Its card, or else its questions that have no grade. Each is true of the code, and placed there."""
    if each.latest_card:
        card = questions.require(project.store, each.latest_card["id"])
        found = [card.but(path=change.path, symbol=change.name, digest=change.symbol.digest)]
    else:
        bases = Bases(project)
        found = [question for question in asked_about(project, change) if still_true(bases, question)]
    return [question.but(line=current_line(question, change.symbol)) for question in found]


def explain_it(chooser: Chooser) -> ModelQuestion:
    [change] = chooser.subjects
    draft = explanation(change, chooser.references.to(change.path, change.symbol))
    return ModelQuestion(change, draft.kind, draft.question, draft.key, draft.line)
