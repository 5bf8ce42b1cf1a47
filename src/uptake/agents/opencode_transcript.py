"""OpenCode's transcript, in the rows that `opencode_database.py` gives."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from uptake.agents import opencode
from uptake.agents.relaying import without_relayed
from uptake.agents.steps import COMMAND, EDIT, PROMPT, REPLY, RESULT, SLASH, Step, both_ends, dated

KEPT_IN: tuple[str, ...] = ()

_OBJECTION = "The user rejected permission to use this specific tool call with the following feedback: "


def session_of(row: dict[str, Any]) -> str | None:
    session = row.get("sessionID")
    return session if isinstance(session, str) else None


def folder_of(row: dict[str, Any], transcript: Path, likely: Sequence[str]) -> str | None:
    return None if row["parentID"] else str(row["directory"])


def steps(row: dict[str, Any], memory: dict[str, Any]) -> list[Step] | None:
    if "sessionID" in row and "directory" in row:
        return []
    if row.get("role") not in ("user", "assistant") or "parts" not in row or "created" not in row:
        return None
    if row["role"] == "user":
        found = _from_person([part for part in row["parts"] if part["type"] == "text"])
    else:
        found = [] if row["summary"] else [step for part in row["parts"] for step in _from_agent(part)]
    try:
        return dated(found, {"timestamp": datetime.fromtimestamp(row["created"] / 1000, UTC).isoformat()})
    except (OverflowError, OSError):
        return found


def _from_person(parts: list[dict[str, Any]]) -> list[Step]:
    if command := next(filter(None, (part["command"] for part in parts)), None):
        return [Step(SLASH, f"/{command}")]
    text = "\n".join(part["text"] for part in parts).strip()
    if text.startswith(opencode.SLASH):
        return [Step(SLASH, text.split()[0])]
    return [Step(PROMPT, text)] if text else []


def _from_agent(part: dict[str, Any]) -> list[Step]:
    if part["type"] == "text":
        return [Step(REPLY, without_relayed(str(part["text"])))] if part["text"] else []
    if part["status"] != "completed":
        error = str(part["error"])
        is_objection = error.startswith(_OBJECTION)
        return [Step(PROMPT, error.removeprefix(_OBJECTION), objection=True)] if is_objection else []
    if part["tool"] in (*opencode.EDIT_TOOLS, opencode.PATCH_TOOL):
        return [Step(EDIT, str(path)) for path in part["paths"] if path]
    if part["tool"] != opencode.SHELL_TOOL:
        return []
    found = [Step(COMMAND, str(part["command"]), str(part["callID"]))]
    if part["exit"] is not None:
        output = both_ends(str(part["output"] or ""))
        found.append(Step(RESULT, output, str(part["callID"]), part["exit"] != 0))
    return found
