"""Whether a question's key is still true, found by parsing the code. Hooks use `validity` instead."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from uptake.code.sighting import Sighting, constants_of, sight
from uptake.code.symbols import Symbol
from uptake.project import Project
from uptake.questions.code_listing import holds
from uptake.questions.key_basis import Bases
from uptake.store import key_basis, questions
from uptake.store.questions import Question

if TYPE_CHECKING:
    from uptake.changes.agent_symbols import Written
    from uptake.code.index_rows import Located


def still_true(bases: Bases, question: Question) -> Sighting | None:
    """The question's symbol in the work tree, if neither it nor anything under its key has changed."""
    seen = sight(bases.view.root, question.path, question.symbol, question.digest) or _in_git(bases, question)
    if seen is None:
        return None
    # Without a record, the constants that were shown are surer than any commit.
    is_recorded = key_basis.is_recorded(bases.store, question.id)
    if not is_recorded and not same_constants(question, seen.text, seen.symbol):
        return None
    return seen if bases.holds(question) else None


def _in_git(bases: Bases, question: Question) -> Sighting | None:
    """For a file that a sparse checkout leaves out."""
    view = bases.view
    symbol = view.symbols(question.path).get(question.symbol) if question.path in view.left_out else None
    if symbol is None or symbol.digest != question.digest:
        return None
    return Sighting(symbol, view.text(question.path) or "", "")


def mark_outdated(project: Project, listed: Iterable[Written]) -> None:
    """An answer whose key has given way counts as one on another version of its symbol."""
    bases = Bases(project)
    with bases.saving_once():
        for each in listed:
            for card in each.cards:
                if card["body_digest"] == each.symbol.body_digest and not _stands(
                    bases, card["id"], each.symbol
                ):
                    card["body_digest"] = None


def _stands(bases: Bases, id: str, symbol: Located) -> bool:
    if (verdict := bases.known(id, symbol.path)) is not None:
        return verdict
    placed = questions.require(bases.store, id).but(
        path=symbol.path, symbol=symbol.name, digest=symbol.digest
    )
    return still_true(bases, placed) is not None


def same_constants(question: Question, text: str, symbol: Symbol) -> bool:
    return all(holds(question.code, constant) for constant in constants_of(question.path, text, symbol))


def current_line(question: Question, symbol: Symbol) -> int:
    """Where the question's line is, now that its symbol may have moved."""
    if symbol.cell:
        return symbol.cell.number
    if question.cell:  # it has moved from a notebook to a file
        return symbol.start_line
    return min(symbol.start_line + question.line - question.start_line, symbol.end_line)
