"""solokit: its learnings, and the summaries of its sessions."""

from __future__ import annotations

import re
from functools import partial

from uptake.core.errors import UptakeError
from uptake.exchange.importers.fields import ForeignRecord, plain_name, time_of
from uptake.exchange.importers.input_file import InputFile, each_of
from uptake.exchange.importers.items import Entries, ImportedLesson, Item, attempted
from uptake.lessons.drafts import LessonDraft, category_named

TOOL = "solokit"
_TITLE = re.compile(r"\s*#+ *session[ _]*(\d{1,9})\W+summary\b.*\s*(\d.*)?", re.IGNORECASE)
_SECTION = re.compile(r"^[#* ]*(?:learnings captured|challenges encountered)[*: ]*$", re.I | re.MULTILINE)


def is_store(document: ForeignRecord) -> bool:
    return isinstance(document.get("categories"), dict) or isinstance(document.get("learnings"), list)


def read_store(source: InputFile) -> Entries:
    document = source.document
    categories = document.get("categories")
    for name, listed in categories.items() if isinstance(categories, dict) else ():
        yield from each_of(f"categories.{name}", listed, partial(_learning, name, False))
    yield from each_of("learnings", document.get("learnings"), partial(_learning, "", False))
    yield from each_of("archived", document.get("archived"), partial(_learning, "", True))


def _learning(listed_under: str, archived: bool, entry: ForeignRecord) -> ImportedLesson:
    name, tags = listed_under or entry.text("archived_from") or entry.text("category"), entry.tags("tags")
    try:
        category = category_named(name)
    except UptakeError:  # one of the person's own
        category, tags = None, [*tags, name]
    session = entry.word("learned_in")
    draft = LessonDraft(
        entry.text("content"),
        context=entry.text("context"),
        category=category,
        tags=tags,
        source=TOOL,
        session=None if plain_name(session) == "unknown" else session,
    )
    origin = ", from ".join(filter(None, (f"learning {entry.text('id')}".strip(), entry.text("source"))))
    return ImportedLesson(
        draft, entry.time("timestamp", zone=None), origin, entry.time("archived_at", zone=None), archived
    )


def is_summary(text: str) -> bool:
    return bool(_TITLE.match(text) or _SECTION.search(text))


def read_summary(source: InputFile) -> Entries:
    from uptake.lessons.extraction import summaries
    from uptake.lessons.extraction.markers import is_placeholder

    title = _TITLE.match(source.markdown)

    def bullet(text: str) -> Item:
        draft = LessonDraft(text, source=TOOL, session=title and f"session_{int(title[1]):03d}")
        if is_placeholder(draft.content):
            return "It is a placeholder."
        return ImportedLesson(
            draft, time_of(title[2].strip(), None) if title and title[2] else None, source.name
        )

    for passage in summaries.in_sections(summaries.parse(source.markdown)):
        yield passage.line, attempted(bullet, passage.text)
