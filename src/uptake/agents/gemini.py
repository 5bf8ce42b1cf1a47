"""Gemini CLI's hook input and output."""

from __future__ import annotations

import os
import re
import time

from uptake.agents.ancestry import is_interactive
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
    fields,
    hook_output,
    lines_in_diff,
    vouches,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NAME = "gemini"
SHELL_VARIABLE, SESSION_VARIABLE = "GEMINI_CLI", "GEMINI_SESSION_ID"
SLASH = "/uptake:"
READ_TOOL, SHELL_TOOL = "read_file", "run_shell_command"
EDIT_TOOLS = ("replace", "write_file")
MOMENTS = {
    "SessionStart": START,
    "BeforeAgent": PROMPT,
    "BeforeTool": BEFORE_TOOL,
    "AfterTool": TOOL,
    "AfterAgent": TURN_END,
    "PreCompress": COMPACTING,
    "SessionEnd": END,
}
MANUAL = "manual"  # with the other trigger, PreCompress fires before every request
# What the client has the model say after a summary. No event tells of a compaction, so this row does.
SUMMARY_TAKEN = "Got it. Thanks for the additional context!"

_COMPACTION_MARK = f'"type":"gemini","content":[{{"text":"{SUMMARY_TAKEN}"}}]'
_OPENING, _CLOSING, _WITH_OUTPUT = "<uptake-command ", "\n</uptake-command>", " output"
_FILES = "\n--- Content from referenced files ---"
_CLIENT_TEXT = ("<session_context>", "[System: ", "System: ", "### [System Note", "User steering update:")
_LEGEND = "(Above, &lt; &gt; and &amp; stand for the plain characters. Write those when you quote it.)"
_SPAN = r"(?<!`)(?P<fence>`+)(?!`)(?P<code>.+?)(?<!`)(?P=fence)(?!`)"
_MARKUP = frozenset("*_~$\\<[")


def parse(payload: dict[str, Any]) -> Event | None:
    event = event_of(payload, NAME, MOMENTS)
    if not event or (event.moment == COMPACTING and payload.get("trigger") != MANUAL):
        return None
    event.attended, event.compaction_mark = _attended(), _COMPACTION_MARK
    if event.moment == PROMPT:
        _read_prompt(event, str(payload.get("prompt") or ""))
    elif event.moment == TOOL:
        _read_tool(event, payload)
    elif event.moment == BEFORE_TOOL:
        _read_plan(event, str(payload.get("tool_name")), fields(payload.get("tool_input")))
    elif event.moment == TURN_END:
        event.vouched = vouches(payload.get("prompt_response"))
    return event


def render(event: Event, reply: Reply) -> dict[str, Any]:
    to_person = "\n".join(reply.to_person)
    to_agent = [f"{RECEIPT} SESSION is {event.session}.", *reply.to_agent] if event.slash else reply.to_agent
    context = _escapable("\n\n".join(to_agent)) if event.moment in (PROMPT, TOOL) else ""
    output = hook_output(event, _verbatim(to_person) if event.attended else to_person, context)
    return output | ({"decision": "deny", "reason": reply.refusal} if reply.refusal else {})


def uses_tool(row: dict[str, Any]) -> bool:
    return bool(row.get("toolCalls"))


def marked(name: str, words: str, with_output: bool) -> str:
    """How a command's text starts. Hooks see it only expanded, so this tells them what was typed."""
    return f"{_OPENING}{name}{_WITH_OUTPUT if with_output else ''}>\n{words}{_CLOSING}"


def command_in(prompt: str) -> tuple[str | None, str, bool]:
    """The command that a prompt is, if any; the person's words; and whether the agent expects its output."""
    head, _, rest = prompt.partition(">\n")
    if head.startswith(_OPENING) and _CLOSING in rest:
        name = head.removeprefix(_OPENING)
        return name.removesuffix(_WITH_OUTPUT), rest.rpartition(_CLOSING)[0], name.endswith(_WITH_OUTPUT)
    if prompt.startswith(SLASH):  # the client has not found its file
        name = prompt.split(maxsplit=1)[0]
        return name.removeprefix(SLASH), prompt[len(name) :].strip(), False
    return None, prompt, False


def own_words(prompt: str) -> str:
    """Without what the client or a hook has added. Empty if the person did not write it."""
    prompt = prompt.strip()
    while prompt.startswith("<hook_context>"):
        prompt = prompt.partition("</hook_context>")[2].lstrip()
    return "" if prompt.startswith(_CLIENT_TEXT) else prompt.partition(_FILES)[0].strip()


def outcome(said: str) -> tuple[str, bool] | None:
    """A command's output, and whether it failed, from what the model is told. None if it has not ended."""
    said = said.partition("\n</untrusted_context>")[0].partition("\n\n<hook_context>")[0]
    if said.startswith("<untrusted_context"):
        said = said.partition("\n")[2]
    if not said.startswith("Output: "):
        return None
    # The client's own lines come last, in this order. The output may hold lines that look like them.
    found = set()
    for label in ("Process Group PGID", "Background PIDs", "Signal", "Exit Code"):
        rest, _, last = said.rpartition("\n")
        if rest and last.startswith(f"{label}: ") and last != "Exit Code: 0":
            said = rest
            found.add(label)
    return said.removeprefix("Output: "), not found.isdisjoint(("Signal", "Exit Code"))


def _attended() -> bool:
    if "true" in (os.environ.get("CI"), os.environ.get("GITHUB_ACTIONS")):
        return False
    return is_interactive(("node", NAME), ("-p", "-yp", "--prompt")) is not False


def _read_prompt(event: Event, prompt: str) -> None:
    event.slash, event.text, event.with_output = command_in(own_words(prompt))
    event.typed = bool(event.text) and not event.slash


def _read_plan(event: Event, tool: str, given: dict[str, Any]) -> None:
    from uptake.agents.edits import edit_by_tool

    if tool == SHELL_TOOL:
        event.command, event.folder = str(given.get("command") or ""), _folder(event, given)
    elif tool in EDIT_TOOLS:
        event.planned = edit_by_tool(event.cwd, given)


def _folder(event: Event, given: dict[str, Any]) -> str:
    return os.path.join(event.cwd, str(given.get("dir_path") or ""))


def _read_tool(event: Event, payload: dict[str, Any]) -> None:
    tool, given = str(payload.get("tool_name")), fields(payload.get("tool_input"))
    response = fields(payload.get("tool_response"))
    if tool == SHELL_TOOL or tool.startswith("mcp_"):
        event.command = str(given.get("command") or "") if tool == SHELL_TOOL else ""
        output, failed = (ended := outcome(str(response.get("llmContent")))) or ("", False)
        event.passed = bool(ended) and not (failed or given.get("is_background") or response.get("error"))
        event.folder = _folder(event, given)
        event.error, event.seconds = output if failed else "", _since_written(event.transcript)
    elif given.get("file_path") and not response.get("error"):
        shown = fields(response.get("returnDisplay"))
        # The client may correct a path that the model got wrong.
        path = os.path.join(event.cwd, str(shown.get("filePath") or given["file_path"]))
        if tool == READ_TOOL:
            event.reads = (path,)
        elif tool in EDIT_TOOLS:
            event.edits = {path: None if shown.get("isNewFile") else lines_in_diff(shown.get("fileDiff"))}


def _since_written(transcript: str | None) -> float:
    """How long a tool took at most: the transcript's last row was written when the model asked for it."""
    try:
        return max(0, time.time() - os.stat(transcript or "").st_mtime)
    except (OSError, ValueError):
        return 0


def _escapable(context: str) -> str:
    """The client escapes `<` and `>` but not `&`, and does not tell the model."""
    inside = context
    for frame in ("notes", "output"):
        inside = inside.replace(f"<uptake-{frame}>", "").replace(f"</uptake-{frame}>", "")
    if not any(mark in inside for mark in ("<", ">", "&lt;", "&gt;", "&amp;")):
        return context
    for entity in ("amp;", "lt;", "gt;"):
        context = context.replace(f"&{entity}", f"&amp;{entity}")
    return f"{context}\n{_LEGEND}"


def _verbatim(text: str) -> str:
    """The client shows messages as Markdown, which makes `a * b * c` into `a b c`. A code span is safe."""
    if _MARKUP.isdisjoint(text):
        return text

    def protected(word: re.Match[str]) -> str:
        if _MARKUP.isdisjoint(re.sub(_SPAN, "", word[0])):
            return word[0]
        code = re.sub(_SPAN, r"\g<code>", word[0])
        return f"`` {code} ``" if "`" in code else f"`{code}`"

    return re.sub(rf"(?:{_SPAN}|\S)+", protected, text)
