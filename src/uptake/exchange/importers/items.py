"""What a reader makes of one record."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from uptake.core.errors import UptakeError
from uptake.lessons.drafts import LessonDraft
from uptake.store.records import Fields
from uptake.store.signals import Signal


@dataclass
class ImportedLesson:
    """A lesson. One with no time is dated by the import."""

    draft: LessonDraft
    at: float | None = None
    origin: str = ""  # what the other tool knew it by
    changed_at: float | None = None
    archived: bool = False
    whole: str = ""  # its text before a part was taken for its context; we may know it by that


class Rows(NamedTuple):
    """In the form of our own export. The record is what the last one is; any others make room for it."""

    rows: list[Fields]


class Setting(NamedTuple):
    key: str
    value: Any


class Pause(NamedTuple):
    session: str | None


class Profile(NamedTuple):
    text: str


Item = (
    ImportedLesson | Rows | Signal | Setting | Pause | Profile | str
)  # text is the reason to skip the record
Where = int | str | None  # a line's number, a record's name, or the whole file
Entries = Iterator[tuple[Where, Item]]


def attempted(read: Callable[..., Item], *given: Any) -> Item:
    """One bad record must not stop the others."""
    try:
        return read(*given)
    except UptakeError as error:
        return f"{error.message} {error.hint}" if error.code == "bad_category" else error.message
    except ValueError as error:
        return str(error)
