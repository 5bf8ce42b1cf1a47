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
from uptake.store.lessons import CATEGORIES, PROJECT
from uptake.store.questions import PERSON

LIMITS = {
    "content": 20_000,
    "context": 4_000,
    "summary": 4_000,
    "learned text": 20_000,
    "next step": 4_000,
    "title": 200,
    "topic": 200,
    "tag": 100,
    "session": 200,
}
MAX_TAGS = 50
MAX_ANCHORS = 50

_ONE_LINE = ("title", "topic", "tag", "session")
_PRIVATE = re.compile(r"<private>.*?(?:</private>|\Z)", re.IGNORECASE | re.DOTALL)
_REDACTED = re.compile(r"\[REDACTED[^\]]{0,50}\]")
_LEFT_OUT = "[REDACTED:private]"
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

    def __post_init__(self) -> None:
        self.content = required("content", self.content)
        self.title, self.context = checked("title", self.title), checked("context", self.context)
        self.topic, self.session = topic_of(self.topic), checked("session", self.session)
        self.category = category_named(self.category) if self.category and self.category.strip() else None
        self.tags = tags_of(self.tags)
        if len(self.anchors) > MAX_ANCHORS:
            raise UptakeError(
                "too_large", f"A lesson can cite at most {MAX_ANCHORS} places.", "Cite their folder."
            )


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
    return clean(_PRIVATE.sub(_LEFT_OUT, text).replace("\0", "\ufffd"))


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
        path = anchor.get("path", "").replace("\\", "/")
        outside = (
            not path or path.startswith("/") or path[1:3] == ":/" or ".." in path.split("/") or "\0" in path
        )
        if outside or not anchor.get("commit", "0").isalnum():
            raise ValueError("One of its anchors is not a place in the repository.")
        if "symbol" in anchor and not {"digest", "body_digest"} <= anchor.keys():
            raise ValueError("An anchor has a symbol but no digest. Write it as PATH::SYMBOL.")
    kept = [{storable(name): storable(value) for name, value in anchor.items()} for anchor in anchors]
    return cast("list[Anchor]", kept)


def topic_of(text: str | None) -> str | None:
    """Redacted as typed, since many secrets are told by their capitals."""
    topic = checked("topic", (checked("topic", text) or "").casefold())
    return topic and topic.casefold()


def tags_of(given: Iterable[str]) -> list[str]:
    """Each item may hold several, with commas. The first spelling of a tag stands."""
    found: dict[str, str] = {}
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
