"""Tell a file's format by what it holds, since people rename and pipe files."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from uptake.core.errors import UptakeError
from uptake.exchange.importers import (
    compound,
    engram,
    jsonl,
    learning_loop,
    learning_moments,
    memory,
    rule_files,
    rules,
    sheet,
    solokit,
    tool_settings,
)
from uptake.exchange.importers.input_file import (
    MAX_LINE_CHARS,
    MAX_MARKDOWN_BYTES,
    InputFile,
    entry_on,
    too_large,
)
from uptake.exchange.importers.items import Entries

KNOWN = (
    "uptake reads agents' instruction files (AGENTS.md and the like), Claude Code's memory, "
    "learning-moments (ledger, settings, profile), solokit (learnings, settings, summaries), "
    "learning-loop captures, Engram (database, export, chunks), LCS settings, Compound Engineering "
    'solutions, its own export, and CSV or JSON Lines of {"content", "category", "tags"}.'
)
_SAMPLED_LINES = 50


class Format(NamedTuple):
    name: str
    read: Callable[[InputFile], Entries]


RULES = Format("instruction file", rules.read_rules)
SOLUTION = Format("Compound solution", compound.read_solution)
_SHEET = Format("CSV", sheet.read_sheet)
_OF_LINES = (
    (jsonl.is_export, Format("uptake export", jsonl.read_export)),
    (learning_moments.is_event, Format("learning-moments ledger", learning_moments.read_events)),
    (jsonl.is_lesson, Format("JSON Lines", jsonl.read_lessons)),
)
_OF_DOCUMENTS = (
    (solokit.is_store, Format("solokit learnings", solokit.read_store)),
    (engram.is_export, Format("Engram export", engram.read_export)),
    (tool_settings.is_moments, Format("learning-moments settings", tool_settings.read_moments)),
    (tool_settings.is_solokit, Format("solokit settings", tool_settings.read_solokit)),
    (tool_settings.is_lcs, Format("LCS settings", tool_settings.read_lcs)),
)
_OF_MARKDOWN = (
    (learning_loop.is_scan, Format("learning-loop scan", learning_loop.read_scan)),
    (learning_loop.is_scratch, Format("learning-loop scratch log", learning_loop.read_scratch)),
    (solokit.is_summary, Format("solokit summary", solokit.read_summary)),
)


def format_of(source: InputFile) -> Format:
    """Raises ValueError with what is wrong."""
    if source.is_database:
        return Format("Engram database", engram.read_database)
    sample = [line for _, line in islice(source.lines(), _SAMPLED_LINES)]
    if not sample:
        return Format("empty", lambda _: iter(()))
    if source.path and rule_files.is_rule_file(source.path.absolute().as_posix()):
        return RULES
    if found := _of_lines(sample[:1]):
        return found
    if source.name.lower().endswith(sheet.ENDINGS) or sheet.header_in(source):
        return _SHEET
    try:
        return _of_document(source) if sample[0].lstrip().startswith("{") else _of_markdown(source, sample[0])
    except (ValueError, UptakeError):
        # Its first line may be torn. A few objects, or indented ones, are parts of something else.
        objects = [line for line in sample if line.startswith("{")]
        if 2 * len(objects) >= len(sample) and sample[0].strip() != "[" and (found := _of_lines(objects)):
            return found
        raise


def _of_lines(lines: list[str]) -> Format | None:
    for line in lines:
        with suppress(ValueError):
            entry = entry_on(line)
            if found := next((format for fits, format in _OF_LINES if fits(entry)), None):
                return found
    return None


def _of_document(source: InputFile) -> Format:
    if found := next((format for fits, format in _OF_DOCUMENTS if fits(source.document)), None):
        return found
    raise ValueError("It has none of the fields that uptake knows.")


def _of_markdown(source: InputFile, first: str) -> Format:
    if len(first) > MAX_LINE_CHARS:
        raise too_large(source.name, MAX_LINE_CHARS)
    if first.lstrip().startswith("[") and first.strip("[] \t")[:1] in ("", "{", '"'):
        raise ValueError("It is a JSON array. `jq -c '.[]'` puts one lesson on each line.")
    if first.startswith("PK\x03\x04"):
        raise ValueError("It is a workbook or an archive. Save a sheet as CSV UTF-8.")
    if source.name.lower() == "profile.md":
        return Format("learning-moments profile", learning_moments.read_profile)
    if source.size <= MAX_MARKDOWN_BYTES:
        if compound.is_solution(source) and not learning_loop.is_scan(source.markdown):
            return SOLUTION
        if rules.has_globs(source.markdown):
            return RULES
        if memory.is_memory(source):
            return Format("Claude Code memory", memory.read_memory)
        if found := next((format for fits, format in _OF_MARKDOWN if fits(source.markdown)), None):
            return found
        if first.strip("# \t").lower() == "learning goals":
            return Format("learning-moments profile", learning_moments.read_profile)
    elif source.name.lower().endswith(".md"):
        raise too_large(source.name, MAX_MARKDOWN_BYTES)
    raise ValueError("It is in no known format.")
