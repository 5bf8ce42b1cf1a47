"""Claude Code's memory folder: an index, and a note in each other file."""

from __future__ import annotations

import re

from uptake.agents.claude_config import memory_file
from uptake.exchange.importers import rules
from uptake.exchange.importers.fields import ForeignRecord
from uptake.exchange.importers.input_file import InputFile
from uptake.exchange.importers.items import Entries, ImportedLesson, Item, attempted
from uptake.exchange.importers.usual_files import MEMORY_INDEX, is_ours
from uptake.lessons.drafts import LIMITS, LessonDraft
from uptake.store.followed import MEMORY
from uptake.text import front_matter

_TYPE = re.compile(r"^ *type: *[\"']?(user|feedback|project|reference)\b", re.IGNORECASE | re.MULTILINE)
_POINTER = re.compile(r"[*_]*\[[^\]\n]*\]\(([^)\n]+\.md)\)")
# A model wrote these without quotes, and they often have a colon.
_UNQUOTED = re.compile(r"^(name|description): +([^\s\"'|>].*)$", re.IGNORECASE | re.MULTILINE)


def is_memory(source: InputFile) -> bool:
    is_beside_index = (
        source.path and source.path.suffix == ".md" and source.path.with_name(MEMORY_INDEX).is_file()
    )
    in_place = is_beside_index and source.path and source.path.absolute().parent.name == "memory"
    return bool(source.name == MEMORY_INDEX or in_place or _is_note(source.markdown))


def _is_note(text: str) -> bool:
    front = _front(text)
    return bool(_TYPE.search(front)) and "name:" in front.lower() and "description:" in front.lower()


def _front(text: str) -> str:
    return text.lstrip().partition("\n---")[0] if text.lstrip().startswith("---") else ""


def read_memory(source: InputFile) -> Entries:
    """Only this project's own folder is loaded by the client. A copy from elsewhere gives plain lessons."""
    index = source.project and memory_file(source.project.repo)
    is_loaded = index and source.path and source.path.resolve().parent == index.resolve().parent
    origin = MEMORY if is_loaded else "import"

    def bullet(rule: rules.Rule) -> Item:
        pointer = _POINTER.match(rule.text)
        if pointer and source.path and (source.path.parent / pointer[1]).is_file():
            return "It points to a note, which is a file of its own."
        return ImportedLesson(LessonDraft(rule.text, context=rule.context, source=origin), origin=source.name)

    if source.name != MEMORY_INDEX and _front(source.markdown):
        yield None, attempted(_note, source, origin)
    else:
        for rule in rules.rules_in(source.markdown).rules:
            yield rule.line, attempted(bullet, rule)


def _note(source: InputFile, origin: str) -> Item:
    if is_ours(source.markdown):
        return "uptake wrote it, from a lesson."
    text, front = source.markdown.lstrip(), _front(source.markdown)
    quoted = _UNQUOTED.sub(lambda line: "{}: '{}'".format(line[1], line[2].replace("'", "''")), front)
    try:
        fields, body = front_matter.split(quoted + text[len(front) :])
    except ValueError as error:
        source.warnings.append(f"{error} It was taken for text.")
        fields, body = {}, text
    header, kind = ForeignRecord(fields), _TYPE.search(front)
    name, about = header.text("name"), header.text("description")
    draft = LessonDraft(
        body.strip() or about,
        name if len(name) <= LIMITS["title"] else None,
        about if body.strip() else None,
        tags=[kind[1].lower()] if kind else [],
        topic=f"memory/{source.name}"[: LIMITS["topic"]]
        if source.path
        else None,  # so that an edit revises it
        source=origin,
    )
    return ImportedLesson(draft, origin=source.name)
