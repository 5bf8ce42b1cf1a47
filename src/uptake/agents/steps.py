"""What a transcript says happened, in no client's own terms."""

from __future__ import annotations

from typing import Any

# The person spoke; the agent spoke; a command was run; it ended; a file was edited; a slash command was run.
PROMPT, REPLY, COMMAND, RESULT, EDIT, SLASH = "prompt", "reply", "command", "result", "edit", "slash"
HELD = "held"  # in a reader's memory: text that waits for a later row. It is not redacted, so never saved
_END_CHARS = 50_000


class Step:
    """No `Record`, which takes twice as long to make: a transcript can hold millions."""

    __slots__ = ("at", "call", "failed", "kind", "objection", "text")

    def __init__(
        self, kind: str, text: str, call: str = "", failed: bool = False, objection: bool = False
    ) -> None:
        self.kind, self.text = kind, text
        self.at = ""  # ISO 8601
        self.call = call  # ties a result to its command
        self.failed = failed
        self.objection = objection  # said while refusing a tool


def dated(steps: list[Step], row: dict[str, Any]) -> list[Step]:
    """Those that have no time of their own take the row's."""
    for step in steps:
        step.at = step.at or str(row.get("timestamp") or "")
    return steps


def both_ends(output: str) -> str:
    """A result's text. An error is near the start or the end; whole lines are kept, for redaction."""
    if len(output) <= 2 * _END_CHARS:
        return output
    return output[:_END_CHARS].rpartition("\n")[0] + "\n" + output[-_END_CHARS:].partition("\n")[2]
