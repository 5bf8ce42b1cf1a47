"""Active lessons as the JSON that `engram import` reads."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterator

import msgspec

from uptake.core.plain_text import clip, one_line
from uptake.project import Project
from uptake.store import lessons
from uptake.store.lessons import Lesson

_VERSION = "0.1.0"
_TYPES = ("decision", "architecture", "bugfix", "pattern", "config", "discovery", "learning")
_TYPE_OF_CATEGORY = {"architecture_patterns": "architecture", "best_practices": "pattern"}
_TITLE_CHARS = 80


def parts(project: Project, now: float, rows: Counter[str]) -> Iterator[bytes]:
    # Engram refuses an observation whose session it does not have.
    session = {"id": f"uptake-{project.name}", "project": project.name, "directory": ""}
    head = {
        "version": _VERSION,
        "exported_at": _time(now),
        "sessions": [session | {"started_at": _time(now), "ended_at": _time(now)}],
        "prompts": [],
    }
    stores, rows["lesson"] = project.stores, 0
    yield msgspec.json.encode(head).removesuffix(b"}") + b',"observations":['
    for number, lesson in enumerate((each for store in stores for each in lessons.every(store)), 1):
        rows["lesson"] = number
        fields = {"id": number, "session_id": session["id"], "project": project.name} | _observation(lesson)
        yield (b"\n" if number == 1 else b",\n") + msgspec.json.encode(fields)
    yield b"\n]}\n"


def _observation(lesson: Lesson) -> dict[str, object]:
    tagged = (tag.casefold() for tag in lesson.tags if tag.casefold() in _TYPES)
    opening = one_line(lesson.content)
    # Engram has no field for where a lesson holds, and without that it could mislead.
    where = "; ".join(filter(None, [lesson.context, *lesson.places]))
    return {
        "type": next(tagged, _TYPE_OF_CATEGORY.get(lesson.category, "learning")),
        "title": lesson.title or clip(opening, _TITLE_CHARS),
        "content": lesson.content + (f"\n\n**Where**: {where}" if where else ""),
        "scope": lesson.scope,
        **({"topic_key": lesson.topic} if lesson.topic else {}),
        "revision_count": 1,
        "duplicate_count": 1,
        "created_at": _time(lesson.at),
        "updated_at": _time(lesson.revised_at),
    }


def _time(at: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(at))
