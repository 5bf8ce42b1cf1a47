"""The lessons that hold in every session: pinned ones, and approved rules that the client does not load."""

from __future__ import annotations

import os

from uptake.agents.instructions import loaded_part, loads, read
from uptake.core.clients import CLIENTS, INSTRUCTION_FILES
from uptake.store import lesson_queries, lessons, proposals
from uptake.store.lessons import PINNED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from uptake.agents.turn import Turn
    from uptake.lessons.delivery import Wanted


def standing(turn: Turn) -> list[Wanted]:
    pinned = [lesson for store in turn.stores for lesson in lesson_queries.tagged(store, PINNED, -1)]
    rules = [
        lesson
        for handle in _rules_out_of_reach(turn)
        for store in turn.stores
        if (lesson := lessons.find(store, handle)) and not lesson.anchors  # those come with their files
    ]
    return [
        *((lesson, "briefing", "it is pinned") for lesson in pinned),
        *((lesson, "briefing", "it is a rule in no file that this client loads") for lesson in rules),
    ]


def _rules_out_of_reach(turn: Turn) -> list[str]:
    """A rule may be in another client's file, past what this one reads, on another branch, or in no file."""
    client, root = CLIENTS.get(turn.event.agent), turn.repo.root
    if not client:
        return []
    written = dict.fromkeys(proposals.approved_rules(turn.store))
    for name in INSTRUCTION_FILES:  # a teammate's approval shows only here
        written |= dict.fromkeys(_handles(read(os.path.join(root, name))))
    for name in (*INSTRUCTION_FILES, client.user_instructions()) if written else ():
        if (there := _handles(loaded_part(client, root, name))) and loads(client, root, name):
            for handle in there:
                written.pop(handle, None)
    return list(written)


def _handles(data: bytes) -> list[str]:
    comments = (part[:50].partition(b" -->") for part in data.split(b"<!-- ")[1:])
    return [
        name.decode(errors="replace") for name, end, _ in comments if end and name.startswith((b"l-", b"p-"))
    ]
