"""The words that name where a question is, and how an answer did."""

from __future__ import annotations

from uptake.core.notebooks import place_in_cell
from uptake.core.plain_text import one_line
from uptake.store.cards import PASS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from uptake.store.questions import Question

GRADE_NAMES = ("missed", "not there yet", "mostly right", "right")
SCALE = ", ".join(f"{score} {name}" for score, name in enumerate(GRADE_NAMES))
_UNNAMED = ("<module>", "<cell")


def place(question: Question, line: int | None = None) -> str:
    if not question.path:
        return "a lesson" if question.lesson else "earlier work"
    if question.is_imported:
        return f"{one_line(question.path)}, as it was when {one_line(question.source)} asked"
    if question.cell:
        where = place_in_cell(one_line(question.path), line or question.cell, question.listed_line)
    else:
        where = f"{one_line(question.path)}:{line or question.line}"
    is_named = not question.symbol.startswith(_UNNAMED)
    return f"{where} in {question.symbol.partition('#')[0]}" if is_named else where


def grade_text(score: int) -> str:
    return f"{score}/3, {GRADE_NAMES[score]}"


def is_worth_a_lesson(question: Question, score: int) -> bool:
    return score < PASS and not question.lesson
