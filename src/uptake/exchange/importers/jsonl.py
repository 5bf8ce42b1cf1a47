"""JSON Lines: plain lessons, and uptake's own export."""

from __future__ import annotations

import re

from uptake.exchange.exporters.jsonl import is_header
from uptake.exchange.importers.fields import ForeignRecord
from uptake.exchange.importers.input_file import InputFile
from uptake.exchange.importers.items import Entries, ImportedLesson, Rows
from uptake.lessons.drafts import LessonDraft
from uptake.store.lessons import PERSONAL, PROJECT
from uptake.store.records import KINDS

DATES = ("created_at", "timestamp", "date")
FIELDS = ("content", "title", "context", "category", "tags", "topic", "scope")


def is_lesson(entry: ForeignRecord) -> bool:
    return entry.has("content")


def read_lessons(source: InputFile) -> Entries:
    return source.each_line(lesson_in)


def lesson_in(entry: ForeignRecord) -> ImportedLesson:
    if not entry.has("content"):
        raise ValueError("It has no content.")
    draft = LessonDraft(
        entry.text("content"),
        entry.text("title"),
        entry.text("context"),
        entry.text("category"),
        entry.tags("tags"),
        entry.text("topic"),
        scope=PERSONAL if entry.get("scope") and entry.word("scope") == PERSONAL else PROJECT,
        source="import",
    )
    return ImportedLesson(draft, entry.time(*DATES, zone=None))


def is_export(entry: ForeignRecord) -> bool:
    """With its header torn off it must not pass for plain lessons, which would revive forgotten ones."""
    has_our_id = re.fullmatch("[0-9a-f]{32}", str(entry.get("id")))
    is_record = str(entry.get("type")) in KINDS and entry.has("scope", "at") and has_our_id
    return is_header(entry.given) or bool(is_record)


def read_export(source: InputFile) -> Entries:
    for where, item in source.each_line(lambda entry: Rows([entry.given])):
        if not (isinstance(item, Rows) and is_header(item.rows[0])):
            yield where, item
