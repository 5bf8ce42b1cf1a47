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
from uptake.lessons.drafts import checked_anchors, cleaned, unknown_fields
from uptake.store.lesson_fields import FIELDS, ORIGINAL, SHARED, UNKNOWN, flat
from uptake.store.lessons import Lesson
from uptake.text import front_matter
from uptake.text.slugs import slug

MERGE_CONFLICT = "It has git's merge markers: it was revised in two places at once. Resolve that as for code."
_MARKERS = re.compile(r"^(?:<{7}|>{7})(?: |$)", re.MULTILINE)
_ID = re.compile(r"^id: *['\"]?([0-9a-f]{32})\b", re.MULTILINE)
_FORMS: dict[str, Any] = {name: FIELDS[name].form | str for name in SHARED if name != "content"}
_FORMS |= {"anchors": list[dict[str, str] | str] | str, "id": str, "revision": str, "created": str}
_Header: Any = msgspec.defstruct("Header", [(name, form, "") for name, form in _FORMS.items()])


@dataclass
class Parsed:
    id: str  # empty if it names none
    created: float | None
    fields: dict[str, Any]  # its category is None if it names none, and a newer field may be missing
    typed_anchors: list[str]  # PATH[::SYMBOL], still to be looked up


class BadLessonFile(Exception):
    def __init__(self, reason: str, text: str = "") -> None:
        super().__init__(reason)
        self.lesson = found[1] if (found := _ID.search(text)) else None


def fields_of(given: dict[str, Any]) -> dict[str, Any]:
    """What a file holds of a lesson's or a revision's fields. There, every value is text."""
    known = {name: given[name] for name in SHARED if name in given}
    return known | {UNKNOWN: _as_text(given.get(UNKNOWN, {}))}


def _as_text(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _as_text(each) for name, each in value.items()}
    if isinstance(value, list):
        return list(map(_as_text, value))
    return value if isinstance(value, str) else "" if value is None else json.dumps(value)


def said_by(fields: dict[str, Any]) -> dict[str, Any]:
    """For comparing two versions: an empty newer field is the same as none."""
    return {name: value for name, value in flat(fields_of(fields)).items() if value or name in ORIGINAL}


def changes(file: dict[str, Any], fields: dict[str, Any]) -> dict[str, Any]:
    """Where a file differs from `fields`. Lacking a newer field is no change: an older uptake drops it."""
    ours = said_by(fields)
    return {name: value for name, value in flat(file).items() if (ours.get(name) or None) != (value or None)}


def name_for(lesson: Lesson) -> str:
    """The random end of its id keeps two people's files apart."""
    ending = f"-{lesson.id[-8:]}.md"
    return slug((lesson.title or lesson.content)[:200], f"lesson{ending}", words=7, ending=ending)


def render(lesson: Lesson) -> str:
    fields = flat(fields_of(vars(lesson)))
    del fields["content"], fields["anchors"]
    # A newer field is written even when it is empty, since leaving it out would not clear it elsewhere.
    header = {name: value or "" for name, value in fields.items() if value or name not in ORIGINAL}
    header |= {"id": lesson.id, "created": timestamp(lesson.at)}
    # Any two revisions differ on this line, so git never blends them unseen.
    header |= {"revision": _mark(vars(lesson))} | ({"anchors": lesson.anchors} if lesson.anchors else {})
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
        said = {name: getattr(header, name, body) for name in SHARED if name in ORIGINAL or name in given}
        for name, value in said.items():
            if isinstance(value, str) and FIELDS[name].default == []:
                said[name] = [value] if value else []
        typed = [each for each in said["anchors"] if isinstance(each, str) and each]
        said["anchors"] = checked_anchors([each for each in said["anchors"] if isinstance(each, dict)])
        fields = cleaned(said, may_be_long=bool(header.id)) | {UNKNOWN: unknown_fields(given)}
    except (ValueError, UptakeError) as error:
        raise BadLessonFile(MERGE_CONFLICT if _MARKERS.search(text) else str(error), text) from None
    # A lesson may be about merge markers, and then it is still as uptake wrote it.
    if _MARKERS.search(text) and header.revision != _mark(fields):
        raise BadLessonFile(MERGE_CONFLICT, text)
    return Parsed(header.id.lower(), _time(header.created), fields, typed)


def id_for(repository: str, name: str) -> str:
    """Of a file that has none: the same in every clone, and not that of another repository's namesake."""
    place = json.dumps([repository, unicodedata.normalize("NFC", name)])
    return hashlib.sha256(place.encode()).hexdigest()[:32]


def _mark(fields: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(said_by(fields), sort_keys=True).encode()).hexdigest()[:12]


def _time(text: str) -> float | None:
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(text)
        return max(0, moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
    return None
