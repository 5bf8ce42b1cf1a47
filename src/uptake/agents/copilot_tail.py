"""What Copilot CLI leaves out of a hook's input, from its transcript. Rows reach that a moment late."""

from __future__ import annotations

import json
import os
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

TRANSCRIPT = "events.jsonl"  # in a folder that is named after its session

_BYTES = 300_000
_LAG = 0.5  # seconds; it is usually a tenth
_LATEST_SESSIONS = 5


def seconds_running(transcript: str, arguments: object) -> float:
    """How long the tool that has just ended took at most, since it was asked for or permitted."""
    ended = set()
    permitted: dict[object, dict[str, Any]] = {}
    for row in _last_rows(transcript, b'"type":"tool.execution_', b'"type":"permission.completed"'):
        call = row["data"].get("toolCallId")
        if row["type"] == "permission.completed":
            permitted.setdefault(call, row)
        elif row["type"] != "tool.execution_start":
            ended.add(call)
        elif row["data"].get("arguments") == arguments:
            return _LAG if call in ended else _age(permitted.get(call, row))
    return _LAG  # it was so quick that it has no row yet


def reply_before_stop(transcript: str) -> str:
    """The row that tells of this very hook shows that the reply has been written."""
    deadline = time.monotonic() + _LAG
    while True:
        rows = _last_rows(transcript, b'"type":"assistant.message"', b'"hookType":"agentStop"')
        own = (row for row in rows if "agentId" not in row)
        if (last := next(own, None)) and last["type"] == "hook.start":
            replies = (row["data"].get("content") for row in own if row["type"] == "assistant.message")
            return str(next(replies, ""))
        if time.monotonic() > deadline or not os.path.isfile(transcript):
            return ""
        time.sleep(0.01)


def is_headless(transcript: str) -> bool:
    """By the system prompt, which is there once the first prompt has been sent."""
    prompt = _read(transcript, from_end=False).partition(b'"type":"system.message"')[2]
    return b"running in non-interactive mode" in prompt[:500]


def session_above(parent: str, sessions_folder: str) -> str:
    """A subagent's parent may be another subagent, whose rows are in the transcript of the session."""
    if os.path.isdir(os.path.join(sessions_folder, parent)) or not os.path.isdir(sessions_folder):
        return parent
    paths = (os.path.join(sessions_folder, name, TRANSCRIPT) for name in os.listdir(sessions_folder))
    latest = sorted(filter(os.path.isfile, paths), key=os.path.getmtime, reverse=True)[:_LATEST_SESSIONS]
    mark = f'"agentId":{json.dumps(parent)}'.encode()
    return next((os.path.basename(os.path.dirname(path)) for path in latest if mark in _read(path)), parent)


def _read(transcript: str, from_end: bool = True) -> bytes:
    try:
        if not os.path.isfile(transcript):  # a pipe would hold the hook up
            return b""
        with open(transcript, "rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - _BYTES) if from_end else 0)
            return file.read(_BYTES)
    except OSError:
        return b""


def _last_rows(transcript: str, *marks: bytes) -> Iterator[dict[str, Any]]:
    """Newest first, those that have one of `marks` near their start."""
    for line in reversed(_read(transcript).split(b"\n")):
        if any(mark in line[:150] for mark in marks):
            try:
                row = json.loads(line)
            except (ValueError, RecursionError):
                continue  # half written
            if isinstance(row, dict) and "type" in row and isinstance(row.get("data"), dict):
                yield row


def _age(row: dict[str, Any]) -> float:
    from datetime import datetime  # `sqlite3` has loaded it

    try:
        return max(0, time.time() - datetime.fromisoformat(row["timestamp"]).timestamp())
    except (KeyError, TypeError, ValueError):
        return _LAG
