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

OUR_SESSION = "uptake-"
WHERE = "\n\n**Where**: "
_VERSION = "0.1.0"
_TYPES = ("decision", "architecture", "bugfix", "pattern", "config", "discovery", "learning")
_TYPE_OF_CATEGORY = {"architecture_patterns": "architecture", "best_practices": "pattern"}
_TITLE_CHARS = 80


def parts(project: Project, now: float, rows: Counter[str]) -> Iterator[bytes]:
    # Engram refuses an observation whose session it does not have.
    session = {"id": OUR_SESSION + project.name, "project": project.name, "directory": ""}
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


def title_for(content: str) -> str:
    """Engram requires one."""
    return clip(one_line(content), _TITLE_CHARS)


def _observation(lesson: Lesson) -> dict[str, object]:
    tagged = (tag.casefold() for tag in lesson.tags if tag.casefold() in _TYPES)
    # Engram has no field for where a lesson holds, and without that it could mislead.
    where = "; ".join(filter(None, [lesson.context, *lesson.places]))
    return {
        "type": next(tagged, _TYPE_OF_CATEGORY.get(lesson.category, "learning")),
        "title": lesson.title or title_for(lesson.content),
        "content": lesson.content + (WHERE + where if where else ""),
        "scope": lesson.scope,
        **({"topic_key": lesson.topic} if lesson.topic else {}),
        "revision_count": 1,
        "duplicate_count": 1,
        "created_at": _time(lesson.at),
        "updated_at": _time(lesson.revised_at),
    }


def _time(at: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(at))
