"""The one door to a model: check the settings, charge the budget, redact, call, and keep the account."""

from __future__ import annotations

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
from uptake.models.backend import Backend, ModelError, Request, Usage, model_for
from uptake.project import Project
from uptake.store import calls, jobs, question_queue, state

T = TypeVar("T")

GRADING = "grading"
TROUBLE = "model_trouble"
# Faults of the provider and not of one request: every job waits for them to pass.
OUTAGES = ("not_installed", "logged_out", "rate_limited", "failed")

_NOTHING_SPENT = ("not_installed", "logged_out")
_BACKOFF = (2, 20, 60, 300, 900)


def backend_named(name: str, settings: Settings) -> Backend:
    if name != SERVER:
        return import_module(f"uptake.models.{name}")
    from uptake.models.openai import OpenAI

    return OpenAI(settings)


def outgoing(request: Request) -> Request:
    """The request exactly as it is sent."""
    return replace(request, prompt=redact(request.prompt))


def call_model(
    project: Project,
    request: Request,
    parse: Callable[[object], T],
    session: str | None = None,
    background: bool = False,
) -> T:
    """The reply, as `parse` makes it. `parse` raises ValueError for one that is not valid."""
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
    call = _charge(project, request.purpose, session, time.time())
    began, usage, outcome = time.monotonic(), Usage(), "interrupted"
    try:
        backend, model = backend_named(project.backend, settings), model_for(settings, request.purpose)
        response = backend.call(outgoing(request), model, settings["model.timeout_seconds"])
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
    """Housekeeping may use half of the budget. The rest is kept for questions and answers."""
    per_hour, per_day = project.settings["model.calls_per_hour"], project.settings["model.calls_per_day"]
    return calls.next_call_at(project.store, per_hour // 2, per_day // 2, now) <= now


def last_trouble(project: Project) -> str | None:
    """Why the latest call failed, if it did."""
    trouble = state.get(project.store, _trouble_key())
    return f"{trouble['message']} {trouble['hint']}".strip() if trouble else None


def clear_trouble(project: Project) -> None:
    if last_trouble(project):
        with project.store.writing():
            state.drop(project.store, _trouble_key())
            state.settle(project.store, _trouble_key())
            jobs.hurry(project.store, time.time())


def end_backoff(project: Project, now: float) -> None:
    """The person may have fixed the fault: let waiting jobs try at once."""
    with project.store.writing():
        if trouble := state.get(project.store, _trouble_key()):
            state.put(project.store, _trouble_key(), trouble | {"until": now})
        jobs.hurry(project.store, now)


def _trouble_key() -> str:
    return f"{TROUBLE}:{current_provider()}"


def _charge(project: Project, purpose: str, session: str | None, now: float) -> str:
    store, settings = project.store, project.settings
    with store.writing():
        # Calls are held back for answers that wait to be graded, or are about to be given.
        held = (
            0
            if purpose == GRADING
            else jobs.pending(store, *jobs.GRADING) or int(question_queue.any_open(store, now))
        )
        per_hour, per_day = settings["model.calls_per_hour"] - held, settings["model.calls_per_day"] - held
        at = calls.next_call_at(store, per_hour, per_day, now)
        if at <= now:
            return calls.charge(store, purpose, project.backend, session, now)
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
