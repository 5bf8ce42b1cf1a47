"""Which model a call gets where no setting names one, and what that costs."""

from __future__ import annotations

import time
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from uptake.core.provider import current_provider
from uptake.core.times import DAY
from uptake.models.backend import NO_MODEL, Backend, ModelError, Request, Response
from uptake.store import state
from uptake.store.database import Store

OWN = ""  # leaves the model to the client's settings

_QUICK = ("grading", "preparing")  # each has a key or a lesson to go by
_REFUSED = "refused_models"
# Of one call that chooses a question. docs/models.md has the method.
_REQUEST_CHARS, _CHARS_PER_TOKEN, _REPLY_TOKENS = 20_000, 3, 1_000


@runtime_checkable
class Choosing(Protocol):
    def models_for(self, quick: bool) -> list[str]:
        """Those to try, best first."""


@dataclass(frozen=True)
class Usual:
    """What a client's back end chooses, as its `USUAL`."""

    models: str  # in words for the person
    prices: tuple[float, float] | None = None  # of the capable one: dollars for a million tokens in, and out
    added_chars: int = 0  # by the client, to each request

    def cost_of(self, calls: int) -> float | None:
        if self.prices is None:
            return None
        tokens = (_REQUEST_CHARS + self.added_chars) / _CHARS_PER_TOKEN
        return calls * (tokens * self.prices[0] + _REPLY_TOKENS * self.prices[1]) / 1_000_000


def is_quick(request: Request) -> bool:
    return request.purpose in _QUICK


def effort_for(request: Request) -> str:
    return request.effort or ("low" if is_quick(request) else "medium")


def call_chosen(store: Store, backend: Backend, request: Request, named: str, timeout: float) -> Response:
    """A model that the person has named is never replaced. One of ours that is refused rests for a day."""
    if named or not isinstance(backend, Choosing):
        return backend.call(request, named, timeout)
    models, refused = backend.models_for(is_quick(request)), _refused(store)
    where = f"{getattr(backend, '__name__', backend)} {current_provider()}"
    *first, last = [model for model in models if f"{where} {model}" not in refused] or models
    for model in first:
        try:
            response = backend.call(request, model, timeout)
        except ModelError as error:
            if error.code != NO_MODEL:
                raise
            _rest(store, f"{where} {model}")
            continue
        if response.was_replaced:
            _rest(store, f"{where} {model}")
        return response
    return backend.call(request, last, timeout)


def forget_refusals(store: Store) -> None:
    state.drop(store, _REFUSED)


def _refused(store: Store) -> dict[str, float]:
    return {model: until for model, until in state.get(store, _REFUSED, {}).items() if until > time.time()}


def _rest(store: Store, model: str) -> None:
    with store.writing():
        state.put(store, _REFUSED, _refused(store) | {model: time.time() + DAY})
