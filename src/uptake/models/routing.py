"""Keep what a session has seen with that session's provider."""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Protocol

from uptake.agents import calling_sessions
from uptake.core.clients import BY_BACKEND, CLIENTS
from uptake.core.options import BUILTIN, SERVER
from uptake.core.provider import is_reached_from_here
from uptake.models.backend import OTHER_LOGIN, Backend, ModelError
from uptake.project import Project
from uptake.store import past_sessions, sessions, state
from uptake.store.sessions import Session

OTHER_PROVIDER = "other_provider"


class ClientBackend(Protocol):
    def like(self, session: Session, launch: dict[str, str] | None) -> Backend | None:
        """The back end that reaches this session's provider, if one can. `launch` is the event's."""


Route = tuple[str, Backend]  # a back end, with its name


def sessions_backend(project: Project, session: str | None, background: bool) -> Route | None:
    """None unless a client's back end is set. Raises ModelError."""
    if is_withheld(project, session):
        message = "You have not agreed to send this past session to the model that is set now."
        raise ModelError("not_agreed", message, "`uptake scan --history` asks.")
    if project.backend not in BY_BACKEND:
        return None
    behind = _behind(project, session, background)
    try:
        route = logged_in_route(project, behind)
    except ModelError as error:
        if background and error.code == OTHER_LOGIN:
            state.tell_once(project.store, OTHER_LOGIN, f"uptake: {error}", time.time())
        raise
    if route or not behind:
        state.settle(project.store, OTHER_LOGIN)
        return route
    title = CLIENTS[behind.agent].title if behind.agent in CLIENTS else behind.agent
    refusal = ModelError(
        OTHER_PROVIDER,
        f"Nothing is sent for this {title} session, since its provider may not be the one that is set here.",
        "Make that provider the client's default, or name its server with `uptake init --backend openai`.",
    )
    if background:
        state.tell_once(project.store, OTHER_PROVIDER, f"uptake: {refusal}", time.time())
    raise refusal


def recipient_of(project: Project, session: Session) -> str | None:
    """Who would get this session's text, in words for the person. None if nobody may."""
    if project.backend == BUILTIN:
        return None
    if project.backend == SERVER:
        from uptake.models.endpoint import named_server

        try:
            return named_server(project.settings).description
        except ModelError:
            return None
    route = _route(project, session)
    return BY_BACKEND[route[0]].sends_to if route else None


def is_withheld(project: Project, session: str | None) -> bool:
    """A past session goes only to the recipient that the person agreed to."""
    past = past_sessions.find(project.store, session)
    return past is not None and (not past.recipient or past.recipient != recipient_of(project, past))


def route_of(project: Project, session: str | None, background: bool = False) -> Route | None:
    """Equal for sessions whose text may share a request. None if it goes to nobody, or to a named server."""
    return _route(project, _behind(project, session, background)) if project.backend in BY_BACKEND else None


def may_join(project: Project, session: str | None, background: bool = False) -> Callable[[str | None], bool]:
    """A test of whether text from another session may be part of this one's request."""
    route = route_of(project, session, background)

    @cache
    def joins(other: str | None) -> bool:
        if not _known(project, other):
            return True
        return not is_withheld(project, other) and route_of(project, other) == route

    return joins


def logged_in_route(project: Project, session: Session | None) -> Route | None:
    """Raises ModelError if the project has chosen a login that a call cannot have."""
    route = _to_provider(project, session)
    return (route[0], with_projects_login(project, route[1], session)) if route else None


def with_projects_login(project: Project, backend: Backend, session: Session | None) -> Backend:
    """A back end has `for_project` if its client lets a project choose a login. Raises ModelError."""
    for_project = getattr(backend, "for_project", None)
    return for_project(project.repo, session) if for_project else backend


def _route(project: Project, session: Session | None) -> Route | None:
    try:
        return logged_in_route(project, session)
    except ModelError as error:
        if error.code != OTHER_LOGIN:
            raise
        return None


def _to_provider(project: Project, session: Session | None) -> Route | None:
    client = CLIENTS.get(session.agent) if session else None
    is_own = client is not None and client.backend == project.backend
    if session is None or (not is_own and project.settings.values.get("model.any_client")):
        return project.backend, import_module(f"uptake.models.{project.backend}")
    if not (client and client.backend):
        return None
    module: ClientBackend = import_module(f"uptake.models.{client.backend}")
    backend = module.like(session, state.get(project.store, f"launch:{session.id}"))
    return (client.backend, backend) if backend else None


def _known(project: Project, session: str | None) -> Session | None:
    if not session:
        return None
    return sessions.find(project.store, session) or past_sessions.find(project.store, session)


def _behind(project: Project, session: str | None, background: bool) -> Session | None:
    """A command that the person types in a terminal has none. Housekeeping is the latest session's."""
    if found := _known(project, session):
        return found
    if background:
        latest = sessions.latest(project.store)
        return latest if latest and is_reached_from_here(latest.provider) else None
    calling = filter(None, (sessions.find(project.store, id) for id in calling_sessions()))
    return max(calling, key=lambda each: each.seen_at, default=None)
