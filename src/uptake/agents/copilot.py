"""GitHub Copilot CLI's hook input and output, in the form that it shares with Claude Code's hooks."""

from __future__ import annotations

import os

from uptake.agents.ancestry import is_interactive
from uptake.agents.copilot_tail import (
    TRANSCRIPT,
    is_headless,
    reply_before_stop,
    seconds_running,
    session_above,
)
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
    fenced,
    fields,
    read_slash,
)
from uptake.core.clients import CLIENTS
from uptake.core.plain_text import storable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from uptake.agents.edits import Edit

NAME = "copilot"
SHELL_VARIABLE, SESSION_VARIABLE = "COPILOT_CLI", "COPILOT_AGENT_SESSION_ID"
SLASH = "/uptake:"
# As hooks are told them. A patch is an `Edit` too.
READ_TOOL, EDIT_TOOLS, SHELL_TOOLS = "Read", ("Edit", "Write"), ("Bash", "PowerShell")
WAITING_TOOLS = ("read_bash", "read_powershell")  # for a command that has gone on in the background
MOMENTS = {
    "SessionStart": START,  # held back until the next prompt
    "UserPromptSubmit": PROMPT,
    "PreToolUse": BEFORE_TOOL,
    "PostToolUse": TOOL,  # a command that fails is no failure of its tool
    "Stop": TURN_END,
    "PreCompact": COMPACTING,
    "SessionEnd": END,
}
SESSIONS = "session-state"
OUTPUT = "<uptake-output>"  # in the text of a command whose output the agent expects

_TAKES_CONTEXT = (START, PROMPT, TOOL)
_COMPACTION_MARK = '"type":"session.compaction_complete","data":{"success":true'
_INVOKED, _ARGUMENTS, _END_OF_SKILL = 'The user explicitly invoked the "', "\nARGUMENTS: ", "</skill-context>"
_CLIENT_TEXT = ("<system_notification>", "<system_reminder>", "You have not yet marked the task as complete")
_MAX_LINE = 10_000
_ENDED = " completed with exit code "


def parse(payload: dict[str, Any]) -> Event | None:
    # VS Code loads the same files, and sends the same fields. It sets neither variable, but may inherit one.
    launch_folder = os.environ.get("COPILOT_PROJECT_DIR") or os.environ.get("CLAUDE_PROJECT_DIR")
    if "timestamp" not in payload or not (launch_folder and os.environ.get(SHELL_VARIABLE)):
        return None
    event = event_of(payload, NAME, MOMENTS)
    # A subagent has a session of its own, in which its parent's words are a prompt.
    if not event or (event.subagent and event.moment not in (BEFORE_TOOL, TOOL)):
        return None
    sessions = os.path.join(CLIENTS[NAME].user_folder(), SESSIONS)
    if event.subagent:
        event.session = session_above(
            storable(str(payload.get("parent_agent_id") or event.session)), sessions
        )
    event.transcript = event.transcript or os.path.join(sessions, os.path.basename(event.session), TRANSCRIPT)
    event.launch_folder, event.compaction_mark = launch_folder, _COMPACTION_MARK
    event.attended = _attended(event.transcript)
    tool, given = str(payload.get("tool_name")), payload.get("tool_input")
    if event.moment == PROMPT:
        _read_prompt(event, str(payload.get("prompt") or "").strip())
    elif event.moment == BEFORE_TOOL:
        _read_plan(event, tool, given)
    elif event.moment == TOOL:
        _read_tool(event, tool, given, str(fields(payload.get("tool_result")).get("text_result_for_llm")))
    elif event.moment == TURN_END:
        event.said = None
    return event


def render(event: Event, reply: Reply) -> list[dict[str, Any]]:
    """A line of progress is all that a hook can show. A call that is not refused gets no decision."""
    output: list[dict[str, Any]] = []
    if to_person := "\n".join(reply.to_person):
        output.append({"type": "progress", "message": fenced(to_person) if event.attended else to_person})
    to_agent = [f"{RECEIPT} SESSION is {event.session}.", *reply.to_agent] if event.slash else reply.to_agent
    if reply.refusal:
        output.append({"permissionDecision": "deny", "permissionDecisionReason": reply.refusal})
    elif to_agent and event.moment in _TAKES_CONTEXT:
        output.append({"additionalContext": "\n\n".join(to_agent)})
    return output


def uses_tool(row: dict[str, Any]) -> bool:
    return row.get("type") == "tool.execution_start"


def last_reply(event: Event) -> str:
    return reply_before_stop(event.transcript or "")


def outcome(said: str) -> tuple[str, str, bool] | None:
    """A command's output, its shell, and whether it failed, as the model is told. None until it ends."""
    output, _, last = said.rstrip().rpartition("\n")
    shell, _, code = last.removeprefix("<shellId: ").rpartition(_ENDED)
    return (output, shell, code != "0>") if shell and last.startswith("<shellId: ") else None


def edits_by(folder: str, given: object) -> list[Edit]:
    """Its tools for files differ by model, and are known by their input."""
    from uptake.agents.edits import Edit, edits_in_patch

    named = fields(given)
    if patch := given if isinstance(given, str) else named.get("input") or named.get("patch"):
        return edits_in_patch(folder, str(patch))
    if not named.get("path") or named.get("command") == "view":
        return []
    path = os.path.join(folder, os.path.expanduser(str(named["path"])))
    if "file_text" in named:
        return [Edit(path=path, whole=str(named["file_text"]))]
    return [Edit(path=path, swaps=[(str(named.get("old_str") or ""), str(named.get("new_str") or ""))])]


def _attended(transcript: str) -> bool:
    """An editor that drives the client is not known to show a line of progress, so it counts as nobody."""
    if (interactive := is_interactive((NAME,), ("-p", "--prompt"))) is not None:
        return interactive
    return not is_headless(transcript)


def _read_prompt(event: Event, prompt: str) -> None:
    """Hooks see a skill only expanded, with the person's words at its end."""
    if prompt.startswith(_INVOKED):
        name = prompt.removeprefix(_INVOKED).partition('"')[0]
        skill, _, words = prompt.rpartition(_END_OF_SKILL)[0].partition(_ARGUMENTS)
        if name.startswith(SLASH):
            event.slash, event.text = name.removeprefix(SLASH), words.strip()
            event.with_output = OUTPUT in skill
        else:
            event.text = f"{name} {words}".strip()
    elif not read_slash(event, prompt, SLASH):  # a headless run expands none
        event.text, event.typed = prompt, bool(prompt) and not prompt.startswith(_CLIENT_TEXT)


def _read_plan(event: Event, tool: str, given: object) -> None:
    if tool in SHELL_TOOLS:
        event.command = str(fields(given).get("command") or "")
    elif tool in EDIT_TOOLS:
        event.planned = edits_by(event.cwd, given)


def _read_tool(event: Event, tool: str, given: object, said: str) -> None:
    named = fields(given)
    # A tool of an MCP server is named SERVER-TOOL.
    if tool in (*SHELL_TOOLS, *WAITING_TOOLS) or "-" in tool:
        event.command = str(named.get("command") or "") if tool in SHELL_TOOLS else ""
        event.seconds = seconds_running(event.transcript or "", given)
        if ended := outcome(said):
            output, _, failed = ended
            event.error, event.passed = output if failed else "", bool(event.command) and not failed
    elif named.get("path") and (tool == READ_TOOL or named.get("command") == "view"):
        event.reads = (os.path.join(event.cwd, str(named["path"])),)
    elif tool in EDIT_TOOLS:
        event.edits = {edit.path: _changed_lines(edit) for edit in edits_by(event.cwd, given)}


def _changed_lines(edit: Edit) -> list[str] | None:
    """No diff is given, and the strings may begin or end within a line, so the file has the rest of those."""
    from uptake.agents.instructions import read

    text, lines = read(edit.path).decode(errors="replace").replace("\r\n", "\n"), set[str]()
    for old, new in edit.swaps:
        before = after = ""
        if new and (start := text.find(new)) >= 0:
            before = text[text.rfind("\n", 0, start) + 1 : start]
            after = text[start + len(new) : start + len(new) + _MAX_LINE].partition("\n")[0]
        lines |= {*f"{before}{old}{after}".splitlines()} ^ {*f"{before}{new}{after}".splitlines()}
    return sorted(lines) or None
