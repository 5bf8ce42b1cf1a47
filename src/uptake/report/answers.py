"""The questions that the person has met, with their answers and concerns. Nothing gives an answer away."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from uptake.core.plain_text import inert
from uptake.project import Project
from uptake.questions.answering import may_quote
from uptake.questions.concern_check import open_concerns
from uptake.questions.labels import place
from uptake.report.places import Places
from uptake.store import cards, lessons, questions, reporting
from uptake.store.questions import Question

Row = dict[str, Any]
# A question's id -> the question where its code now is, or None if its key may be false.
Current = Callable[[str], Question | None]


def question_rows(project: Project, attempts: Sequence[Row], current: Current, places: Places) -> list[Row]:
    """The latest first."""
    tries = defaultdict(list)
    for attempt in attempts:
        tries[attempt["question_id"]].append(attempt)
    rows = []
    for seen in reporting.questions_seen(project.store):
        stored, placed = questions.require(project.store, seen["id"]), current(seen["id"])
        question = placed or stored
        lesson = lessons.find(project.store, question.lesson) if question.lesson else None
        if may_quote(question, project.settings) and (lesson or not question.lesson):
            row = _told(question, tries[question.handle], bool(seen["sealed"]), outdated=not placed)
            symbol = None if lesson else _address(question, places)
            due = seen["due_at"] if placed else None
            rows.append(row | {"symbol": symbol, "lesson": lesson and lesson.handle, "due": due})
    return rows


def _address(question: Question, places: Places) -> str | None:
    return places.of_card(question.id) or places.of_symbol(question.path, question.symbol)


def _told(question: Question, attempts: Sequence[Row], sealed: bool, outdated: bool) -> Row:
    # An answer or its feedback gives the key away as surely as the key does.
    answered = not sealed and any(attempt["outcome"] == "answered" for attempt in attempts)

    def text(value: str | None) -> str:
        return inert(value or "") if answered else ""

    return {
        "id": question.handle,
        "kind": question.kind,
        "place": inert(place(question)),
        "text": inert(question.text),
        "key": "" if outdated else text(question.key),
        "answered": answered,
        "sealed": sealed,
        "outdated": outdated,
        "attempts": [
            {
                "at": round(attempt["time"]),
                "skipped": attempt["outcome"] == "skipped",
                "grade": attempt["grade"],
                "confidence": attempt["confidence"],
                "answer": text(attempt["answer"]),
                "feedback": "" if outdated else text(attempt["feedback"]),
            }
            for attempt in attempts
        ],
    }


def concern_rows(project: Project, asked: Sequence[Row], places: Places, now: float) -> list[Row]:
    """The open ones, newest first. `asked` are the questions' rows."""
    answered = {row["id"] for row in asked if row["answered"]}
    sealed = {row["id"] for row in asked if row["sealed"]}
    rows = []
    for concern in reversed(open_concerns(project, now)):
        question, id = concern.question, concern.question.handle
        if may_quote(question, project.settings):
            rows.append(
                {
                    "id": id,
                    "place": inert(place(question)),
                    "symbol": None if concern.where else _address(question, places),
                    "where": inert(concern.where or ""),
                    "answered": id in answered,
                    "sealed": id in sealed or (cards.probe_at(project.store, question.id) or 0) > now,
                    "text": inert(concern.text or "") if id in answered else "",
                }
            )
    return rows
