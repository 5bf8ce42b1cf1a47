"""The lessons that enter a packet, and the note that it may leave."""

from __future__ import annotations

import os
import re
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, field

from uptake.context.chunks import Chunk
from uptake.context.lessons import lessons_for
from uptake.context.teach.packet import Packet
from uptake.core.errors import UptakeError
from uptake.core.ids import fingerprint
from uptake.core.plain_text import clean, one_line
from uptake.project import Project
from uptake.store.lessons import Lesson

_NAMED = 5  # chunks, in a query or a note
_HOME = re.compile(r"(?<![\w.])(?:/home/|/Users/|[A-Za-z]:\\Users\\)[^\s/\\]+")


@dataclass
class Recall:
    status: str  # recalled | empty | failed | skipped | disabled
    queries: list[str] = field(default_factory=list)
    lessons: list[tuple[Lesson, Chunk]] = field(default_factory=list)


def recall(project: Project | None, packet: Packet, asked: Sequence[str], strict: bool, now: float) -> Recall:
    """Within a budget of their own. Unless `strict`, a failure is a warning."""
    if project is None:
        if strict:
            raise UptakeError("recall_failed", "Lessons need a git repository.", "Drop --strict-recall.")
        return Recall("skipped")
    asked, queries = list(map(clean, asked)), _queries(packet)
    result = Recall("empty", [*asked, *queries])
    try:
        found = lessons_for(project, queries, [chunk.path for chunk in packet.code], now, asked)
        if strict and project.personal_trouble:
            raise UptakeError("recall_failed", project.personal_trouble)
    except (UptakeError, sqlite3.Error) as error:
        message = f"Lessons could not be recalled. {error}"
        if strict:
            raise UptakeError("recall_failed", message) from None
        project.warn(message)
        return Recall("failed", result.queries)
    room, most = project.settings["teach.lesson_budget"], project.settings["teach.max_lessons"]
    for lesson, chunk in found:
        if chunk.tokens <= room and len(result.lessons) < most and lesson.topic != _topic(packet):
            result.lessons.append((lesson, chunk))
            result.status, room = "recalled", room - chunk.tokens
    return result


def _queries(packet: Packet) -> list[str]:
    """Several short ones, since a lesson has to match a good part of a query."""
    shown = packet.code[:_NAMED]
    paths = " ".join(dict.fromkeys(os.path.splitext(chunk.path)[0] for chunk in shown))
    changes = packet.changes[:2] if packet.is_change else []
    added = [" ".join(text.strip() for _, text in change.added)[:300] for change in changes]
    queries = (*packet.words.split("\n")[:3], *(chunk.symbol for chunk in shown), paths, *added)
    return [query for query in dict.fromkeys(queries) if query.strip()]


def _topic(packet: Packet) -> str:
    return f"teach/{fingerprint(one_line(packet.words).casefold().encode())}"


def leave_note(project: Project, packet: Packet, now: float) -> Lesson | None:
    """Names only: no code, and no path of this machine. The same task revises its earlier note."""
    from uptake.lessons.drafts import LessonDraft, checked
    from uptake.lessons.edit import remember

    if not packet.words or not packet.code:
        project.warn("Nothing was remembered: a note needs some code, and a task or a commit's title.")
        return None
    about = packet.words[:4000].replace(f"{project.root}/", "").replace(project.root, ".")
    about = _HOME.sub("~", about.replace(f"{os.path.expanduser('~')}/", "~/"))
    places = dict.fromkeys(f"{chunk.path} {chunk.symbol}".strip() for chunk in packet.code[:_NAMED])
    text = (
        f"For “{one_line(checked('content', about) or '')[:300]}”, the code to read is {', '.join(places)}."
    )
    draft = LessonDraft(
        text, category="architecture_patterns", tags=["teach"], topic=_topic(packet), source="teach"
    )
    return remember(project, draft, now)[0]
