"""The fields of a lesson that its revisions change. Every other list of them is derived from this table."""

from __future__ import annotations

import json

from uptake.core.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any


class Field(Record):
    """A new one holds text, or a list or dict of texts, and its default is empty."""

    form: Any = str | None  # its type, in a record that another store sends
    default: Any = None
    required: bool = False
    group: str = ""  # fields that only make sense together are merged together
    searched: bool = False
    shared: bool = True  # a person writes it, and the lesson's file holds it
    shown: bool = True  # public JSON has it as it is
    since: int = 1  # the store version that added it


FIELDS = {
    "status": Field(form=str, required=True, group="status", shared=False),
    "merged_into": Field(group="status", shared=False, shown=False),
    "title": Field(group="text", searched=True),
    "content": Field(form=str, required=True, group="text", searched=True),
    "category": Field(form=str, required=True, group="category"),
    "categorised_by": Field(form=str, required=True, group="category", shared=False, shown=False),
    "tags": Field(form=list[str], default=[], searched=True),
    "topic": Field(searched=True),
    "context": Field(group="text", searched=True),
    "anchors": Field(form=list[dict[str, str]], default=[], searched=True, shown=False),
    "source_file": Field(since=2),
    "enforce": Field(form=dict[str, str], default={}, shown=False, since=2),
}

REVISED = tuple(FIELDS)
SEARCHED = tuple(name for name, field in FIELDS.items() if field.searched)
SHARED = tuple(name for name, field in FIELDS.items() if field.shared)
SHOWN = tuple(name for name, field in FIELDS.items() if field.shown)
TEXT = tuple(name for name, field in FIELDS.items() if field.group == "text")
# Every revision and file speaks for these. One that lacks any other field leaves that field as it was.
ORIGINAL = frozenset(name for name, field in FIELDS.items() if field.since == 1)

UNKNOWN = "unknown"  # beside a lesson's fields: those that this version has no row for, by name
DEFAULTS: dict[str, Any] = {name: field.default for name, field in FIELDS.items()} | {UNKNOWN: {}}
MAX_UNKNOWN_CHARS = 20_000
# What stands beside the fields in an export, on a server or in a file. No field can have such a name.
RESERVED = frozenset(
    """type scope id handle at source session project borrowed revision parent joins revised_at actor note
    approved created unknown""".split()
)


def flat(fields: Mapping[str, Any]) -> dict[str, Any]:
    """With the unknown fields among the others, as a revision is stored and sent."""
    return {name: fields[name] for name in REVISED if name in fields} | dict(fields.get(UNKNOWN, {}))


def updated(fields: Mapping[str, Any], stated: Mapping[str, Any]) -> dict[str, Any]:
    """`fields` with the values of a flat `stated`. Unknown ones past the limit are left out."""
    unknown = fields[UNKNOWN] | {name: value for name, value in stated.items() if name not in FIELDS}
    while unknown and not fits(unknown):
        del unknown[max(unknown)]
    return {**fields, **{name: stated[name] for name in REVISED if name in stated}, UNKNOWN: unknown}


def fits(unknown: Mapping[str, Any]) -> bool:
    return len(json.dumps(unknown, ensure_ascii=False)) <= MAX_UNKNOWN_CHARS
