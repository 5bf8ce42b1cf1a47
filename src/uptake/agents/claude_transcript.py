"""Claude Code's transcript. Only what was said and done is read: no instructions, summaries or hooks."""

from __future__ import annotations

import re
from typing import Any

from uptake.agents.claude import EDIT_TOOLS, SHELL_TOOLS
from uptake.agents.steps import COMMAND, EDIT, PROMPT, REPLY, RESULT, SLASH, Step, both_ends, dated

# Rows with nothing to read. They show that the format is still the one that we know.
_SILENT = frozenset(
    """system summary mode permission-mode file-history-snapshot queue-operation last-prompt ai-title
    custom-title progress""".split()
)
_NOT_SAID = frozenset(("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "isApiErrorMessage"))
_CLIENT_TEXT = ("<task-notification", "<local-command", "<bash-", "<ide_", "[Request interrupted", "Caveat: ")
_INJECTED = re.compile(r"<(system-reminder|uptake-notes|uptake-output)>.*?(?:</\1>|\Z)", re.DOTALL)
_REFUSAL = "The user doesn't want to proceed with this tool use"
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


def session_of(row: dict[str, Any]) -> str | None:
    session = row.get("sessionId")
    return session if isinstance(session, str) else None


def steps(row: dict[str, Any], memory: dict[str, Any]) -> list[Step] | None:
    kind = row.get("type")
    if kind in ("user", "assistant"):
        content = row["message"]["content"]
        if not _NOT_SAID.isdisjoint(row) and any(map(row.get, _NOT_SAID)):
            return []
        read, found = _from_user if kind == "user" else _from_agent, []
        for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
            found += read(row, block)
    elif kind == "attachment":
        attached = row["attachment"]
        typed = attached.get("type") == "queued_command" and attached.get("commandMode", "prompt") == "prompt"
        found = _typed(attached, _text(attached.get("prompt"))) if typed else []
    else:
        return [] if kind in _SILENT else None
    return dated(found, row)


def _text(content: Any) -> str:
    """Without what the client or a hook added."""
    if isinstance(content, list):
        content = "\n".join(part.get("text", "") for part in content)
    text = str(content or "")
    return _INJECTED.sub("", text) if "<" in text else text


def _typed(row: dict[str, Any], text: str) -> list[Step]:
    text = text.strip()
    if text.startswith("<command-") and (command := _SLASH.search(text)):
        return [Step(SLASH, command[1])]
    by_person = (row.get("origin") or {}).get("kind", "human") == "human" and not row.get("isSidechain")
    return [Step(PROMPT, text)] if by_person and text and not text.startswith(_CLIENT_TEXT) else []


def _from_user(row: dict[str, Any], block: dict[str, Any]) -> list[Step]:
    if block["type"] == "text":
        return _typed(row, _text(block["text"]))
    if block["type"] != "tool_result":
        return []
    failed, text = bool(block.get("is_error")), _text(block.get("content"))
    if failed and text.startswith(_REFUSAL):
        said = text.partition("the user said:")[2].partition("\n\nNote: ")[0].strip()
        return [Step(PROMPT, said, objection=True)] if said else []
    if failed and text.startswith(_NEVER_RAN):
        return []
    return [Step(RESULT, both_ends(text), str(block["tool_use_id"]), failed)]


def _from_agent(row: dict[str, Any], block: dict[str, Any]) -> list[Step]:
    if block["type"] == "text":
        return [Step(REPLY, _text(block["text"]))]
    if block["type"] == "tool_use" and block["name"] in SHELL_TOOLS:
        return [Step(COMMAND, str(block["input"]["command"]), str(block["id"]))]
    if block["type"] == "tool_use" and block["name"] in EDIT_TOOLS:
        path, folder = str(block["input"]["file_path"]), str(row.get("cwd") or "")
        return [Step(EDIT, path if path.startswith("/") or not folder else f"{folder}/{path}")]
    return []
