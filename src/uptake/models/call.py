"""The one door to a model: check the settings, charge the budget, redact, call, and keep the account."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from dataclasses import asdict, replace
from importlib import import_module
from typing import TypeVar

from uptake.core.options import SERVER
from uptake.core.plain_text import one_line
from uptake.core.provider import current_provider
from uptake.core.redaction import redact
from uptake.core.settings import Settings
from uptake.core.times import HOUR, roughly
from uptake.models.backend import NO_MODEL, Backend, ModelError, Request, Usage, model_for
from uptake.models.choice import call_chosen, forget_refusals
from uptake.models.routing import sessions_backend
from uptake.project import Project
from uptake.store import calls, jobs, past_sessions, sessions, state
from uptake.store.database import Store

T = TypeVar("T")

GRADING = "grading"
TROUBLE = "model_trouble"
# Faults of the provider and not of one request: every job waits for them to pass.
OUTAGES = ("not_installed", NO_MODEL, "logged_out", "rate_limited", "failed")

# Answers that are owed a grade may pass the budget by this many calls: more than a person can give.
GRACE_PER_HOUR, GRACE_PER_DAY = 60, 240

_BACKGROUND_PARTS = 3  # background work gets one, so that the rest is there for what the person types
_NOTHING_SPENT = ("not_installed", NO_MODEL, "logged_out", "too_long")
_TOO_LARGE = ("too_long", "cut")  # the caller sends a smaller request
_BACKOFF = (2, 20, 60, 300, 900)


def backend_named(name: str, settings: Settings, store: Store | None = None) -> Backend:
    if name != SERVER:
        return import_module(f"uptake.models.{name}")
    from uptake.models.openai import OpenAI

    return OpenAI(settings, store)


def outgoing(request: Request) -> Request:
    """The request exactly as it is sent."""
    return replace(request, prompt=redact(request.prompt))


def call_model(
    project: Project,
    request: Request,
    parse: Callable[[object], T],
    session: str | None = None,
    background: bool = False,
    owed: bool = False,
    patience: float = 1,
) -> T:
    """The reply, as `parse` makes it. `parse` raises ValueError for one that is not valid.

    A call is `owed` if it grades the first answer to a question that the person was shown. One that asks
    for several things at once may take `patience` times the time limit.
    """
    settings, store = project.settings, project.store
    if settings.problems:
        raise ModelError(
            "bad_setting",
            settings.problems[0],
            "No model is called until it is fixed.",
            retry_at=time.time() + 60,
        )
    trouble = state.get(store, _trouble_key())
    if background and trouble and trouble["until"] > time.time():
        raise ModelError(trouble["code"], trouble["message"], trouble["hint"], retry_at=trouble["until"])
    own = sessions_backend(project, session, background)
    name = own[0] if own else project.backend
    call = _charge(project, request.purpose, name, session, background and request.purpose != GRADING, owed)
    began, usage, outcome = time.monotonic(), Usage(), "interrupted"
    try:
        backend = own[1] if own else backend_named(name, settings, store)
        model = model_for(settings, request.purpose) if name == project.backend else ""
        timeout = settings["model.timeout_seconds"] * patience
        sent = replace(outgoing(request), effort=settings["model.effort"].strip())
        response = call_chosen(store, backend, sent, model, timeout)
        usage = response.usage
        try:
            parsed = parse(response.data)
        except ValueError as error:
            raise ModelError(
                "bad_reply", f"The model's reply was not usable: {error}.", usage=usage
            ) from None
    except ModelError as error:
        usage, outcome = error.usage, error.code
        failure = ModelError(error.code, one_line(redact(error.message))[:300], error.hint)
        if error.code not in _TOO_LARGE:
            _note_trouble(project, failure, trouble["failures"] if trouble else 0, background)
        raise failure from None
    else:
        outcome = "ok"
        clear_trouble(project)
        return parsed
    finally:
        account = {
            "outcome": outcome,
            "charged": outcome not in _NOTHING_SPENT,
            "ms": (time.monotonic() - began) * 1000,
        }
        calls.complete(store, call, asdict(usage) | account)


def has_calls_to_spare(project: Project, now: float) -> bool:
    """Housekeeping may use half of the background's share. The rest is kept for choosing questions."""
    store, limits = project.store, _limits(project.settings)
    per_hour, per_day = (background_share(limit) // 2 for limit in limits)
    own = calls.next_call_at(store, per_hour, per_day, now, background=True)
    return max(own, calls.next_call_at(store, *limits, now)) <= now


def last_trouble(project: Project) -> str | None:
    """Why the latest call failed, if it did: one from here, or else one from the latest session's hooks."""
    return _trouble_at(project, _trouble_key()) or hooks_trouble(project)


def hooks_trouble(project: Project) -> str | None:
    """The same, of hooks that lack this process's login or have another. No success here clears it."""
    key = _hooks_key(project)
    return None if key == _trouble_key() else _trouble_at(project, key)


def _trouble_at(project: Project, key: str) -> str | None:
    trouble = state.get(project.store, key)
    return f"{trouble['message']} {trouble['hint']}".strip() if trouble else None


def clear_trouble(project: Project) -> None:
    if state.get(project.store, _trouble_key()):
        with project.store.writing():
            state.drop(project.store, _trouble_key())
            state.settle(project.store, _trouble_key())
            jobs.hurry(project.store, time.time())


def end_backoff(project: Project, now: float) -> None:
    """The person may have fixed the fault: let waiting jobs try at once."""
    with project.store.writing():
        for key in (_trouble_key(), _hooks_key(project)):
            if trouble := state.get(project.store, key):
                state.put(project.store, key, trouble | {"until": now})
        forget_refusals(project.store)
        jobs.hurry(project.store, now)


def _trouble_key() -> str:
    return f"{TROUBLE}:{current_provider()}"


def _hooks_key(project: Project) -> str:
    session = sessions.latest(project.store)
    return f"{TROUBLE}:{session.provider}" if session else _trouble_key()


def _limits(settings: Settings) -> tuple[int, int]:
    return settings["model.calls_per_hour"], settings["model.calls_per_day"]


def background_share(limit: int) -> int:
    return math.ceil(limit / _BACKGROUND_PARTS)


def _charge(
    project: Project, purpose: str, backend: str, session: str | None, background: bool, owed: bool
) -> str:
    store, now = project.store, time.time()
    per_hour, per_day = _limits(project.settings)
    if owed and per_hour and per_day:  # a limit of 0 means no calls at all
        per_hour, per_day = per_hour + GRACE_PER_HOUR, per_day + GRACE_PER_DAY
    with store.writing():
        at = calls.next_call_at(store, per_hour, per_day, now)
        if background:
            share = background_share(per_hour), background_share(per_day)
            at = max(at, calls.next_call_at(store, *share, now, background=True))
        if at <= now or (per_hour and per_day and past_sessions.find(store, session)):
            return calls.charge(store, purpose, backend, session, now, background)
    when = "" if at == float("inf") else f" for another {roughly(at - now)}"
    hint = "See model.calls_per_hour and model.calls_per_day."
    raise ModelError(
        "budget", f"The budget of model calls is spent{when}.", hint, retry_at=min(at, now + HOUR)
    )


def _note_trouble(project: Project, error: ModelError, failures: int, background: bool) -> None:
    now, is_outage = time.time(), error.code in OUTAGES
    until = now + _BACKOFF[min(failures, len(_BACKOFF) - 1)] if is_outage else now
    trouble = {"code": error.code, "message": error.message, "hint": error.hint}
    state.put(project.store, _trouble_key(), trouble | {"until": until, "failures": failures + 1})
    error.retry_at = until if is_outage else None
    # One odd reply is not news, but several in a row are.
    if background and (is_outage or failures >= 1):
        state.tell_once(project.store, _trouble_key(), f"uptake: {error}", now, about="trouble")
