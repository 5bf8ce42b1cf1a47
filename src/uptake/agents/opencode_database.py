"""OpenCode's sessions, which are in one SQLite file. A transcript's path is that file's, then the session."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from uptake.agents import opencode
from uptake.agents.event import fields
from uptake.core.parsing import parse_json


def transcripts() -> list[str]:
    """The latest first, and without those of subagents."""
    file = opencode.database_file()
    if not os.path.isfile(file):
        return []
    with _opened(file) as database:
        found = database.execute("SELECT id FROM session WHERE parent_id IS NULL ORDER BY time_updated DESC")
        return [os.path.join(file, str(id)) for (id,) in found]


def written_at(transcript: str) -> float | None:
    file, session = os.path.split(transcript)
    if not session.startswith("ses_") or not os.path.isfile(file):
        return None
    # The session's own time is that of its last prompt.
    latest = "SELECT coalesce(max(time_updated), 0) FROM message WHERE session_id = :id"
    sql = f"SELECT max(time_updated, ({latest})) FROM session WHERE id = :id"
    with _opened(file) as database:
        found = database.execute(sql, {"id": session}).fetchone()
    return found[0] / 1000 if found else None


def rows(transcript: str) -> Iterator[dict[str, Any]]:
    """The session, then each message with its parts. A row does not change once it has been given."""
    file, session = os.path.split(transcript)
    with _opened(file) as database:
        database.execute("BEGIN")
        sql = "SELECT directory, parent_id FROM session WHERE id = ?"
        for directory, parent in database.execute(sql, (session,)).fetchall():
            yield {"sessionID": session, "directory": directory, "parentID": parent}
        sql = "SELECT id, time_created, data FROM message WHERE session_id = ? ORDER BY time_created, id"
        messages = [(id, at, _object(data)) for id, at, data in database.execute(sql, (session,))]
        replies = [number for number, (_, _, info) in enumerate(messages) if info.get("role") == "assistant"]
        # One that is still being written is left for later. Earlier ones like it were cut off by a crash.
        if replies and not _object(messages[replies[-1]][2].get("time")).get("completed"):
            del messages[replies[-1] :]
        for id, at, info in messages:
            found = database.execute("SELECT data FROM part WHERE message_id = ? ORDER BY id", (id,))
            parts = [kept for (data,) in found if (kept := _lasting(_object(data)))]
            is_summary = info.get("summary") is True  # a prompt's `summary` is its diffs
            yield {"role": info.get("role"), "created": at, "summary": is_summary, "parts": parts}


def latest_model(transcript: str) -> str | None:
    """As `provider/model`."""
    file, session = os.path.split(transcript)
    if not os.path.isfile(file):
        return None
    with _opened(file) as database:
        # The session has it before its first message is saved, but not if an older version made it.
        found = database.execute("SELECT * FROM session WHERE id = ?", (session,))
        own = dict(zip((column[0] for column in found.description), found.fetchone() or (), strict=False))
        if (model := _object(own.get("model"))).keys() >= {"providerID", "id"}:
            return f"{model['providerID']}/{model['id']}"
        sql = "SELECT data FROM message WHERE session_id = ? ORDER BY time_created DESC"
        for (data,) in database.execute(sql, (session,)):
            if (model := _object(_object(data).get("model"))).keys() >= {"providerID", "modelID"}:
                return f"{model['providerID']}/{model['modelID']}"
    return None


@contextmanager
def _opened(file: str) -> Iterator[sqlite3.Connection]:
    """Raises OSError, since an error of SQLite's would be taken for one in our own store."""
    try:
        with closing(sqlite3.connect(f"{Path(file).absolute().as_uri()}?mode=ro", uri=True)) as database:
            database.text_factory = lambda data: data.decode(errors="replace")
            yield database
    except sqlite3.Error as error:
        raise OSError(None, str(error), file) from None


def _object(value: object) -> dict[str, Any]:
    if isinstance(value, str):
        with suppress(ValueError):
            value = parse_json(value)
    return fields(value)


def _lasting(part: dict[str, Any]) -> dict[str, Any] | None:
    """Only what was said and done. The rest is large, or is added or changed later."""
    metadata = _object(part.get("metadata"))
    if part.get("type") == "text" and not (part.get("synthetic") or part.get("ignored")):
        return {"type": "text", "text": part.get("text"), "command": metadata.get("command")}
    if part.get("type") != "tool":
        return None
    state = _object(part.get("state"))
    given, result = _object(state.get("input")), _object(state.get("metadata"))
    files = [_object(file) for file in result["files"]] if isinstance(result.get("files"), list) else [given]
    return {
        "type": "tool",
        "tool": part.get("tool"),
        "callID": part.get("callID"),
        "status": state.get("status"),
        "error": state.get("error"),
        "paths": [file.get("movePath") or file.get("filePath") for file in files],
        "command": given.get("command"),
        "exit": result.get("exit"),
        "output": result.get("output"),  # the state's own also has what our plugin has added
    }
