"""What our plugin in OpenCode (`install/opencode_plugin.js`) sends to the hook, and what it is told."""

from __future__ import annotations

import os
import zlib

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
    fenced,
    fields,
    hook_output,
    lines_in_diff,
    read_slash,
)
from uptake.core.plain_text import storable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

NAME = "opencode"
SHELL_VARIABLE, SESSION_VARIABLE = "OPENCODE", "OPENCODE_SESSION_ID"  # the plugin sets the second
SLASH = "/uptake:"
READ_TOOL, SHELL_TOOL, PATCH_TOOL = "read", "bash", "apply_patch"
EDIT_TOOLS = ("edit", "write")
# They change no file. Any tool that is not named in this module may: it is an MCP server's or a plugin's.
HARMLESS_TOOLS = tuple(
    "glob grep invalid list lsp plan_enter plan_exit question skill task todowrite webfetch websearch".split()
)
MOMENTS = {
    "session.start": START,
    "chat.message": PROMPT,
    "tool.execute.before": BEFORE_TOOL,
    "tool.execute.after": TOOL,
    "session.idle": TURN_END,
    "session.compacting": COMPACTING,
    "session.end": END,
}

# An editor is sent only what the model streams, and a turn cannot be made to go on. So it would show no
# question, and the agent has to say what a command has done.
_EDITOR = "acp"
_UNSEEN_COMMANDS = frozenset(("run", "github", _EDITOR))
_NO_QUESTIONS = {"permission": "question", "pattern": "*", "action": "deny"}


def parse(payload: dict[str, Any]) -> Event | None:
    if not (event := event_of(payload, NAME, MOMENTS)):
        return None
    client = fields(payload.get("client"))
    event.attended, event.relayed = _attended(client), _unseen_command(client) == _EDITOR
    event.transcript = os.path.join(database_file(), event.session)
    tool, given = str(payload.get("tool")), fields(payload.get("args"))
    if event.moment == START:
        named = fields(payload.get("endpoints"))
        event.launch = {provider: mark for provider in named if (mark := endpoint_mark(named[provider]))}
    elif event.moment == PROMPT:
        _read_prompt(event, payload)
    elif event.moment == TURN_END and event.relayed:
        event.said, event.continued = str(payload.get("last_assistant_message") or ""), True
    elif event.moment == BEFORE_TOOL:
        _read_plan(event, tool, given)
    elif event.moment == TOOL:
        event.seconds = float(payload.get("seconds") or 0)
        _read_tool(event, tool, given, fields(payload.get("result")))
    return event


def render(event: Event, reply: Reply) -> dict[str, Any]:
    """A command always gets some reply, by which the plugin knows that it was received."""
    to_person = "\n".join(reply.to_person)
    to_agent = list(reply.to_agent)
    if to_person and event.relayed and event.moment == PROMPT:
        from uptake.agents.relaying import request_to_say

        to_agent.append(request_to_say(to_person, at_once=False))
    elif to_person and event.attended:
        to_person = fenced(to_person)
    output = hook_output(event, "" if event.relayed else to_person, "\n\n".join(to_agent), reply.refusal)
    if output or event.slash:
        output.setdefault("hookSpecificOutput", {})["attended"] = event.attended
    return output


def uses_tool(row: dict[str, Any]) -> bool:
    return any(part["type"] == "tool" for part in row["parts"])


def data_folder() -> str:
    return os.path.join(os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share"), NAME)


def database_file() -> str:
    return os.path.join(data_folder(), os.environ.get("OPENCODE_DB") or "opencode.db")


def endpoint_mark(choices: Sequence[object]) -> str:
    """A checksum of a provider's `api`, `npm` and `baseURL`, which may hold a key. Empty if none is set."""
    text = "\0".join(str(choice or "") for choice in choices)
    return f"{zlib.crc32(storable(text).encode()):08x}" if any(choices) else ""


def _unseen_command(client: dict[str, Any]) -> str | None:
    """The first, since the words of a prompt are arguments too."""
    if client.get("in_terminal"):
        return None
    for argument in client.get("arguments") or ():
        if argument == "--mini":
            return None
        if argument in _UNSEEN_COMMANDS:
            return str(argument)
    return None


def _attended(client: dict[str, Any]) -> bool:
    if _unseen_command(client):
        return False
    if client.get("in_terminal") or "--mini" in (client.get("arguments") or ()):
        return True
    if os.environ.get("CI") == "true":
        return False
    # A server: `run --attach` forbids the model's own questions in the sessions that it makes.
    return _NO_QUESTIONS not in (client.get("permission") or ())


def _read_prompt(event: Event, payload: dict[str, Any]) -> None:
    prompt = str(payload.get("prompt") or "").strip()
    event.turn = storable(str(payload.get("turn") or "")) or None
    if read_slash(event, prompt, SLASH):
        event.with_output = bool(payload.get("with_output"))
    else:
        event.text, event.typed = prompt, bool(prompt) and not payload.get("is_command")


def _read_command(event: Event, given: dict[str, Any]) -> None:
    event.command = str(given.get("command") or "")
    event.folder = os.path.join(event.cwd, str(given.get("workdir") or ""))


def _read_plan(event: Event, tool: str, given: dict[str, Any]) -> None:
    from uptake.agents.edits import edit_by_tool, edits_in_patch

    if tool == SHELL_TOOL:
        _read_command(event, given)
    elif tool == PATCH_TOOL:
        event.planned = edits_in_patch(event.cwd, str(given.get("patchText") or ""))
    elif tool in EDIT_TOOLS:
        names = {"filePath": "file_path", "oldString": "old_string", "newString": "new_string"}
        event.planned = edit_by_tool(event.cwd, {names.get(name, name): given[name] for name in given})


def _read_tool(event: Event, tool: str, given: dict[str, Any], result: dict[str, Any]) -> None:
    """No event follows a tool that failed. A command that was interrupted or timed out has no exit code."""
    path = os.path.join(event.cwd, str(given.get("filePath") or ""))
    if tool == SHELL_TOOL:
        _read_command(event, given)
        event.passed = result.get("exit") == 0
        event.error = str(result.get("output") or "") if result.get("exit") else ""
    elif tool == READ_TOOL:
        event.reads = (path,)
    elif tool in EDIT_TOOLS:
        event.edits = {path: lines_in_diff(result.get("diff"))}
    elif tool == PATCH_TOOL:
        event.edits = {}
        for file in result.get("files") or ():
            lines = lines_in_diff(file.get("patch")) if file.get("type") == "update" else None
            event.edits |= dict.fromkeys(filter(None, (file.get("filePath"), file.get("movePath"))), lines)
    elif tool not in HARMLESS_TOOLS:
        event.command = ""
