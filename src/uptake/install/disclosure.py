"""What leaves this machine under the current settings, in plain words."""

from __future__ import annotations

from importlib import import_module

from uptake.core.clients import BY_BACKEND
from uptake.core.options import BUILTIN, SERVER
from uptake.models.backend import ModelError, models_named
from uptake.models.call import background_share
from uptake.models.choice import Usual
from uptake.models.endpoint import named_server, require_sdk
from uptake.models.routing import with_projects_login
from uptake.project import Project


def what_is_sent(project: Project) -> str:
    return what_would_be_sent(project, project.backend)


def what_would_be_sent(project: Project, backend: str) -> str:
    settings = project.settings
    if backend == BUILTIN:
        return "Nothing is sent to any model: built-in rules write the questions, and you grade yourself."
    if backend != SERVER:
        _warn_of_login(project, backend)
        usual = getattr(import_module(f"uptake.models.{backend}"), "USUAL", Usual("your usual model"))
        return _sent_to(project, BY_BACKEND[backend].sends_to, usual.models, _cost(project, usual))
    check = "`uptake doctor` checks the server, and lists its models if you need to choose one."
    try:
        server = named_server(settings)
    except ModelError as error:
        sent = f"Nothing is sent yet. {error} Then {check}"
    else:
        sent = f"{_sent_to(project, server.description, 'its only model')}\n{check}"
    try:
        require_sdk()
    except ModelError as error:
        project.warn(str(error))
    return sent


def _warn_of_login(project: Project, backend: str) -> None:
    try:
        with_projects_login(project, import_module(f"uptake.models.{backend}"), None)
    except ModelError as error:
        project.warn(str(error))


def _cost(project: Project, usual: Usual) -> str:
    """Nothing for a model that the person has named, whose price is not known."""
    cost = usual.cost_of(background_share(project.settings["model.calls_per_day"]))
    if not cost or any(models_named(project.settings)):
        return ""
    return (
        f"A busy day takes about ${max(round(cost, 1), 0.1):.2f} at API prices, or that much of your plan. "
    )


def _sent_to(project: Project, route: str, unnamed: str, cost: str = "") -> str:
    settings = project.settings
    model = ", ".join(f"model {name}" if name else unnamed for name in models_named(settings))
    chars = settings["context.max_chars"]
    per_hour, per_day = settings["model.calls_per_hour"], settings["model.calls_per_day"]
    return (
        f"Sent to {route} ({model}), with secrets redacted:\n"
        f"  - changed functions with the code that they use, callers and tests, up to {chars:,} characters\n"
        "  - what you asked the agent for in that turn, or the commit's message\n"
        "  - your profile and recent questions\n"
        "  - your answers and follow-ups, and up to three prompts that you type after a question\n"
        "  - your lessons, to categorise, index and compare them\n"
        "  - an excerpt of the conversation at compaction and at its end, to find lessons in it\n"
        f"At most {per_hour} calls an hour and {per_day} a day, apart from grading your answers. {cost}"
        f"`uptake quiz --dry-run` shows the exact text, and `uptake init --backend {BUILTIN}` sends nothing."
    )
