"""Keep what a session has seen with that session's provider."""

from __future__ import annotations

import time
from importlib import import_module
from typing import Protocol

from uptake.agents import calling_sessions
from uptake.core.clients import BY_BACKEND, CLIENTS
from uptake.models.backend import Backend, ModelError
from uptake.project import Project
from uptake.store import sessions, state
from uptake.store.sessions import Session

OTHER_PROVIDER = "other_provider"


class ClientBackend(Protocol):
    def like(self, session: Session, launch: dict[str, str] | None) -> Backend | None:
        """The back end that reaches this session's provider, if one can. `launch` is the event's."""


def sessions_backend(project: Project, session: str | None, background: bool) -> tuple[str, Backend] | None:
    """The name and back end for a session's call. None where the setting alone decides. Raises ModelError."""
    if project.backend not in BY_BACKEND or not (behind := _behind(project, session, background)):
        return None
    client = CLIENTS.get(behind.agent)
    is_own = client is not None and client.backend == project.backend
    if not is_own and project.settings.values.get("model.any_client"):
        return None
    if client and client.backend:
        module: ClientBackend = import_module(f"uptake.models.{client.backend}")
        if backend := module.like(behind, state.get(project.store, f"launch:{behind.id}")):
            return client.backend, backend
    title = client.title if client else behind.agent
    error = ModelError(
        OTHER_PROVIDER,
        f"Nothing is sent for this {title} session, since its provider may not be the one in your settings.",
        "Make that provider the client's default, or name its server with `uptake init --backend openai`.",
    )
    if background:
        state.tell_once(project.store, OTHER_PROVIDER, f"uptake: {error}", time.time())
    raise error


def _behind(project: Project, session: str | None, background: bool) -> Session | None:
    """A command that the person types in a terminal has none. Housekeeping is the latest session's."""
    if session and (found := sessions.find(project.store, session)):
        return found
    if background:
        return sessions.latest(project.store)
    calling = filter(None, (sessions.find(project.store, id) for id in calling_sessions()))
    return max(calling, key=lambda each: each.seen_at, default=None)
