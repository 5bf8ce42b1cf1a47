"""Codex's transcript. Only its events are read: other rows repeat them, amid the client's text.

Up to 0.142 each kind of event has a type of its own, and commands are only among the model's items.
"""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from uptake.agents.codex import command_in
from uptake.agents.steps import COMMAND, EDIT, PROMPT, REPLY, RESULT, SLASH, Step, both_ends, dated

KEPT_IN = ("sessions/**/rollout-*.jsonl", "archived_sessions/**/rollout-*.jsonl")

_HEADER = "session_meta"
# Rows with nothing to read. They show that the format is still the one that we know.
_SILENT = frozenset(
    (_HEADER, "response_item", "turn_context", "world_state", "token_usage_record", "compacted")
)
_RAN = ("completed", "failed")  # and not "declined"
_OLDER, _SUBAGENT = "older_codex", "codex_subagent"  # in `memory`
_EXIT = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d+)$", re.MULTILINE)
_FROM_AN_EDITOR, _REQUEST = "# Context from my IDE setup:", "## My request for Codex:"


def session_of(row: dict[str, Any]) -> str | None:
    header = row.get("payload")
    session = header.get("id") if row.get("type") == _HEADER and isinstance(header, dict) else None
    return session if isinstance(session, str) else None


def folder_of(row: dict[str, Any], transcript: Path, likely: Sequence[str]) -> str | None:
    header = row["payload"]
    return (
        None
        if isinstance(header.get("source"), dict) and "subagent" in header["source"]
        else header.get("cwd")
    )


def steps(row: dict[str, Any], memory: dict[str, Any]) -> list[Step] | None:
    kind = row.get("type")
    if kind == "event_msg":
        found = _from_event(row["payload"], memory)
        if memory.get(_SUBAGENT):  # another agent writes its prompts
            found = [step for step in found if step.kind != PROMPT] + [Step(SLASH, "subagent")]
        return dated(found, row)
    if kind == "response_item" and memory.get(_OLDER):
        return dated(_from_call(row["payload"]), row)
    if kind == _HEADER and isinstance(source := row["payload"].get("source"), dict):
        memory[_SUBAGENT] = "subagent" in source
    return [] if kind in _SILENT else None


def _from_event(event: dict[str, Any], memory: dict[str, Any]) -> list[Step]:
    kind = event["type"]
    if kind == "item_completed":
        if event["item"]["type"] == "UserMessage":  # a session may be resumed in a later version
            memory.pop(_OLDER, None)
        return _steps(event["item"])
    if kind == "user_message":
        memory[_OLDER] = True
        return _typed(event["message"].strip())
    if kind == "agent_message" and memory.get(_OLDER):
        return [Step(REPLY, event["message"].strip())]
    if kind == "patch_apply_end" and memory.get(_OLDER) and event["success"]:
        return _edits(event["changes"])
    return []


def _from_call(item: dict[str, Any]) -> list[Step]:
    if item["type"] == "function_call" and item["name"] in ("exec_command", "shell", "shell_command"):
        given = json.loads(item["arguments"])
        command = given.get("cmd") or given["command"]
        return [
            Step(COMMAND, command if isinstance(command, str) else _script(command), str(item["call_id"]))
        ]
    if item["type"] == "function_call_output":
        header, _, output = str(item["output"]).partition("\nOutput:\n")
        if code := _EXIT.search(header):
            return [Step(RESULT, both_ends(output), str(item["call_id"]), code[1] != "0")]
    return []


def _typed(text: str) -> list[Step]:
    if text.startswith(_FROM_AN_EDITOR):
        text = text.rpartition(_REQUEST)[2].strip()
    name, text = command_in(text)
    return [Step(SLASH, f"/uptake:{name}")] if name else [Step(PROMPT, text)] if text else []


def _edits(changes: dict[str, Any]) -> list[Step]:
    return [Step(EDIT, str(change.get("move_path") or path)) for path, change in changes.items()]


def _steps(item: dict[str, Any]) -> list[Step]:
    kind = item["type"]
    if kind == "UserMessage":
        return _typed(_text(item))
    if kind == "AgentMessage":
        return [Step(REPLY, _text(item))]
    if kind == "FileChange" and item["status"] == "completed":
        return _edits(item["changes"])
    # The person's own `!command` is not the agent's work.
    if kind == "CommandExecution" and item["status"] in _RAN and item.get("source") != "user_shell":
        call, output = str(item["id"]), both_ends(str(item.get("aggregated_output") or ""))
        failed = item["status"] == "failed"
        return [Step(COMMAND, _script(item["command"]), call), Step(RESULT, output, call, failed)]
    return []


def _text(item: dict[str, Any]) -> str:
    return "\n".join(part["text"] for part in item["content"] if "text" in part).strip()


def _script(argv: list[str]) -> str:
    """Without the shell that ran it."""
    return str(argv[-1]) if argv[-2:-1] in (["-lc"], ["-c"], ["-Command"]) else " ".join(argv)
