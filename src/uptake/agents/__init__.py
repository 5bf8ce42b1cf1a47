"""Each client's wire format, to and from one event type. Standard library only: hooks import it."""

from __future__ import annotations

import json
import os
import sys

from uptake.core.clients import CLIENTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

    from uptake.agents.event import Event, Reply
    from uptake.agents.protocols import Adapter, LateReplies
    from uptake.core.repo import Repo


def adapter(agent: str) -> Adapter:
    """It is loaded late, since a hook needs only its own."""
    return _module(agent)


def _module(agent: str) -> ModuleType:
    name = f"{__name__}.{CLIENTS[agent].name}"
    __import__(name)
    return sys.modules[name]


def event_from(agent: str, payload: dict[str, Any]) -> Event | None:
    """What a hook of `agent`'s was given, as from the client that really sent it. None for an unknown one."""
    if event := adapter(agent).parse(payload):
        return event
    for client in CLIENTS.values():
        if client.runs_hooks_of == agent and (event := adapter(client.name).parse(payload)):
            event.borrowed = True
            return event
    return None


def output_of(event: Event, reply: Reply) -> str:
    """What the hook prints, if anything. Some clients read several objects, one on each line."""
    output = adapter(event.agent).render(event, reply)
    return "\n".join(json.dumps(each) for each in (output if isinstance(output, list) else [output]) if each)


def is_duplicate(event: Event, repo: Repo) -> bool:
    """Whether a borrowed event also goes to its client's own hooks. A locked store must not matter here."""
    if not event.borrowed:
        return False
    from uptake.core.consent import script_of

    return os.path.isfile(own_hooks_note(event.agent, repo)) or os.path.isfile(script_of(event.agent))


def own_hooks_note(agent: str, repo: Repo) -> str:
    """The file that is there while a client that also runs another's hooks has its own."""
    return repo.private(f"{agent}-hooks")


def last_reply(event: Event) -> str:
    """For the end of a turn whose `said` is None."""
    client: LateReplies = _module(event.agent)
    return client.last_reply(event)


def is_agents_shell() -> bool:
    """Whether an agent, and not the person, is running this command."""
    return any(os.environ.get(adapter(agent).SHELL_VARIABLE) for agent in CLIENTS)


def calling_sessions() -> list[str]:
    """The sessions that may be running this command. One client can run inside another."""
    return [id for agent in CLIENTS if (id := os.environ.get(adapter(agent).SESSION_VARIABLE))]
