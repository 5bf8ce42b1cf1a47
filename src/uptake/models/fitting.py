"""Send the largest form of a request that the server's context holds.

The caller knows what is least useful, so it gives a way to build the request at each of several sizes, the
smallest first. A size is in whatever unit suits it: characters of code, lines or lessons.
"""

from __future__ import annotations

import time
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import TypeVar

from uptake.core.options import SERVER
from uptake.models import server_facts
from uptake.models.backend import ModelError, Request, model_for
from uptake.models.call import call_model, outgoing
from uptake.models.openai_schema import strict, system_prompt
from uptake.models.server_facts import CUT, MORE_CONTEXT, TOO_LONG, ServerFacts, pieces_in
from uptake.project import Project
from uptake.store import state

T = TypeVar("T")
Build = Callable[[int], Request]

SMALL_CONTEXT = "small_context"
_TRIES = 5
_SHRINK = 0.8  # what is left of a request that failed although it should have fitted
_LEAST_CHARS, _STEP = 500, 1.1


def chars_up_to(most: int) -> list[int]:
    """Sizes in characters."""
    sizes = [most]
    while sizes[-1] / _STEP >= _LEAST_CHARS:
        sizes.append(int(sizes[-1] / _STEP))
    return sizes[::-1]


def counts_up_to(most: int) -> range:
    return range(1, most + 1)


def as_sent(project: Project, request: Request) -> Request:
    """For a dry run: redacted, and in the form that a server is given."""
    if project.backend == SERVER:
        request = replace(request, role=system_prompt(request), schema=strict(request.schema))
    return outgoing(request)


def size_that_fits(project: Project, build: Build, sizes: Sequence[int]) -> int:
    """By what is known now: this asks no server. If none fits, the smallest: the server may have grown."""
    if project.backend != SERVER:
        return sizes[-1]
    whole = build(sizes[-1])
    facts = _facts(project, whole)
    if facts.fits(whole):
        return sizes[-1]
    return _those_that(sizes, lambda size: facts.fits(outgoing(build(size))))[-1]


def call_fitted(
    project: Project,
    build: Build,
    sizes: Sequence[int],
    parse: Callable[[object, int], T],
    session: str | None = None,
    background: bool = False,
    owed: bool = False,
    patience: float = 1,
) -> tuple[T, int]:
    """As `call_model`. The size that was sent is given to `parse`, and returned with what it makes."""
    built = cache(build)

    def send(size: int) -> T:
        return call_model(
            project, built(size), lambda data: parse(data, size), session, background, owed, patience
        )

    def smaller_than(size: int) -> Sequence[int]:
        failed = pieces_in(built(size))
        is_explained = not _facts(project, built(size)).fits(built(size))
        limit = failed if is_explained else _SHRINK * failed
        left = _those_that(sizes, lambda each: pieces_in(built(each)) < limit)
        return left if pieces_in(built(left[-1])) < failed else ()

    for _ in range(_TRIES):
        size = size_that_fits(project, built, sizes)
        try:
            return send(size), size
        except ModelError as error:
            if error.code not in (TOO_LONG, CUT):
                raise
        if not (sizes := smaller_than(size)):
            break
    raise _too_small(project, built(size), background)


def _those_that(sizes: Sequence[int], fit: Callable[[int], bool]) -> Sequence[int]:
    """At least the smallest."""
    return sizes[: max(1, bisect_left(sizes, True, key=lambda size: not fit(size)))]


def _facts(project: Project, request: Request) -> ServerFacts:
    from uptake.models.endpoint import named_server

    try:
        url = named_server(project.settings).url
    except ModelError:  # the call will say so
        return ServerFacts()
    return server_facts.recall(project.store, url, model_for(project.settings, request.purpose))


def _too_small(project: Project, request: Request, background: bool) -> ModelError:
    context = _facts(project, request).context
    size = f", about {context:,} tokens," if context else ""
    message = f"The model's context{size} is too small for the shortest {request.purpose} request."
    error = ModelError(SMALL_CONTEXT, message, MORE_CONTEXT)
    if background:
        # A guess at the size changes from call to call, and that is no news.
        about = f"{project.settings['model.base_url']} {project.settings['model.name']}"
        state.tell_once(project.store, SMALL_CONTEXT, f"uptake: {error}", time.time(), about)
    return error
