"""What happens in a conversation and what uptake says back, with the fields that all clients spell alike."""

from __future__ import annotations

import os

from uptake.core.plain_text import storable
from uptake.core.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from uptake.agents.edits import Edit

START, PROMPT, TOOL, TURN_END, COMPACTING, END = "start", "prompt", "tool", "turn_end", "compacting", "end"
BEFORE_TOOL = "before_tool"
PROBE = "UptakeProbe"  # an event name by which `doctor` sees that the installed command runs
# Codex and Gemini CLI send a command's text even where no hook has run. By this the agent can tell.
RECEIPT = "uptake has received this command."
# The agent says this when it takes a prompt for an answer, which costs no call to find out.
VOUCHING = "uptake will grade that."


class Event(Record):
    moment: str
    name: str  # the client's own, for the reply and the log
    agent: str
    session: str
    cwd: str
    launch_folder: str | None = None
    attended: bool = True
    relayed: bool = False  # the front end draws no hook's message, so the agent has to say it
    borrowed: bool = False  # it came through the hooks that were installed for another client
    subagent: str | None = None  # its id
    turn: str | None = None
    transcript: str | None = None
    # From a client that tells of no compaction: what one leaves in the transcript. Prompts then look for it.
    compaction_mark: str = ""
    # A start.
    compacted: bool = False
    resumed: bool = False  # with its earlier context
    launch: dict[str, str] | None = None  # the client's options that choose a provider, if they can be seen
    # A prompt.
    text: str = ""
    typed: bool = False  # by the person, as plain text
    slash: str | None = None  # one of our commands; `text` is then its arguments
    with_output: bool = False  # the hook runs that command, since its file does not
    # The end of a turn.
    vouched: bool = False  # the agent's reply has `VOUCHING`
    said: str | None = ""  # that reply, if `relayed`. None if only the transcript has it
    continued: bool = False  # a hook has made this turn go on already
    # A tool.
    edits: dict[str, list[str] | None] | None = None  # path -> lines added or removed; None if written whole
    command: str | None = None  # empty for a tool that could change anything
    reads: tuple[str, ...] = ()
    error: str = ""  # of a command that failed
    passed: bool = False  # the command is known to have ended, with exit code 0
    folder: str | None = None  # where the command starts, if that is not `cwd`
    seconds: float = 0
    # Before a tool. It has `command` and `folder` too.
    planned: Sequence[Edit] = ()


class Reply:
    def __init__(self) -> None:
        self.to_person: list[str] = []
        self.to_agent: list[str] = []
        self.refusal = ""  # why the tool must not run


def event_of(payload: dict[str, Any], agent: str, moments: dict[str, str]) -> Event | None:
    """None unless it belongs to a session and is one of `moments`."""
    name = payload.get("hook_event_name")
    if name not in moments or not payload.get("session_id"):
        return None
    event = Event(
        moment=moments[name],
        name=name,
        agent=agent,
        session=storable(str(payload["session_id"])),
        cwd=os.fspath(payload.get("cwd") or os.getcwd()),
        subagent=str(payload.get("agent_id") or "")[:100] or None,
        transcript=str(payload.get("transcript_path") or "") or None,
    )
    if event.moment == START:
        event.compacted, event.resumed = payload.get("source") == "compact", payload.get("source") == "resume"
    elif event.moment == TURN_END:
        event.vouched = vouches(payload.get("last_assistant_message"))
    return event


def fields(value: object) -> dict[str, Any]:
    """Empty for whatever is not a JSON object."""
    return value if isinstance(value, dict) else {}


def read_slash(event: Event, prompt: str, prefix: str) -> bool:
    """Whether the prompt is one of our commands, as it was typed. The event then has it."""
    if not prompt.startswith(prefix):
        return False
    first = prompt.split(maxsplit=1)[0]
    event.slash, event.text = first.removeprefix(prefix), prompt[len(first) :].strip()
    return True


def lines_in_diff(diff: object) -> list[str] | None:
    """Those that one file's unified diff adds or removes."""
    hunks = str(diff or "").partition("\n@@")[2]
    return [line[1:] for line in hunks.split("\n") if line.startswith(("+", "-"))] or None


def vouches(message: object) -> bool:
    return VOUCHING.rstrip(".") in str(message).lower()


def fenced(text: str) -> str:
    """For a client that shows Markdown, which would make `a * b * c` into `a b c`, and load an image."""
    fence = "```"
    while fence in text:
        fence += "`"
    return f"{fence}text\n{text}\n{fence}"


def hook_output(event: Event, to_person: str, to_agent: str, refusal: str = "") -> dict[str, Any]:
    """A call that is not refused gets no decision, since "allow" would skip the client's own prompt."""
    output: dict[str, Any] = {"systemMessage": to_person} if to_person else {}
    if refusal:
        decision = {"permissionDecision": "deny", "permissionDecisionReason": refusal}
        output["hookSpecificOutput"] = {"hookEventName": event.name, **decision}
    elif to_agent:
        output["hookSpecificOutput"] = {"hookEventName": event.name, "additionalContext": to_agent}
    return output
