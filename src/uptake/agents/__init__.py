"""Each client's wire format, to and from one event type. Standard library only: hooks import it."""

from __future__ import annotations

import os
import sys

from uptake.core.clients import CLIENTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from uptake.agents.protocols import Adapter


def adapter(agent: str) -> Adapter:
    """It is loaded late, since a hook needs only its own."""
    name = f"{__name__}.{CLIENTS[agent].name}"
    __import__(name)
    return sys.modules[name]


def is_agents_shell() -> bool:
    """Whether an agent, and not the person, is running this command."""
    return any(os.environ.get(adapter(agent).SHELL_VARIABLE) for agent in CLIENTS)


def calling_sessions() -> list[str]:
    """The sessions that may be running this command. One client can run inside another."""
    return [id for agent in CLIENTS if (id := os.environ.get(adapter(agent).SESSION_VARIABLE))]
