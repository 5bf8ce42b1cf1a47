"""A packet's closing question."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from uptake.code.symbol_diff import SymbolChange
from uptake.code.symbols import is_inline_test
from uptake.context.markdown import code
from uptake.context.teach.packet import Packet
from uptake.context.teach.points import Point
from uptake.core.options import BUILTIN
from uptake.project import Project
from uptake.questions.by_model import ModelQuestion
from uptake.questions.generate import Chooser, asked_about, is_askable
from uptake.questions.quiz import Quiz
from uptake.store.questions import Question

_EXISTING = "existing code that bears on the developer's task, shown whole as if it were new"


def closing_question(
    project: Project, packet: Packet, points: Sequence[Point], session: str | None, now: float
) -> Question | None:
    """About code that the packet shows. It stays the same until it is answered."""
    subjects = [
        change
        for change in packet.changes
        if is_askable(change)
        and not is_inline_test(change.path, change.symbol)
        and packet.shows(change.path, change.line)
    ]
    if not subjects:
        return None
    about = packet.title if packet.is_change else _EXISTING
    chooser = Chooser(project, subjects, packet.changes, about, packet.revision, session)
    quiz = Quiz(project, None, session, lambda: iter([chooser]))
    if question := quiz.next_question(now):
        return question
    # The person asked to be taught, so a plainer question is better than none.
    quiz.by_rules = True
    if project.backend != BUILTIN and (question := quiz.next_question(now)):
        return question
    for choice in _plain_choices(subjects, points):
        if all(asked.text != choice.question for asked in asked_about(project, choice.change)):
            chooser.keep(choice, BUILTIN, now)
            return quiz.next_question(now)
    return None


def _plain_choices(subjects: Sequence[SymbolChange], points: Sequence[Point]) -> Iterator[ModelQuestion]:
    for point in points:
        for change in subjects:
            if change.path == point.path and point.line in dict(change.symbol.own_lines):
                question = f"Look at {code(point.code)}. {point.question}"
                yield ModelQuestion(change, "explain", question, point.key, point.line)
    for change in subjects:
        symbol = change.symbol
        if symbol.kind in ("function", "method"):
            question = (
                f"Choose one input for {code(symbol.base_name)} and trace it: which lines run, and what "
                "comes out? Then name an input that takes another path or fails."
            )
            key = "A good answer follows two concrete inputs through the code, each to its right outcome."
            yield ModelQuestion(change, "explain", question, key, change.line)
