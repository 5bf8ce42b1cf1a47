"""Claude Code's hook input and output."""

from __future__ import annotations

import os

from uptake.agents.event import (
    BEFORE_TOOL,
    COMPACTING,
    END,
    PROMPT,
    START,
    TOOL,
    TURN_END,
    Event,
    Reply,
    event_of,
    hook_output,
    read_slash,
)
from uptake.core.plain_text import storable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NAME = "claude"
SHELL_VARIABLE, SESSION_VARIABLE = "CLAUDECODE", "CLAUDE_CODE_SESSION_ID"
SLASH = "/uptake:"
READ_TOOL = "Read"
EDIT_TOOLS = ("Edit", "MultiEdit", "Write")
NOTEBOOK_TOOL = "NotebookEdit"
SHELL_TOOLS = ("Bash", "PowerShell")
MOMENTS = {
    "SessionStart": START,
    "UserPromptSubmit": PROMPT,
    "PreToolUse": BEFORE_TOOL,
    "PostToolUse": TOOL,
    "PostToolUseFailure": TOOL,
    "Stop": TURN_END,
    "PreCompact": COMPACTING,
    "SessionEnd": END,
}
# Context on Stop would force another model turn.
_TAKES_CONTEXT = (START, PROMPT, TOOL)
# Copilot, in a terminal and in VS Code, sends the first. Cursor sends the next three.
_OTHERS_FIELDS = frozenset(
    ("timestamp", "conversation_id", "cursor_version", "workspace_roots", "hookEventName", "sessionId")
)


def parse(payload: dict[str, Any]) -> Event | None:
    if not _is_own(payload) or not (event := event_of(payload, NAME, MOMENTS)):
        return None
    event.launch_folder, event.attended = os.environ.get("CLAUDE_PROJECT_DIR"), _attended()
    event.relayed = event.attended and not _draws_messages()
    event.turn = storable(str(payload.get("prompt_id") or "")) or None
    if event.moment == PROMPT:
        _read_prompt(event, str(payload.get("prompt") or "").strip())
    elif event.moment == TOOL:
        _read_tool(event, payload)
    elif event.moment == BEFORE_TOOL:
        _read_plan(event, str(payload.get("tool_name")), payload.get("tool_input") or {})
    elif event.moment == TURN_END and event.relayed:
        event.said = str(payload.get("last_assistant_message") or "")
        event.continued = bool(payload.get("stop_hook_active"))
    return event


def render(event: Event, reply: Reply) -> dict[str, Any]:
    if event.relayed and reply.to_person and not reply.refusal:
        return _through_agent(event, reply)
    to_agent = "\n\n".join(reply.to_agent) if event.moment in _TAKES_CONTEXT else ""
    return hook_output(event, "\n".join(reply.to_person), to_agent, reply.refusal)


def uses_tool(row: dict[str, Any]) -> bool:
    if row.get("type") != "assistant":
        return False
    return any(block["type"].endswith("tool_use") for block in row["message"]["content"])


def _is_own(payload: dict[str, Any]) -> bool:
    """Other clients run these hooks too. Variables alone cannot tell, since one may run inside another.

    The session's id, in both places, still vouches for a version that has gained one of their fields.
    """
    return _OTHERS_FIELDS.isdisjoint(payload) or payload.get("session_id") == os.environ.get(SESSION_VARIABLE)


def _draws_messages() -> bool:
    """Only the terminal is known to. A program that uses the SDK is given them."""
    entry = os.environ.get("CLAUDE_CODE_ENTRYPOINT") or "cli"
    return entry == "cli" or entry.startswith("sdk")


def _through_agent(event: Event, reply: Reply) -> dict[str, Any]:
    """Context at the end of a turn makes the agent speak again, so a turn gets it only once."""
    from uptake.agents.relaying import request_to_say

    if event.moment not in (*_TAKES_CONTEXT, TURN_END) or event.continued:
        return {}
    request = request_to_say("\n\n".join(reply.to_person), at_once=event.moment == TURN_END)
    return hook_output(event, "", "\n\n".join([*reply.to_agent, request]))


def _attended() -> bool:
    if stated := os.environ.get("CLAUDE_CODE_SESSION_ATTENDED"):
        return stated != "0"
    return not os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")


def _read_prompt(event: Event, prompt: str) -> None:
    if read_slash(event, prompt, SLASH):
        return
    first = prompt.split(maxsplit=1)[0] if prompt else ""
    # "/compact" is a command, while "/api/users returns 404" is something the person said.
    is_command = first.startswith("/") and first.count("/") == 1
    event.text = prompt
    event.typed = bool(prompt) and not is_command and not prompt.startswith("<task-notification>")


def _read_plan(event: Event, tool: str, given: dict[str, Any]) -> None:
    from uptake.agents.edits import edit_by_tool

    if tool in SHELL_TOOLS:
        event.command = str(given.get("command") or "")
    elif tool in (*EDIT_TOOLS, NOTEBOOK_TOOL):
        event.planned = edit_by_tool(event.cwd, given)


def _has_passed(payload: dict[str, Any]) -> bool:
    """A command that goes on in the background is reported at once, as if it had succeeded."""
    response = payload.get("tool_response")
    if payload["hook_event_name"] != "PostToolUse" or not isinstance(response, dict):
        return False
    doubts = ("interrupted", "backgroundTaskId", "returnCodeInterpretation")
    return not (payload.get("tool_input") or {}).get("run_in_background") and not any(
        map(response.get, doubts)
    )


def _read_tool(event: Event, payload: dict[str, Any]) -> None:
    tool, given = str(payload.get("tool_name")), payload.get("tool_input") or {}
    event.seconds = (payload.get("duration_ms") or 0) / 1000
    if tool in SHELL_TOOLS:
        event.command = str(given.get("command") or "")
        event.error = "" if payload.get("is_interrupt") else str(payload.get("error") or "")
        event.passed = _has_passed(payload)
    elif tool == READ_TOOL and given.get("file_path") and "error" not in payload:
        event.reads = (os.path.join(event.cwd, given["file_path"]),)
    elif tool.startswith("mcp__"):
        event.command = ""
    elif tool in EDIT_TOOLS and given.get("file_path") and "error" not in payload:
        response = payload.get("tool_response")
        hunks = response.get("structuredPatch") or [] if isinstance(response, dict) else []
        lines = [line[1:] for hunk in hunks for line in hunk["lines"] if line.startswith(("+", "-"))]
        event.edits = {os.path.join(event.cwd, given["file_path"]): lines or None}
    elif tool == NOTEBOOK_TOOL and given.get("notebook_path") and "error" not in payload:
        event.edits = _edited_cell(event.cwd, given, payload.get("tool_response"))


def _edited_cell(folder: str, given: dict[str, Any], response: object) -> dict[str, list[str] | None]:
    """The tool reports a failure in its result. Older versions do not say what the cell held."""
    result = response if isinstance(response, dict) else {}
    if result.get("error"):
        return {}
    is_deleted = given.get("edit_mode") == "delete"
    old = set(str(result.get("old_source") or "").splitlines())
    new = set() if is_deleted else set(str(given.get("new_source") or "").splitlines())
    return {os.path.join(folder, given["notebook_path"]): sorted(old ^ new) or None}
