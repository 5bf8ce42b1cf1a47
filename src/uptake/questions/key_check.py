"""Whether a question's key is still true, found by parsing the code. Hooks use `validity` instead."""

from __future__ import annotations

from uptake.code.sighting import Sighting, constants_of, sight
from uptake.code.symbols import Symbol
from uptake.questions.code_listing import holds
from uptake.store.questions import Question


def still_holds(root: str, question: Question) -> Sighting | None:
    """The question's symbol in the work tree, if the key is still true of it."""
    seen = sight(root, question.path, question.symbol, question.digest)
    return seen if seen and same_constants(question, seen.text, seen.symbol) else None


def same_constants(question: Question, text: str, symbol: Symbol) -> bool:
    return all(holds(question.code, constant) for constant in constants_of(question.path, text, symbol))


def current_line(question: Question, symbol: Symbol) -> int:
    """Where the question's line is, now that its symbol may have moved."""
    return min(symbol.start_line + question.line - question.start_line, symbol.end_line)
