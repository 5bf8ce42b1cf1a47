"""Codex's hook input and output."""

from __future__ import annotations

import json
import os

from uptake.agents.event import (
    BEFORE_TOOL,
    COMPACTING,
    END,
    PROMPT,
    RECEIPT,
    START,
    TOOL,
    TURN_END,
    Event,
    Reply,
    event_of,
    hook_output,
)
from uptake.core.plain_text import storable
from uptake.core.times import DAY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

NAME = "codex"
SHELL_VARIABLE, SESSION_VARIABLE = "CODEX_THREAD_ID", "CODEX_SESSION_ID"
SLASH = "$uptake-"
EDIT_TOOL, SHELL_TOOL = "apply_patch", "Bash"
MOMENTS = {
    "SessionStart": START,  # held back until the next prompt
    "UserPromptSubmit": PROMPT,
    "PreToolUse": BEFORE_TOOL,
    "PostToolUse": TOOL,
    "Stop": TURN_END,
    "PreCompact": COMPACTING,
    "SessionEnd": END,
}
_TAKES_CONTEXT = (START, PROMPT, TOOL)
_PROVIDER_OPTIONS = ("--oss", "--local-provider", "--ignore-user-config", "--remote")
_PROVIDER_SETTINGS = ("model_provider", "profile", "openai_base_url", "chatgpt_base_url")
_HEADER_BYTES = 500_000
_TAIL_BYTES = 300_000  # Codex keeps about 64 KB of a command's output in its row


def parse(payload: dict[str, Any]) -> Event | None:
    event = event_of(payload, NAME, MOMENTS)
    # A subagent's prompt is its parent's words, and its transcript is not the session's.
    if not event or (event.subagent and event.moment not in (BEFORE_TOOL, TOOL)):
        return None
    transcript = event.transcript or ""
    event.attended, event.transcript = _attended(transcript), None if event.subagent else event.transcript
    event.turn = storable(str(payload.get("turn_id") or "")) or None
    if event.moment == START:
        event.launch = _launch()
    elif event.moment == PROMPT:
        event.slash, event.text = command_in(str(payload.get("prompt") or "").strip())
        event.typed = bool(event.text) and not event.slash
    elif event.moment == TOOL and not payload.get("tool_target_is_remote"):
        _read_tool(event, payload, transcript)
    elif event.moment == BEFORE_TOOL:
        _read_plan(event, str(payload.get("tool_name")), payload.get("tool_input") or {})
    return event


def render(event: Event, reply: Reply) -> dict[str, Any]:
    """One key that Codex does not expect for this event would void the whole output."""
    to_person = reply.to_person if event.moment != END else []
    to_agent = [RECEIPT, *reply.to_agent] if event.slash else reply.to_agent
    context = "\n\n".join(to_agent) if event.moment in _TAKES_CONTEXT else ""
    return hook_output(event, spelt("\n".join(to_person)), spelt(context), reply.refusal)


def uses_tool(row: dict[str, Any]) -> bool:
    return row.get("type") == "response_item" and str(row["payload"].get("type")).endswith("_call")


def spelt(text: str) -> str:
    """With our commands as they are typed in Codex."""
    return text.replace("/uptake:", SLASH)


def command_in(prompt: str) -> tuple[str | None, str]:
    """The command that a prompt starts with, if any, and the rest of it."""
    if prompt.startswith(f"[{SLASH}") and "SKILL.md)" in prompt:  # picked from a menu, it may be a link
        prompt = f"{prompt[1:].partition(']')[0]} {prompt.partition('SKILL.md)')[2]}"
    if not prompt.startswith(SLASH):
        return None, prompt
    # The name ends where Codex ends it, so "$uptake-answer: yes" is a command too.
    rest = prompt.removeprefix(SLASH).lstrip("abcdefghijklmnopqrstuvwxyz-")
    name = prompt[len(SLASH) : len(prompt) - len(rest)]
    return (name, rest.removeprefix(":").strip()) if name else (None, prompt)


def session_of_call(meta: Mapping[str, Any]) -> str:
    """The session that an MCP request's `_meta` names."""
    return storable(str(meta.get("sessionId") or meta.get("threadId") or ""))


def patched(patch: str) -> dict[str, list[str] | None]:
    """Path -> the lines that a patch adds or removes there. None for a file written or removed whole."""
    edits: dict[str, list[str] | None] = {}
    path, lines = "", list[str]()
    for line in patch.split("\n"):
        if line.startswith(("+", "-")):
            lines.append(line[1:])
            continue
        # In an update, a line that starts with a space is context, whatever it looks like.
        header = line if edits.get(path) is lines else line.lstrip()
        action, _, named = header.rstrip().partition(": ")
        if action in ("*** Add File", "*** Delete File"):
            path, lines = named, []
            edits[path] = None
        elif action == "*** Update File":
            path = named
            earlier = edits.setdefault(path, [])
            lines = [] if earlier is None else earlier
        elif action == "*** Move to" and path:
            edits[path], path = None, named
            edits[path] = lines
    return edits


def _attended(transcript: str) -> bool:
    """Only the transcript's first row says who started the session. A subagent inherits `originator`."""
    if not transcript:  # `codex exec --ephemeral`
        return False
    header = header_of(transcript)
    return header.get("source") not in ("exec", "mcp") and header.get("originator") != "codex_exec"


def header_of(transcript: str) -> dict[str, Any]:
    """Empty if it cannot be read."""
    try:
        with open(transcript, "rb") as file:
            return dict(json.loads(file.readline(_HEADER_BYTES))["payload"])
    except (OSError, ValueError, LookupError, TypeError):
        return {}


def _launch() -> dict[str, str] | None:
    from uptake.agents.ancestry import find_client

    if not (found := find_client(NAME)):
        return None
    chosen = _chosen_by(found[1])
    # A server is told the rest by each program that connects to it.
    return None if "app-server" in found[1] and not chosen else chosen


def _chosen_by(arguments: list[str]) -> dict[str, str]:
    """The profile, and the name of any other option that chooses a provider."""
    chosen = {}
    for argument, following in zip(arguments, [*arguments[1:], ""], strict=True):
        is_long = argument.startswith("--")
        option = argument.partition("=")[0] if is_long else argument[:2]
        value = argument[len(option) :].removeprefix("=") or following
        if option in ("-p", "--profile"):
            chosen["profile"] = storable(value)
        elif option in _PROVIDER_OPTIONS or (
            option in ("-c", "--config") and value.lstrip(" \"'").startswith(_PROVIDER_SETTINGS)
        ):
            chosen["provider"] = option
    return chosen


def _read_plan(event: Event, tool: str, given: dict[str, Any]) -> None:
    from uptake.agents.edits import edits_in_patch

    if tool == SHELL_TOOL:
        event.command = str(given.get("command") or "")
        event.folder = os.path.join(event.cwd, str(given.get("workdir") or ""))
    elif tool == EDIT_TOOL:
        event.planned = edits_in_patch(event.cwd, str(given.get("command") or ""))


def _read_tool(event: Event, payload: dict[str, Any], transcript: str) -> None:
    tool, given = str(payload.get("tool_name")), payload.get("tool_input")
    command = str(given.get("command") or "") if isinstance(given, dict) else ""
    response = str(payload.get("tool_response") or "")
    if tool == EDIT_TOOL:
        # A patch that failed midway may have changed some of its files, so its exit code is no guide.
        event.edits = {os.path.join(event.cwd, path): lines for path, lines in patched(command).items()}
    elif tool == SHELL_TOOL or tool.startswith("mcp__"):
        event.command = command if tool == SHELL_TOOL else ""
        try:
            code, event.seconds = _outcome(transcript, str(payload["tool_use_id"]))
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            return
        event.error, event.passed = response if code else "", code == 0


def _outcome(transcript: str, call: str) -> tuple[int | None, float]:
    """A tool's exit code, and how long it took. The payload has neither; the transcript's last rows do."""
    with open(transcript, "rb") as file:
        file.seek(max(0, os.fstat(file.fileno()).st_size - _TAIL_BYTES))
        tail = file.read(_TAIL_BYTES)
    found = tail.rindex(f'"id":{json.dumps(call)}'.encode(errors="replace"))
    row = _row_at(tail, found)
    ended = row["payload"]
    seconds = (ended["completed_at_ms"] - ended["started_at_ms"]) / 1000
    # A command that is over within the model's wait is recorded as taking no time at all.
    asked = max(
        tail.rfind(kind, 0, found) for kind in (b'"type":"custom_tool_call"', b'"type":"function_call"')
    )
    if asked > tail.find(b"\n"):
        waited = (_time_of_day(row) - _time_of_day(_row_at(tail, asked))) % DAY
        seconds = max(seconds, waited)
    return ended["item"].get("exit_code"), seconds


def _row_at(rows: bytes, offset: int) -> Any:
    return json.loads(rows[rows.rfind(b"\n", 0, offset) + 1 : rows.index(b"\n", offset)])


def _time_of_day(row: dict[str, Any]) -> float:
    hours, minutes, seconds = map(float, row["timestamp"][11:].rstrip("Z").split(":"))
    return hours * 3600 + minutes * 60 + seconds
