"""One lesson file: front matter, then the lesson's text."""

from __future__ import annotations

import hashlib
import json
import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import msgspec

from uptake.core.errors import UptakeError
from uptake.core.times import timestamp
from uptake.lessons.drafts import LessonDraft, checked_anchors
from uptake.store.lessons import Lesson
from uptake.text import front_matter
from uptake.text.slugs import slug

FIELDS = ("content", "title", "context", "category", "tags", "topic", "anchors")
MERGE_CONFLICT = "It has git's merge markers: it was revised in two places at once. Resolve that as for code."
_MARKERS = re.compile(r"^(?:<{7}|>{7})(?: |$)", re.MULTILINE)
_ID = re.compile(r"^id: *['\"]?([0-9a-f]{32})\b", re.MULTILINE)


class _Header(msgspec.Struct):
    id: str = ""
    revision: str = ""
    created: str = ""
    title: str = ""
    context: str = ""
    category: str = ""
    topic: str = ""
    tags: list[str] | str = ""
    anchors: list[dict[str, str] | str] | str = ""


@dataclass
class Parsed:
    id: str  # empty if it names none
    created: float | None
    fields: dict[str, Any]  # its category is None if it names none
    typed_anchors: list[str]  # PATH[::SYMBOL], still to be looked up


class BadLessonFile(Exception):
    def __init__(self, reason: str, text: str = "") -> None:
        super().__init__(reason)
        self.lesson = found[1] if (found := _ID.search(text)) else None


def fields_of(given: dict[str, Any]) -> dict[str, Any]:
    """Those that a file holds, of a lesson's or a revision's."""
    return {name: given[name] for name in FIELDS}


def name_for(lesson: Lesson) -> str:
    """The random end of its id keeps two people's files apart."""
    ending = f"-{lesson.id[-8:]}.md"
    return slug((lesson.title or lesson.content)[:200], f"lesson{ending}", words=7, ending=ending)


def render(lesson: Lesson) -> str:
    fields = fields_of(vars(lesson))
    header = {
        name: fields[name] for name in ("title", "category", "tags", "topic", "context") if fields[name]
    }
    header |= {"id": lesson.id, "created": timestamp(lesson.at)}
    # Any two revisions differ on this line, so git never blends them unseen.
    header |= {"revision": _mark(fields)} | ({"anchors": lesson.anchors} if lesson.anchors else {})
    return f"{front_matter.render(header, inline_lists=True)}{lesson.content}\n"


def parse(data: bytes) -> Parsed:
    """Raises `BadLessonFile`."""
    text = ""
    try:
        text = front_matter.text_of(data)
        given, body = front_matter.split(text)
        header = msgspec.convert(given, _Header)
        if header.id and not re.fullmatch(r"[0-9a-f]{32}", header.id.lower()):
            raise ValueError("Its id is not one of uptake's. For a new lesson, leave that line out.")
        tags, anchors = ([each] if isinstance(each, str) else each for each in (header.tags, header.anchors))
        cited = checked_anchors([each for each in anchors if isinstance(each, dict)])
        draft = LessonDraft(
            body, header.title, header.context, header.category, list(map(str, tags)), header.topic, cited
        )
    except (ValueError, UptakeError) as error:
        raise BadLessonFile(MERGE_CONFLICT if _MARKERS.search(text) else str(error), text) from None
    fields = fields_of(vars(draft))
    # A lesson may be about merge markers, and then it is still as uptake wrote it.
    if _MARKERS.search(text) and header.revision != _mark(fields):
        raise BadLessonFile(MERGE_CONFLICT, text)
    typed = [each for each in anchors if isinstance(each, str) and each]
    return Parsed(header.id.lower(), _time(header.created), fields, typed)


def id_for(repository: str, name: str) -> str:
    """Of a file that has none: the same in every clone, and not that of another repository's namesake."""
    return hashlib.sha256(json.dumps([repository, unicodedata.normalize("NFC", name)]).encode()).hexdigest()[
        :32
    ]


def _mark(fields: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()[:12]


def _time(text: str) -> float | None:
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(text)
        return max(0, moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
    return None
