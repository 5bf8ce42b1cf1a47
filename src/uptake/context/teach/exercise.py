"""Add to a packet's code what makes it teach: points to look for, a question and an explanation."""

from __future__ import annotations

import sqlite3
from dataclasses import dataclass

from uptake.context.teach.closing_question import closing_question
from uptake.context.teach.explanation import explanation
from uptake.context.teach.guides import Guide, guides_for
from uptake.context.teach.packet import Packet
from uptake.context.teach.points import Point, points_in
from uptake.core.errors import UptakeError
from uptake.core.notebooks import place_in_cell
from uptake.core.options import BUILTIN
from uptake.project import Project
from uptake.store.questions import Question

_POINTS = 5


@dataclass
class Exercise:
    guides: list[Guide]
    points: list[Point]
    question: Question | None = None
    explanation: str | None = None


def exercise_for(
    project: Project | None, packet: Packet, session: str | None, now: float, explain: bool = True
) -> Exercise:
    """The packet stands without a question or an explanation, so their failures are warnings."""
    guides = guides_for(project, packet)
    points, question, explained = points_in(packet, guides), None, None
    if project:
        try:
            question = closing_question(project, packet, points, session, now)
        except (UptakeError, sqlite3.Error) as error:
            project.warn(f"There is no question. {error}")
    # In a conversation the agent does the explaining.
    if project and project.backend != BUILTIN and explain and not session:
        try:
            explained = explanation(project, packet, question.text if question else None)
        except UptakeError as error:
            project.warn(f"There is no explanation. {error}")
    if question:  # a point about its line would repeat it, or give it away
        asked_at = place_in_cell(question.path, question.cell, question.listed_line)
        points = [
            point
            for point in points
            if point.path != question.path or (point.place != asked_at and point.code not in question.text)
        ]
    return Exercise(guides, points[:_POINTS], question, explained)
