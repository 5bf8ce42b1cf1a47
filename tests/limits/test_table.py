"""docs/limits.md states the figures that the source uses."""

import re
from pathlib import Path
from pkgutil import resolve_name

from uptake.core.options import OPTIONS
from uptake.core.times import DAY
from uptake.lessons.drafts import LIMITS

PAGE = Path(__file__).parents[2] / "docs" / "limits.md"
UNITS = {"": 1, " KB": 1000, " MB": 1_000_000, " days": DAY}


def at(module, *names):
    return [resolve_name(f"uptake.{module}:{name}") for name in names]


def shared(*values):
    return list(set(values))


# How each row starts, and its figures in order. A row that names settings is checked against their defaults.
ROWS = {
    "A lesson, or": shared(LIMITS["content"], LIMITS["learned text"]),
    "A lesson's context": shared(LIMITS["context"], LIMITS["summary"], LIMITS["next step"]),
    "A title": shared(LIMITS["title"], LIMITS["topic"], LIMITS["session"]),
    "Tags": [*at("lessons.drafts", "MAX_TAGS"), LIMITS["tag"]],
    "Places": at("lessons.drafts", "MAX_ANCHORS") + at("lessons.anchoring", "_MAX_SPEC_CHARS"),
    "An answer": at("store.questions", "MAX_ANSWER_CHARS"),
    "A note": at("actions.signals", "MAX_NOTE_CHARS"),
    "A query": at("actions.recall", "MAX_QUERY_CHARS"),
    "A task": at("context.select.task", "MAX_FOCUS_CHARS"),
    "Distinct words": at("lessons.search.ranking", "_WORDS"),
    "A prompt or error": at("lessons.search.matching", "_WORDS", "_END_CHARS"),
    "`redact`": at("cli.control", "MAX_REDACTED_BYTES"),
    "`select --input`": at("context.json_input", "MAX_JSON_BYTES"),
    "`import`: a line": at("exchange.importers.input_file", "MAX_LINE_CHARS"),
    "`import`: a Markdown": at("exchange.importers.input_file", "MAX_MARKDOWN_BYTES"),
    "`import`: a JSON": at("exchange.importers.input_file", "MAX_DOCUMENT_BYTES"),
    "`import`: a pipe": at("exchange.importers.input_file", "MAX_PIPED_BYTES"),
    "`from-pr`": at("exchange.pull_requests.event", "MAX_EVENT_BYTES", "MAX_BODY_CHARS"),
    "`sync notion": at("sync.notion.notes", "MAX_BYTES"),
    "An MCP message": at("server.wire", "MAX_MESSAGE_BYTES"),
    "A hook's event": at("hooks.run", "MAX_INPUT_BYTES"),
    "A transcript's row": at("wrapup.signals.transcripts", "MAX_ROW_BYTES"),
    "A file in": at("core.files", "MAX_SOURCE_BYTES"),
    "A notebook": at("core.notebooks", "MAX_NOTEBOOK_BYTES") + at("core.files", "MAX_SOURCE_BYTES"),
    "A line that": at("context.select.scanning", "_LONGEST_LINE", "_LONGEST_PARAGRAPH"),
    "Files in one change": at("code.history", "MAX_CHANGED_FILES"),
    "Commits that": at("context.select.history", "MAX_COMMITS"),
    "One fetch": at("core.git_fetch", "MAX_OBJECTS", "MAX_SECONDS"),
    "uptake's settings": at("core.settings", "MAX_BYTES"),
    "A client's settings": at("core.files", "MAX_SOURCE_BYTES"),
    "The profile": at("project.guidance", "MAX_CHARS"),
    "YAML front matter": at("text.front_matter", "_MAX_CHARS"),
    "Nesting": at("core.parsing", "MAX_DEPTH"),
    "An ignored file": at("questions.mutation.work_copy", "MAX_IGNORED_BYTES", "MAX_IGNORED_FILES"),
    "A model's reply": at("models.client_process", "MAX_OUTPUT_BYTES"),
    "What a test run": at("questions.mutation.runner", "MAX_OUTPUT_BYTES"),
    "`recall` over MCP": at("server.tools", "_RECALLED_CHARS"),
    "The data in the report": at("report.size_budget", "PAYLOAD_BYTES"),
    "The log": at("core.log", "MAX_BYTES"),
    "Events that wait": [times * at("conversation.inbox", "MAX_EVENTS")[0] for times in (1, 2)],
    "Signals that wait": at("wrapup.signals.capture", "MAX_PENDING"),
    "Signals in one": at("wrapup.pipeline", "_AT_A_TIME"),
    "An agent's proposals": at("wrapup.agent_proposals", "MAX_WAITING"),
    "Lessons given": at("lessons.delivery", "AT_A_TIME"),
    "Requests to Notion": [round(1 / at("sync.notion.page", "_GAP")[0])],
    "A duration": at("core.times", "_LONGEST"),
}


def test_every_figure_in_the_table_is_the_sources():
    unseen = dict(ROWS)
    for what, limit in re.findall(r"(?m)^\| (.+?) \| ([^|]*\d[^|]*) \|", PAGE.read_text("utf-8")):
        figures = re.findall(rf"(\d[\d,]*)({'|'.join(UNITS)})\b(?! [KM]B| days)", limit)
        expected = [OPTIONS[key].default for key in re.findall(r"`([a-z_.]+)`", limit)]
        expected = expected or unseen.pop(next(filter(what.startswith, unseen), what))
        assert [int(number.replace(",", "")) * UNITS[unit] for number, unit in figures] == expected, what
    assert not unseen
