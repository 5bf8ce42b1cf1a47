"""Compound Engineering: one solved problem in each document."""

from __future__ import annotations

import re

from uptake.exchange.importers.fields import ForeignRecord
from uptake.exchange.importers.input_file import InputFile
from uptake.exchange.importers.items import Entries, ImportedLesson, Item, attempted
from uptake.exchange.importers.usual_files import is_ours
from uptake.lessons.drafts import LIMITS, LessonDraft
from uptake.text import front_matter

TOOL = "compound"
_FIELD = re.compile(
    r"^(?:problem[ _-]?type|root[ _-]?cause|symptoms|module)\s*:", re.IGNORECASE | re.MULTILINE
)
_HEADING = re.compile(r"\s*# +(.*)\n?")
_CATEGORIES = {
    "security_issue": "security",
    "performance_issue": "performance_insights",
    "architecture_pattern": "architecture_patterns",
    "design_pattern": "architecture_patterns",
    "best_practice": "best_practices",
    "convention": "best_practices",
}
_CIRCUMSTANCES = {
    "module": "Module",
    "component": "Component",
    "symptoms": "Symptoms",
    "root_cause": "Root cause",
    "applies_when": "Applies when",
}


def is_solution(source: InputFile) -> bool:
    """Those written by hand may have only a title and a date, so the folder counts too."""
    in_place = source.path and "solutions" in source.path.absolute().parts[-3:-1]
    return source.markdown.lstrip().startswith("---") and bool(in_place or _FIELD.search(source.markdown))


def read_solution(source: InputFile) -> Entries:
    yield None, attempted(_solution, source)


def _solution(source: InputFile) -> Item:
    if is_ours(source.markdown):
        return "uptake wrote it, from a lesson."
    fields, body = front_matter.split(source.markdown)
    entry, heading = ForeignRecord(fields), _HEADING.match(body)
    title = entry.text("title") or (heading[1] if heading else "")
    if len(title) > LIMITS["title"]:
        title, body = "", body if heading else f"{title}\n\n{body}"
    elif heading:
        body = body[heading.end() :]
    context = [
        f"{label}: {said}" for name, label in _CIRCUMSTANCES.items() if (said := _said(entry.get(name)))
    ]
    place = "/".join(source.path.absolute().parts[-2:]) if source.path else ""
    draft = LessonDraft(
        body,
        title,
        "\n".join(context),
        _CATEGORIES.get(entry.word("problem_type")) or ("gotchas" if entry.get("symptoms") else None),
        entry.texts("tags"),
        topic=place[-LIMITS["topic"] :],  # so that an edited document revises its lesson
        source=TOOL,
    )
    return ImportedLesson(draft, entry.time("date", zone=None), place)


def _said(value: object) -> str:
    """YAML takes an unquoted `Error: text` for a mapping."""
    if isinstance(value, dict):
        return "; ".join(f"{name}: {_flat(said)}" for name, said in value.items())
    if isinstance(value, list):
        return "; ".join(_said(each) if isinstance(each, dict) else _flat(each) for each in value[:100])
    return _flat(value)


def _flat(value: object) -> str:
    return value.strip() if isinstance(value, str) else ""
