"""A Claude Code payload, as each other client would send the same event."""

from __future__ import annotations

import json
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

Payload = dict[str, Any]


def _codex(payload: Payload) -> Payload:
    """Its hooks read both ends of the transcript too, so there is one of 2 MB."""
    payload = {name.replace("prompt_id", "turn_id"): value for name, value in payload.items()}
    if "prompt" in payload:
        payload["prompt"] = payload["prompt"].replace("/uptake:", "$uptake-")
    if payload.get("tool_name") == "Edit":
        lines = [line for hunk in payload["tool_response"]["structuredPatch"] for line in hunk["lines"]]
        update = f"*** Update File: {payload['tool_input']['file_path']}"
        patch = "\n".join(["*** Begin Patch", update, "@@", *lines, "*** End Patch"])
        payload |= {"tool_name": "apply_patch", "tool_input": {"command": patch}, "tool_response": "Success."}
    item = {"type": "CommandExecution", "id": payload.get("tool_use_id"), "exit_code": 0}
    rows = [
        ("session_meta", {"source": "cli", "base_instructions": {"text": "Work with care.\n" * 1500}}),
        *[("response_item", {"type": "custom_tool_call", "input": "text(1);" * 2500})] * 100,
        ("event_msg", {"type": "item_completed", "item": item, "started_at_ms": 0, "completed_at_ms": 0}),
    ]
    transcript = Path(payload["transcript_path"]).with_name("codex.jsonl")
    with transcript.open("w") as file:
        for kind, content in rows:
            row = {"timestamp": "2026-01-01T00:00:00.000Z", "type": kind, "payload": content}
            print(json.dumps(row, separators=(",", ":")), file=file)
    return payload | {"transcript_path": str(transcript)}


def _gemini(payload: Payload) -> Payload:
    """Each prompt is its session's first, and so also brings the briefing."""
    event = payload["hook_event_name"]
    names = {"UserPromptSubmit": "BeforeAgent", "PostToolUse": "AfterTool", "Stop": "AfterAgent"}
    if payload.get("tool_name") == "Edit":
        lines = [line for hunk in payload["tool_response"]["structuredPatch"] for line in hunk["lines"]]
        shown = {"fileDiff": "\n".join(["Index", "@@", *lines])}
        payload |= {"tool_name": "replace", "tool_response": {"returnDisplay": shown}}
    elif payload.get("tool_name") == "Bash":
        said = {"llmContent": f"Output: {payload['tool_response']['stdout']}"}
        payload |= {"tool_name": "run_shell_command", "tool_response": said}
    return payload | {"hook_event_name": names.get(event, event)}


def _opencode(payload: Payload) -> Payload:
    """As our plugin sends it."""
    names = {
        "SessionStart": "session.start",
        "UserPromptSubmit": "chat.message",
        "PostToolUse": "tool.execute.after",
        "Stop": "session.idle",
    }
    given, response = payload.get("tool_input", {}), payload.get("tool_response", {})
    if payload.get("tool_name") == "Edit":
        lines = [line for hunk in response["structuredPatch"] for line in hunk["lines"]]
        result = {"diff": "\n".join(["Index", "@@", *lines])}
        payload |= {"tool": "edit", "args": {"filePath": given["file_path"]}, "result": result}
    elif payload.get("tool_name") == "Bash":
        payload |= {"tool": "bash", "args": given, "result": {"exit": 0, "output": response["stdout"]}}
    return payload | {"hook_event_name": names[payload["hook_event_name"]], "turn": payload.get("prompt_id")}


def _copilot(payload: Payload) -> Payload:
    """Its hooks read both ends of the transcript too, so there is one of 2 MB."""
    now, given = datetime.now(UTC).isoformat(), payload.get("tool_input", {})
    if payload.get("tool_name") == "Edit":
        given = {"path": given["file_path"], "old_str": given["old_string"], "new_str": given["new_string"]}
    output = f"{payload.pop('tool_response', {}).get('stdout')}\n<shellId: 0 completed with exit code 0>"
    rows = [
        ("system.message", {"content": "Work with care.\n" * 1500}),
        *[("tool.execution_complete", {"result": {"content": "text(1);" * 500}})] * 500,
        ("tool.execution_start", {"toolCallId": "last", "arguments": given}),
        ("assistant.message", {"content": payload.get("last_assistant_message")}),
        ("hook.start", {"hookType": "agentStop"}),
    ]
    transcript = Path(payload["transcript_path"]).with_name("events.jsonl")
    with transcript.open("w") as file:
        for kind, data in rows:
            print(
                json.dumps({"type": kind, "data": data, "timestamp": now}, separators=(",", ":")), file=file
            )
    tool = {"tool_input": given, "tool_result": {"text_result_for_llm": output}}
    return payload | tool | {"timestamp": now, "transcript_path": str(transcript)}


# What a client sets for its hooks, beside Claude Code's variables.
VARIABLES = {"copilot": {"COPILOT_CLI": "1"}}
DIALECTS: dict[str, Callable[[Payload], Payload]] = {
    "claude": dict,
    "codex": _codex,
    "gemini": _gemini,
    "opencode": _opencode,
    "copilot": _copilot,
}
