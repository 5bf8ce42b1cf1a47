"""Copilot CLI's transcript. Only what was said and done is read: no instructions, summaries or hooks."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from uptake.agents import copilot, copilot_tail
from uptake.agents.steps import COMMAND, EDIT, PROMPT, REPLY, RESULT, SLASH, Step, both_ends, dated

KEPT_IN = (f"{copilot.SESSIONS}/*/{copilot_tail.TRANSCRIPT}",)

# The families of rows with nothing to read. They show that the format is still the one that we know.
_SILENT = frozenset("abort assistant hook model permission session skill subagent system tool".split())
_SHELL_TOOLS = ("bash", "powershell")
_EDIT_TOOLS = ("edit", "create", "apply_patch", "str_replace_editor", "str_replace", "insert")
_FROM_HOOKS = re.compile(r'\n\nTool "[^"\n]+" succeeded\. Additional guidance from ')
_REASON = "The user rejected this tool call. User feedback: "
_SLASH = re.compile(r"(/[\w:.-]+)(?:\s+(.*))?", re.DOTALL)
_IN_BACKGROUND = re.compile(r"<command (?:started in background )?with shellId: ([^\s>]{1,100})[^\n]*\Z")
# In `memory`.
_FOLDER, _RUNNING = "copilot_folder", "copilot_running"
_MOST_RUNNING = 20


def session_of(row: dict[str, Any]) -> str | None:
    session = row["data"].get("sessionId") if row.get("type") == "session.start" else None
    return session if isinstance(session, str) else None


def folder_of(row: dict[str, Any], transcript: Path, likely: Sequence[str]) -> str | None:
    return row["data"]["context"]["cwd"] if row.get("type") == "session.start" else None


def steps(row: dict[str, Any], memory: dict[str, Any]) -> list[Step] | None:
    kind, data = str(row.get("type")), row.get("data")
    if not isinstance(data, dict) or "parentId" not in row:
        return None
    if kind == "user.message":
        found = [] if row.get("agentId") else _said(data)
    elif kind == "assistant.message":
        found = [Step(REPLY, str(data["content"]))] if data.get("content") else []
    elif kind == "tool.execution_start":
        found = _called(data, memory.get(_FOLDER, ""))
    elif kind == "tool.execution_complete":
        found = _ended(data, memory)
    else:
        if kind in ("session.start", "session.resume", "session.context_changed"):
            memory[_FOLDER] = str((data.get("context") or data).get("cwd") or memory.get(_FOLDER, ""))
        return [] if kind.partition(".")[0] in _SILENT else None
    return dated(found, row)


def _said(data: dict[str, Any]) -> list[Step]:
    """`content` is as it was typed. The client names a source for whatever it or an agent wrote."""
    text = str(data["content"] or "").strip()
    if not text or data.get("source") not in (None, "user") or data.get("isAutopilotContinuation"):
        return []
    if not (command := _SLASH.fullmatch(text)):
        return [Step(PROMPT, text)]
    name, words = command[1], command[2] or ""
    # A word or two is a setting.
    if len(words.split()) > 2 and not name.startswith(copilot.SLASH):
        return [Step(SLASH, name), Step(PROMPT, words)]
    return [Step(SLASH, name)]


def _called(data: dict[str, Any], folder: str) -> list[Step]:
    if data["toolName"] in _SHELL_TOOLS:
        return [Step(COMMAND, str(data["arguments"]["command"]), str(data["toolCallId"]))]
    if data["toolName"] in _EDIT_TOOLS:
        return [Step(EDIT, edit.path) for edit in copilot.edits_by(folder, data["arguments"])]
    return []


def _ended(data: dict[str, Any], memory: dict[str, Any]) -> list[Step]:
    """A slow command ends in the result of a later call, which names the same shell."""
    if not data.get("success"):  # it never ran
        said = str((data.get("error") or {}).get("message")).partition(_REASON)[2].strip()
        return [Step(PROMPT, said, objection=True)] if said else []
    text, call = _FROM_HOOKS.split(str(data["result"]["content"]), maxsplit=1)[0], str(data["toolCallId"])
    running = memory.get(_RUNNING, {})
    if ended := copilot.outcome(text):
        output, shell, failed = ended
        return [Step(RESULT, both_ends(output), running.pop(shell, call), failed)]
    if (later := _IN_BACKGROUND.search(text[-1000:].rstrip())) and later[1] not in running:
        memory[_RUNNING] = dict([*running.items(), (later[1], call)][-_MOST_RUNNING:])
    return []
