"""The one wait for a model: the end of a turn that may have been only an answer waits for its grade."""

from __future__ import annotations

import json
import os
import sqlite3
import time

from uptake.agents import adapter
from uptake.core.spawn_worker import wake
from uptake.store import database, grading_jobs, turns

TYPE_CHECKING = False
if TYPE_CHECKING:
    from uptake.agents.turn import Turn
    from uptake.store.turns import StoredTurn

# Clients end a hook after the 15 seconds that every version of uptake has asked them for.
MAX_SECONDS = 13.5
_POLL_SECONDS = 0.1
_MAX_BYTES = 16_000_000  # a turn that wrote more to its transcript was no short reply


def expect_grade(turn: Turn, key: str) -> None:
    """The prompt has queued, or may yet queue, the grading job with this key."""
    if not turn.is_mid_turn and (running := turns.latest(turn.store, turn.session)):
        path = turn.event.transcript or ""
        size = os.path.getsize(path) if os.path.isfile(path) else 0
        turns.update(turn.store, running.id, awaits=key, transcript_bytes=size)


def wait_for_grade(turn: Turn, running: StoredTurn) -> None:
    """Call it outside any transaction: the worker needs the store to save the grade."""
    store, key = turn.store, running.awaits or ""
    if not grading_jobs.is_under_way(store, key) or grading_jobs.is_late(store) or _used_tool(turn, running):
        return
    wake(turn.repo)
    deadline = time.monotonic() + min(MAX_SECONDS, MAX_SECONDS - (time.time() - turn.now))
    while _is_pending(turn, key) and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    turn.now = time.time()
    if time.monotonic() >= deadline:
        with store.writing():
            if grading_jobs.is_under_way(store, key):
                grading_jobs.set_late(store, True)
                turn.reply.to_person.append("uptake: the grader is slow, so any feedback will come later.")


def _is_pending(turn: Turn, key: str) -> bool:
    try:
        return grading_jobs.is_under_way(turn.store, key)
    except sqlite3.OperationalError as error:
        if database.is_busy(error):
            return True
        raise


def _used_tool(turn: Turn, running: StoredTurn) -> bool:
    """No hook of ours runs for a search or a fetch, but the transcript has every tool."""
    path = turn.event.transcript or ""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    with open(path, "rb") as file:
        file.seek(running.transcript_bytes)
        rows = file.read(_MAX_BYTES)
    if len(rows) == _MAX_BYTES:
        return True
    uses_tool = adapter(turn.event.agent).uses_tool
    for row in rows.splitlines():
        try:
            if uses_tool(json.loads(row)):
                return True
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            continue  # half written, or of a form that we do not know
    return False
