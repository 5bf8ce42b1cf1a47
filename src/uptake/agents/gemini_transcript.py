"""Gemini CLI's transcript. Only what was said and done is read: no instructions, summaries or hooks."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from uptake.agents import gemini
from uptake.agents.steps import COMMAND, EDIT, PROMPT, REPLY, RESULT, SLASH, Step, both_ends, dated

KEPT_IN = ("tmp/*/chats/session-*.jsonl",)

_SILENT = ("info", "warning", "error")
_REMEMBERED = 200  # a message is rewritten only while its tools run


def session_of(row: dict[str, Any]) -> str | None:
    session = row.get("sessionId")
    return session if isinstance(session, str) else None


def folder_of(row: dict[str, Any], transcript: Path, likely: Sequence[str]) -> str | None:
    """The header has only the folder's hash. A file beside the chats names it."""
    if row.get("kind") == "subagent":
        return None
    marker = transcript.parent.with_name(".project_root")
    named = [os.fsdecode(marker.read_bytes()).strip()] if marker.is_file() else []
    hashed = {hashlib.sha256(os.fsencode(folder)).hexdigest(): folder for folder in (*named, *likely)}
    return hashed.get(row["projectHash"])


def steps(row: dict[str, Any], memory: dict[str, Any]) -> list[Step] | None:
    """Rows repeat earlier ones, which `memory` tells."""
    if "id" not in row or "content" not in row:
        if "projectHash" not in row and row.keys().isdisjoint(("$set", "$patch", "$rewindTo")):
            return None
        memory.pop("copying", None)
        return []
    kind, text = row.get("type"), _text(row["content"])
    if kind == "gemini" and "model" not in row:  # the model did not say it just now
        if text == gemini.SUMMARY_TAKEN:
            memory["copying"] = True  # what a compaction keeps is written again, under new ids
        return []
    if kind == "user":
        found = [] if memory.get("copying") else _from_user(row, text)
    elif kind == "gemini":
        found = [Step(REPLY, text)] if text and _is_new(memory, row["id"]) else []
        for call in row.get("toolCalls") or ():
            if call["status"] == "success" and _is_new(memory, call["id"]):
                found += _from_tool(call)
    else:
        return [] if kind in _SILENT else None
    return dated(found, row)


def _is_new(memory: dict[str, Any], id: object) -> bool:
    seen = memory.setdefault("seen", {})
    if str(id) in seen:
        return False
    seen[str(id)] = 1
    if len(seen) > _REMEMBERED:
        del seen[next(iter(seen))]
    return True


def _text(content: Any) -> str:
    if not isinstance(content, list):
        return str(content or "")
    parts = (part.get("text") or "" for part in content if not part.get("thought"))
    return "".join(
        text for number, text in enumerate(parts) if not (number and text.startswith("<hook_context>"))
    )


def _from_user(row: dict[str, Any], sent: str) -> list[Step]:
    sent = gemini.own_words(sent)
    typed = gemini.own_words(_text(row.get("displayContent"))) or sent
    if not sent or "<state_snapshot>" in sent or any("functionResponse" in part for part in row["content"]):
        return []
    if name := gemini.command_in(sent)[0]:
        return [Step(SLASH, f"{gemini.SLASH}{name}")]
    # "/review" was expanded, while "/api/users returns 404" was sent as it is.
    if typed.startswith("/") and not sent.startswith(typed.split()[0]):
        return [Step(SLASH, typed.split()[0])]
    return [Step(PROMPT, typed)]


def _from_tool(call: dict[str, Any]) -> list[Step]:
    found, given = [], call["args"]
    if call["name"] in gemini.EDIT_TOOLS:
        shown = call.get("resultDisplay")
        found = [Step(EDIT, str((isinstance(shown, dict) and shown.get("filePath")) or given["file_path"]))]
    elif call["name"] == gemini.SHELL_TOOL:
        found = [Step(COMMAND, str(given["command"]), str(call["id"]))]
        responses = [
            part["functionResponse"] for part in call.get("result") or () if "functionResponse" in part
        ]
        if responses and (ended := gemini.outcome(str(responses[0]["response"].get("output")))):
            found.append(Step(RESULT, both_ends(ended[0]), str(call["id"]), ended[1]))
    return dated(found, call)
