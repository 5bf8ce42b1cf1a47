"""Claude, through the person's own `claude -p` and login."""

from __future__ import annotations

import json
import re
import sys
from typing import Any

import msgspec

from uptake.agents.claude_config import user_variables
from uptake.core.provider import is_reached_from_here
from uptake.models.backend import (
    REFUSED,
    WRONG_FORM,
    Backend,
    Failure,
    ModelError,
    Request,
    Response,
    Usage,
    command_failed,
    rate_limited,
)
from uptake.models.client_process import run_cli
from uptake.store.sessions import Session

_ISOLATION = (
    "--safe-mode",
    "--tools",
    "",
    "--strict-mcp-config",
    "--disable-slash-commands",
    "--no-session-persistence",
)
# Without the first, an `@.env` in the prompt is read and sent, whatever the flags say.
_ENVIRONMENT = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1", "CLAUDE_CODE_MAX_RETRIES": "0"}
_LOGGED_OUT = re.compile(r"not logged in|/login|invalid api key|authenticat|oauth token", re.IGNORECASE)
_NOT_LOGGED_IN = ("logged_out", "Claude Code is not logged in.", "Run `claude auth login`.")


class _Tokens(msgspec.Struct):
    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None


class _Result(msgspec.Struct):
    structured_output: Any = None
    result: str | None = None
    errors: list[Any] = []
    is_error: bool = False
    subtype: str | None = None
    stop_reason: str | None = None
    api_error_status: int | None = None
    total_cost_usd: float | None = None
    usage: _Tokens = msgspec.field(default_factory=_Tokens)
    models: dict[str, Any] = msgspec.field(default_factory=dict, name="modelUsage")


def like(session: Session, launch: dict[str, str] | None) -> Backend | None:
    """Only variables choose the provider."""
    return sys.modules[__name__] if is_reached_from_here(session.provider, user_variables()) else None


def call(request: Request, model: str, timeout: float) -> Response:
    argv = ["claude", "-p", *_ISOLATION, "--system-prompt", request.role, "--output-format", "json"]
    argv += ["--json-schema", json.dumps(request.schema), *([f"--model={model}"] if model else [])]
    # A leading `/clear` would be run as a command, even with commands disabled.
    heading = "# Request\n\n" if request.prompt.lstrip().startswith("/") else ""
    done = run_cli(argv, heading + request.prompt, timeout, _ENVIRONMENT)
    try:
        # With `verbose` in the person's settings, the result is the last of a list of events.
        decoded = json.loads(done.stdout)
        result = msgspec.convert(decoded[-1] if isinstance(decoded, list) else decoded, _Result)
    except (ValueError, IndexError, RecursionError):
        result = _Result(result=done.stdout.strip() or done.stderr.strip(), is_error=done.code != 0)
    tokens = result.usage
    usage = Usage(
        ", ".join(result.models) or None,
        tokens.input_tokens,
        tokens.output_tokens,
        tokens.cache_read_input_tokens,
        tokens.cache_creation_input_tokens,
        result.total_cost_usd,
    )
    if result.structured_output is None or result.is_error:
        raise ModelError(*_failure(result), usage=usage)
    return Response(result.structured_output, usage)


def check_login() -> None:
    done = run_cli(["claude", "auth", "status"], "", 30, _ENVIRONMENT)
    if done.code or re.search(r'"loggedIn"\s*:\s*false', done.stdout):
        raise ModelError(*_NOT_LOGGED_IN)


def _failure(result: _Result) -> Failure:
    said = result.result or " ".join(map(str, result.errors))
    # A model's own prose may speak of logins too, but then it has used tokens.
    if result.api_error_status == 401 or (_LOGGED_OUT.search(said) and not result.usage.output_tokens):
        return _NOT_LOGGED_IN
    if result.api_error_status in (429, 529):
        return rate_limited("Claude")
    if result.stop_reason == "refusal":
        return REFUSED
    if not result.is_error or result.subtype == "error_max_structured_output_retries":
        return WRONG_FORM
    return command_failed("claude -p", said, "claude -p hello")
