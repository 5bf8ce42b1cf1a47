"""What every model back end does."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any, Protocol

from uptake.core.errors import UptakeError
from uptake.core.options import PURPOSES
from uptake.core.parsing import parse_json
from uptake.core.settings import Settings

Failure = tuple[str, str, str]  # a ModelError's code, message and hint
WRONG_FORM = "bad_reply", "The model did not reply in the form asked for.", ""
REFUSED = "refused", "The model refused the request.", ""
NO_MODEL = "no_model"
OTHER_LOGIN = "other_login"  # the project has chosen one that a call cannot have
NAME_A_MODEL = "Name a model that you have with `uptake config set model.name NAME`."
TRIED_LATER = "uptake will try again later."
# Each provider and gateway has its own words, and few have a code.
REFUSED_MODEL = re.compile(
    r"\A(?=.*model).*(?:not.found|not.exist|access|invalid.model|unknown.model|identifier"
    r"|(?:not.|un)(?:supported|available|allowed|authorized|enabled))",
    re.IGNORECASE | re.DOTALL,
)
# Where no schema is enforced, a model may think aloud first, and fence its JSON.
_WRAPPING = re.compile(r"\A(?:<think>.*?</think>\s*)?(?:```(?:json)?)?|```\Z", re.DOTALL)


@dataclass(frozen=True)
class Request:
    purpose: str
    role: str  # the system prompt: fixed text, since it may show in a process list
    prompt: str
    schema: dict[str, Any]
    effort: str = ""  # if the person has set one


@dataclass(frozen=True)
class Usage:
    """None is unknown, which is not zero."""

    model: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_read_tokens: int | None = None
    cache_write_tokens: int | None = None
    cost_usd: float | None = None


@dataclass(frozen=True)
class Response:
    data: object
    usage: Usage = field(default_factory=Usage)
    was_replaced: bool = False  # the client used a dearer model than the one that was asked for


class ModelError(UptakeError):
    """No usable reply. `code` is the cause, as `metrics` counts it."""

    def __init__(
        self,
        code: str,
        message: str,
        hint: str = "",
        usage: Usage | None = None,
        retry_at: float | None = None,
    ) -> None:
        super().__init__(code, message, hint)
        self.usage = usage or Usage()
        self.retry_at = retry_at  # set when the request itself is not at fault, and should wait


class Backend(Protocol):
    """A client's back end is a module of this package."""

    def call(self, request: Request, model: str, timeout: float) -> Response: ...

    def check_login(self) -> str | None:
        """Raise ModelError unless a call could be made. This costs nothing. It may say what it found."""


def rate_limited(provider: str) -> Failure:
    return "rate_limited", f"{provider} is rate-limited or overloaded.", TRIED_LATER


def no_model(provider: str, said: str) -> Failure:
    return NO_MODEL, f"{provider} refused the model: {said}", NAME_A_MODEL


def other_login(client: str, setting: str, theirs: str) -> Failure:
    message = f"Nothing is sent, since this project's {setting} changes where {client} logs in."
    return OTHER_LOGIN, message, f"uptake's calls run outside the project. Put the same in {theirs}."


def command_failed(command: str, said: str, trial: str) -> Failure:
    return "failed", f"`{command}` failed: {said or 'it printed nothing'}", f"Try `{trial}`, or update it."


def object_of(**properties: object) -> dict[str, Any]:
    """The schema of an object that has all of these."""
    return {"type": "object", "properties": properties, "required": list(properties)}


def json_in(reply: str) -> object:
    """Raises ValueError."""
    return parse_json(_WRAPPING.sub("", reply.strip()))


def model_for(settings: Settings, purpose: str) -> str:
    """Empty leaves the choice to the back end."""
    own = settings.values.get(f"model.names.{purpose.replace('-', '_')}", "")
    return str(own.strip() or settings["model.name"].strip())


def models_named(settings: Settings) -> list[str]:
    return list(dict.fromkeys(model_for(settings, purpose) for purpose in PURPOSES))
