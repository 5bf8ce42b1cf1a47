"""Claude Code's transcript. Only what was said and done is read: no instructions, summaries or hooks."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from uptake.agents import typed_ahead
from uptake.agents.claude import EDIT_TOOLS, NOTEBOOK_TOOL, SHELL_TOOLS
from uptake.agents.relaying import without_relayed
from uptake.agents.steps import COMMAND, EDIT, HELD, PROMPT, REPLY, RESULT, SLASH, Step, both_ends, dated

KEPT_IN = ("projects/*/*.jsonl",)

# Rows with nothing to read. They show that the format is still the one that we know.
_SILENT = frozenset(
    """system summary mode permission-mode file-history-snapshot last-prompt ai-title custom-title
    progress""".split()
)
_NOT_SAID = frozenset(("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "isApiErrorMessage"))
# Versions that mark no origin send all of these as the person.
_CLIENT_TEXT = (
    "<task-notification",
    "<teammate-message",
    "<local-command",
    "<bash-",
    "<ide_",
    "[Request interrupted",
    "Caveat: ",
    "Stop hook feedback:",
    "This session is being continued from a previous conversation",
)
_PLAN, _ON_THE_PLAN = "Implement the following plan:\n", "\nUser feedback on this plan:"
_INJECTED = re.compile(
    r"<(system-reminder|uptake-notes|uptake-output|user-prompt-submit-hook|ide_\w+)>.*?(?:</\1>|\Z)",
    re.DOTALL,
)
_REFUSALS = ("The user doesn't want to proceed with this tool use", "Permission for this tool use was denied")
_REASON = re.compile(r"the user said:|The user provided the following reason for the rejection:")
_NEVER_RAN = (
    "<tool_use_error>",
    "[Request interrupted",
    "Claude requested permissions",
    "Permission for this",
    "Permission to use",
    "PreToolUse:",
    "This command requires approval",
)
_SLASH = re.compile(r"<command-name>(.{1,100}?)</command-name>")
_ARGUMENTS = re.compile(r"<command-args>(.*)</command-args>", re.DOTALL)
_QUEUED_COMMAND = re.compile(r"/[\w:-]+(?:\s|$)|!")


def session_of(row: dict[str, Any]) -> str | None:
    session = row.get("sessionId")
    return session if isinstance(session, str) else None


def folder_of(row: dict[str, Any], transcript: Path, likely: Sequence[str]) -> str | None:
    return None if row.get("isSidechain") else row.get("cwd")


def steps(row: dict[str, Any], memory: dict[str, Any]) -> list[Step] | None:
    kind = row.get("type")
    if kind in ("user", "assistant"):
        content = row["message"]["content"]
        if not _NOT_SAID.isdisjoint(row) and any(map(row.get, _NOT_SAID)):
            return []
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        if kind == "user":
            found = [step for block in blocks for step in _from_user(row, block, memory)]
        else:
            found = typed_ahead.release(memory, everything=False) if HELD in memory else []
            for block in blocks:
                found += _from_agent(row, block)
    elif kind == "attachment":
        attached = row["attachment"]
        is_queued = attached.get("type") == "queued_command"
        found = _said(attached, _text(attached.get("prompt")), memory) if is_queued else []
    elif kind == "queue-operation":
        text = _text(row.get("content")).strip()
        typed = [] if _QUEUED_COMMAND.match(text) else dated(_typed(row, text), row)
        typed_ahead.operate(row["operation"], typed, memory)
        return []
    else:
        return [] if kind in _SILENT else None
    return dated(found, row)


def _text(content: Any) -> str:
    """Without what the client or a hook added."""
    if isinstance(content, list):
        content = "\n".join(part.get("text", "") for part in content)
    text = str(content or "")
    return _INJECTED.sub("", text) if "<" in text else text


def _said(row: dict[str, Any], text: str, memory: dict[str, Any]) -> list[Step]:
    text = text.strip()
    return _typed(row, text) if typed_ahead.is_new(text, memory) else []


def _typed(row: dict[str, Any], text: str) -> list[Step]:
    if text.startswith("<command-") and (command := _SLASH.search(text)):
        given = _ARGUMENTS.search(text)
        # A word or two is a setting, as in `/model opus`.
        if given and len(given[1].split()) > 2 and not command[1].startswith("/uptake:"):
            return [Step(SLASH, command[1]), *_typed(row, given[1].strip())]
        return [Step(SLASH, command[1])]
    by_person = (row.get("origin") or {}).get("kind", "human") == "human" and not row.get("isSidechain")
    if not by_person or row.get("isMeta") or row.get("commandMode", "prompt") != "prompt":
        return []
    if text.startswith(_PLAN):  # the agent wrote it, and the person approved it
        plan, _, remark = text.partition(_ON_THE_PLAN)
        return [Step(SLASH, "plan"), Step(REPLY, plan), *_typed(row, remark.strip())]
    return [Step(PROMPT, text)] if text and not text.startswith(_CLIENT_TEXT) else []


def _own_answers(result: Any) -> list[Step]:
    """To the agent's multiple-choice questions. The choices on offer are the agent's words."""
    found = []
    for question in result.get("questions", ()):
        answer, choices = result["answers"].get(question["question"], ""), question["options"]
        for choice in choices:
            answer = answer.replace(choice["label"], "")
        if answer.strip(", "):
            found += [
                Step(REPLY, question["question"]),
                Step(PROMPT, result["answers"][question["question"]]),
            ]
    return found


def _from_user(row: dict[str, Any], block: dict[str, Any], memory: dict[str, Any]) -> list[Step]:
    if block["type"] == "text":
        return _said(row, _text(block["text"]), memory)
    if block["type"] != "tool_result":
        return []
    failed, text = bool(block.get("is_error")), _text(block.get("content"))
    if failed and text.startswith(_REFUSALS):
        said = "".join(_REASON.split(text, maxsplit=1)[1:]).partition("\n\nNote: ")[0].strip()
        return [Step(PROMPT, said, objection=True)] if said else []
    if isinstance(result := row.get("toolUseResult"), dict) and "answers" in result:
        return _own_answers(result)
    if failed and text.startswith(_NEVER_RAN):
        return []
    return [Step(RESULT, both_ends(text), str(block["tool_use_id"]), failed)]


def _from_agent(row: dict[str, Any], block: dict[str, Any]) -> list[Step]:
    if block["type"] == "text":
        text = _text(block["text"])
        return [Step(REPLY, without_relayed(text))]
    if block["type"] == "tool_use" and block["name"] in SHELL_TOOLS:
        return [Step(COMMAND, str(block["input"]["command"]), str(block["id"]))]
    if block["type"] == "tool_use" and block["name"] in (*EDIT_TOOLS, NOTEBOOK_TOOL):
        path = str(block["input"].get("notebook_path") or block["input"]["file_path"])
        folder = str(row.get("cwd") or "")
        return [Step(EDIT, path if path.startswith("/") or not folder else f"{folder}/{path}")]
    return []
