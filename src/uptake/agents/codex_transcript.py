"""Codex's transcript. Only completed items are read: other rows repeat them, amid the client's text."""

from __future__ import annotations

from typing import Any

from uptake.agents.codex import command_in
from uptake.agents.steps import COMMAND, EDIT, PROMPT, REPLY, RESULT, SLASH, Step, both_ends, dated

_HEADER = "session_meta"
# Rows with nothing to read. They show that the format is still the one that we know.
_SILENT = frozenset(
    (_HEADER, "response_item", "turn_context", "world_state", "token_usage_record", "compacted")
)
_RAN = ("completed", "failed")  # and not "declined"


def session_of(row: dict[str, Any]) -> str | None:
    header = row.get("payload")
    session = header.get("id") if row.get("type") == _HEADER and isinstance(header, dict) else None
    return session if isinstance(session, str) else None


def steps(row: dict[str, Any], memory: dict[str, Any]) -> list[Step] | None:
    kind = row.get("type")
    if kind != "event_msg":
        return [] if kind in _SILENT else None
    event = row["payload"]
    found = _steps(event["item"]) if event["type"] == "item_completed" else []
    return dated(found, row)


def _steps(item: dict[str, Any]) -> list[Step]:
    kind = item["type"]
    if kind == "UserMessage":
        name, text = command_in(_text(item))
        return [Step(SLASH, f"/uptake:{name}")] if name else [Step(PROMPT, text)] if text else []
    if kind == "AgentMessage":
        return [Step(REPLY, _text(item))]
    if kind == "FileChange" and item["status"] == "completed":
        return [Step(EDIT, str(change.get("move_path") or path)) for path, change in item["changes"].items()]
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
