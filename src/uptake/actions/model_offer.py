"""Let `quiz` use an installed agent in a repository that is not set up, if the person agrees.

Their reply is kept in the store and not as a setting, so no hook, worker or other command acts on it.
"""

from __future__ import annotations

from uptake.agents import calling_sessions
from uptake.core.clients import BY_BACKEND, Client
from uptake.core.options import BUILTIN
from uptake.models.client_program import find_program
from uptake.project import Project
from uptake.store import state

_REPLY = "quiz_backend"


def on_offer(project: Project) -> list[Client]:
    """None where a back end has been chosen, or where an agent may be the one at the keys."""
    settings = project.settings
    origin = settings.origins.get("model.backend")
    if project.is_set_up or origin == "local" or settings.problems or calling_sessions():
        return []
    # Whoever has a default for every project is offered no other provider.
    backends = [settings["model.backend"]] if origin else list(BY_BACKEND)
    clients = [BY_BACKEND[name] for name in backends if name in BY_BACKEND]
    return [client for client in clients if find_program(client)]


def earlier_reply(project: Project) -> str | None:
    """The back end that they accepted here, or BUILTIN for a no."""
    reply: str | None = state.get(project.store, _REPLY)
    return reply


def keep_reply(project: Project, client: Client | None) -> None:
    state.put(project.store, _REPLY, client.backend if client else BUILTIN)


def use(project: Project, backend: str) -> None:
    """For this process alone, as a flag would."""
    project.settings.values["model.backend"] = backend
    project.settings.origins["model.backend"] = "flag"
