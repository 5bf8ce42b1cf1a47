"""Compound Engineering: one solved problem in each document."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from uptake.core.errors import UptakeError
from uptake.exchange.importers.fields import plain_name, time_of
from uptake.exchange.importers.input_file import InputFile
from uptake.exchange.importers.items import Entries, ImportedLesson, Item, attempted
from uptake.exchange.importers.usual_files import is_ours
from uptake.lessons.drafts import COMPOUND, LIMITS, LessonDraft, tags_of, without_secrets
from uptake.text import front_matter

_FIELD = re.compile(
    r"^(?:problem[ _-]?type|root[ _-]?cause|symptoms|module)\s*:", re.IGNORECASE | re.MULTILINE
)
_HEADING = re.compile(r"\s*# +(.*)\n?")
_WORD = re.compile(r"\w+")
_CATEGORIES = {
    "security_issue": "security",
    "performance_issue": "performance_insights",
    "architecture_pattern": "architecture_patterns",
    "design_pattern": "architecture_patterns",
    "best_practice": "best_practices",
    "convention": "best_practices",
}


def is_solution(source: InputFile) -> bool:
    """Those written by hand may have little front matter or none, so the folder counts too."""
    text, folders = source.markdown, source.path.absolute().parts[:-1] if source.path else ()
    in_place = "solutions" in folders[-2:] or "/docs/solutions/" in f"/{'/'.join(folders)}/"
    if text.lstrip().startswith("---"):
        return in_place or bool(_FIELD.search(text))
    name = source.name.lower()
    return in_place and name.endswith(".md") and name != "readme.md"


def read_solution(source: InputFile) -> Entries:
    yield None, attempted(_solution, source)


def _solution(source: InputFile) -> Item:
    """Each field that is not its title, tags or date goes into its context, so that no word is lost."""
    if is_ours(source.markdown):
        return "uptake wrote it, from a lesson."
    try:
        fields, body = front_matter.split(source.markdown)
    except ValueError as error:
        source.warnings.append(f"{error} It was read as plain text.")
        fields, body = front_matter.split_loosely(source.markdown)
    named = {plain_name(name): name for name in fields}
    said = {name: _said(value) for name, value in fields.items()}
    if dropped := _dropped(source.markdown, said):
        said[""] = f"{said.get('', '')}\n{dropped}".strip()
    kinds = re.findall(r"\w+", said.get(named.get("problemtype", ""), "").lower())
    category = next((_CATEGORIES[kind] for kind in kinds if kind in _CATEGORIES), None)
    title, body = _titled(said, body)
    tags, at = [], None
    with suppress(KeyError, UptakeError):
        listed = fields["tags"] if isinstance(fields["tags"], list) else [fields["tags"]]
        tags = tags_of(map(_said, listed))
        del said["tags"]
    with suppress(KeyError, ValueError):
        at = time_of(said["date"], zone=None)
        del said["date"]
    context = _context(said)
    if (
        len(without_secrets(context)) > LIMITS["context"]
        or len(context) > LIMITS["context"]
        or not body.strip()
    ):
        context, body = "", f"{body.rstrip()}\n\n{context}".strip() or title
    place = "/".join(source.path.absolute().parts[-2:]) if source.path else ""
    draft = LessonDraft(
        body,
        title,
        context,
        category or ("gotchas" if said.get("symptoms") else None),
        tags,
        topic=place[-LIMITS["topic"] :],  # so that an edited document revises its lesson
        source=COMPOUND,
        source_file=source.repo_path,
    )
    return ImportedLesson(draft, at, place)


def _dropped(text: str, said: Mapping[str, str]) -> str:
    """The lines with words that YAML passed over: after a ` #`, or under a name that comes twice."""
    kept = set(_WORD.findall(" ".join([*said, *said.values()]).casefold()))
    lines = (line.strip() for line in front_matter.lines_of(text))
    return "\n".join(line for line in lines if not kept.issuperset(_words_typed(line)))


def _words_typed(line: str) -> list[str]:
    is_empty_field = re.fullmatch(r"[\w -]+:", line)
    return [] if is_empty_field else _WORD.findall(re.sub(r"\\.\w*", " ", line).casefold())


def _titled(said: dict[str, str], body: str) -> tuple[str, str]:
    """The title, which is taken out of `said`, and the body without its heading."""
    heading = _HEADING.match(body)
    stated, headed = said.get("title", ""), heading[1].strip() if heading else ""
    title = stated or headed
    if len(title) > LIMITS["title"]:
        return "", body
    said.pop("title", None)
    if headed.casefold() not in title.casefold():
        said["heading"] = f"{said.get('heading', '')} {headed}".strip()
    return title, body[heading.end() :] if heading else body


def _context(said: Mapping[str, str]) -> str:
    labelled = ((name.replace("_", " ").capitalize(), text) for name, text in said.items() if text)
    return "\n".join(f"{label}: {text}" if label else text for label, text in labelled)


def _said(value: Any) -> str:
    """YAML takes an unquoted `Error: text` for a mapping."""
    if isinstance(value, dict):
        return "; ".join(f"{name}: {_said(each)}" for name, each in value.items())
    return "; ".join(map(_said, value)) if isinstance(value, list) else str(value).strip()
