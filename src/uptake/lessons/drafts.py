"""Check and clean what someone gives as a lesson. Nothing is ever cut to fit."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, cast

from uptake.core.anchor import Anchor
from uptake.core.errors import UptakeError
from uptake.core.plain_text import clean, one_line, storable
from uptake.store.lesson_fields import FIELDS, MAX_UNKNOWN_CHARS, ORIGINAL, RESERVED, fits
from uptake.store.lessons import CATEGORIES, PROJECT
from uptake.store.questions import PERSON

LIMITS = {
    "content": 20_000,
    "document": 500_000,  # the content of a lesson that was imported whole
    "context": 4_000,
    "summary": 4_000,
    "learned text": 20_000,
    "next step": 4_000,
    "title": 200,
    "topic": 200,
    "tag": 100,
    "session": 200,
}
COMPOUND = "compound"  # the source of a solution document
MAX_TAGS = 50
MAX_ANCHORS = 50

_DEEPEST = 6
_FIELD_NAME = re.compile(r"[a-z][a-z0-9_-]{0,39}")
_ONE_LINE = ("title", "topic", "tag", "session")
_REDACTED = re.compile(r"\[REDACTED[^\]]{0,50}\]")
_CATEGORY_NAMES = (
    {name: name for name in CATEGORIES}
    | {name.removesuffix("s"): name for name in CATEGORIES}
    | {
        "architecture": CATEGORIES[0],
        "tech_debt": "technical_debt",
        "technical_debts": "technical_debt",
        "performance": "performance_insights",
    }
)


@dataclass
class LessonDraft:
    content: str
    title: str | None = None
    context: str | None = None
    category: str | None = None  # None has it categorised
    tags: list[str] = field(default_factory=list)
    topic: str | None = None
    anchors: list[Anchor] = field(default_factory=list)
    scope: str = PROJECT
    source: str = PERSON
    session: str | None = None
    source_file: str | None = None  # from the repository's root

    def __post_init__(self) -> None:
        given = {name: value for name, value in vars(self).items() if name in FIELDS}
        vars(self).update(cleaned(given, may_be_long=bool(self.source_file) or self.source == COMPOUND))
        self.session = checked("session", self.session)


def cleaned(given: Mapping[str, Any], may_be_long: bool = True) -> dict[str, Any]:
    """Each of these revised fields as it is stored."""
    return {name: _cleaned(name, value, may_be_long) for name, value in given.items()}


def _cleaned(name: str, value: Any, may_be_long: bool) -> Any:
    match name:
        case "content":
            is_long = may_be_long and len(value or "") > LIMITS[name] // 2  # a redaction may lengthen it
            return required("document" if is_long else name, value)
        case "topic":
            return topic_of(value)
        case "category":
            return category_named(value) if value and value.strip() else None
        case "tags":
            return tags_of(value)
        case "source_file":
            return storable(value) if value and _is_inside(value) and value.isprintable() else None
        case "enforce" if value and isinstance(value, str):
            raise UptakeError(
                "bad_check", "Its `enforce` names no option.", "Write `enforce: {command: npm}`."
            )
        case "anchors":
            if len(value) > MAX_ANCHORS:
                message = f"A lesson can cite at most {MAX_ANCHORS} places."
                raise UptakeError("too_large", message, "Cite their folder.")
            return value
    if name in LIMITS:
        return checked(name, value)
    if name in ORIGINAL or not value:
        return value or FIELDS[name].default
    return _redacted_fields({name: value})[name]


def unknown_fields(given: Mapping[str, Any]) -> dict[str, Any]:
    """What a revision or a file has that may be a newer version's field, redacted."""
    names = sorted(filter(_FIELD_NAME.fullmatch, given.keys() - FIELDS.keys() - RESERVED))
    kept = {name: given[name] for name in names if without_secrets(name) == name}
    return _redacted_fields(kept) if kept else {}


def _redacted_fields(fields: dict[str, Any]) -> dict[str, Any]:
    if fits(fields) and fits(redacted := _redacted("", fields, _DEEPEST)):
        return dict(redacted)
    message = f"Its further fields are longer than the limit of {MAX_UNKNOWN_CHARS:,} characters."
    raise UptakeError("too_large", message, "Leave some out.")


def _redacted(name: str, value: Any, depth: int) -> Any:
    if isinstance(value, str):  # beside its name, by which many secrets are told
        return without_secrets(f"{name}: {value}").removeprefix(f"{name}: ")
    if isinstance(value, list | dict) and not depth:
        raise UptakeError("too_large", f"Its field {name!r} is nested too deeply.", "Leave it out.")
    if isinstance(value, list):
        return [_redacted(name, each, depth - 1) for each in value]
    if isinstance(value, dict):
        named = {without_secrets(key): each for key, each in value.items()}
        return {key: _redacted(key, each, depth - 1) for key, each in named.items()}
    return value


def checked(name: str, text: str | None) -> str | None:
    """The text as it is stored, or None if it is blank."""
    if not text:
        return None
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "").strip()
    if 0 < len(text) <= LIMITS[name]:
        text = without_secrets(text)
        if name in _ONE_LINE and (joined := one_line(text)) != text:
            text = without_secrets(joined)  # a name may now stand beside its value
    # As stored, too: a redaction can be longer than its secret, and another store must accept the result.
    if len(text) > LIMITS[name]:
        message = f"The {name} is longer than the limit of {LIMITS[name]:,} characters."
        raise UptakeError("too_large", message, "Shorten it, or split it in two.")
    return text or None


def without_secrets(text: str) -> str:
    return clean(text.replace("\0", "\ufffd"))


def required(name: str, text: str | None) -> str:
    found = checked(name, text)
    if not found:
        raise UptakeError("empty", f"The {name} is empty.", "Write a sentence or two.")
    if not _REDACTED.sub("", found).strip():
        raise UptakeError("empty", f"All of the {name} is private or secret.", "Say it without the secret.")
    return found


def checked_anchors(anchors: Sequence[Mapping[str, Any]]) -> list[Anchor]:
    """For those that were made elsewhere. Raises ValueError."""
    for anchor in anchors:
        if not _is_inside(anchor.get("path", "")) or not anchor.get("commit", "0").isalnum():
            raise ValueError("One of its links to code is not a place in the repository.")
        if "symbol" in anchor and not {"digest", "body_digest"} <= anchor.keys():
            raise ValueError("One of its links to code is incomplete. Write it as PATH::SYMBOL.")
    kept = [{storable(name): storable(value) for name, value in anchor.items()} for anchor in anchors]
    return cast("list[Anchor]", kept)


def _is_inside(path: str) -> bool:
    path = path.replace("\\", "/")
    is_absolute = path.startswith("/") or path[1:3] == ":/"
    return bool(path) and not (is_absolute or ".." in path.split("/") or "\0" in path)


def topic_of(text: str | None) -> str | None:
    """Redacted as typed, since many secrets are told by their capitals."""
    topic = checked("topic", (checked("topic", text) or "").casefold())
    return topic and topic.casefold()


def tags_of(given: Iterable[str]) -> list[str]:
    """Each item may hold several, with commas. The first spelling of a tag stands."""
    found: dict[str, str] = {}
    if "<" in (joined := ",".join(given := list(given))):  # a private span may hold commas
        given = [without_secrets(joined)]
    for tag in filter(None, (_tag(part) for item in given for part in item.split(","))):
        found.setdefault(tag.casefold(), tag)
        if len(found) > MAX_TAGS:
            raise UptakeError("too_large", f"A lesson can have at most {MAX_TAGS} tags.", "Leave some out.")
    return list(found.values())


@lru_cache(maxsize=4096)  # an import meets the same ones again and again
def _tag(text: str) -> str | None:
    return checked("tag", text)


@lru_cache(maxsize=64)
def category_named(name: str) -> str:
    if found := _CATEGORY_NAMES.get("_".join(re.findall(r"[^\W_]+", name.lower()))):
        return found
    raise UptakeError(
        "bad_category", f"{name[:60]!r} is not a category.", f"Use one of {', '.join(CATEGORIES)}."
    )
