"""Claude, through the person's own `claude -p` and login."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from uptake.agents.claude import NAME
from uptake.agents.claude_config import user_settings, user_variables
from uptake.core.process import temporary_folder
from uptake.core.provider import is_reached_from_here
from uptake.core.repo import Repo
from uptake.models import claude_login
from uptake.models.backend import (
    NAME_A_MODEL,
    NO_MODEL,
    REFUSED,
    REFUSED_MODEL,
    WRONG_FORM,
    Backend,
    Failure,
    ModelError,
    Request,
    Response,
    Usage,
    command_failed,
    no_model,
    rate_limited,
)
from uptake.models.choice import OWN, Usual, effort_for
from uptake.models.client_process import run_cli
from uptake.models.client_program import in_editors
from uptake.store.sessions import Session

USUAL = Usual("Sonnet for questions, Haiku for grading", prices=(2, 10))
PLACES = (
    ".claude/local",
    *in_editors("anthropic.claude-code-*/resources/native-binary"),
    "Library/Application Support/Claude/claude-code/*",
    "Library/Application Support/Claude/claude-code/*/claude.app/Contents/MacOS",
    "AppData/Roaming/Claude/claude-code/*",
)

_CAPABLE, _QUICK = "sonnet", "haiku"
_ANTHROPICS = re.compile(r"claude|opus|sonnet|haiku|fable|mythos|^(?:default|best)$", re.IGNORECASE)
_DEAR = re.compile(r"opus|fable|mythos", re.IGNORECASE)
# Under `-p` these may bill a subscriber's usage credits without asking.
_OUTSIDE_PLAN = re.compile(r"fable|mythos|^best$|\[1m\]", re.IGNORECASE)
_FIRST_ROWS = 20  # of a transcript, among which one names the folder
_TOKEN = "CLAUDE_CODE_OAUTH_TOKEN"  # which the client keeps from its hooks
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
_NOT_LOGGED_IN = (
    "logged_out",
    "Claude Code is not logged in for uptake's calls.",
    f"Run `claude auth login`. Hooks never get {_TOKEN}, and an apiKeyHelper runs in an empty folder.",
)


class _Row(msgspec.Struct):
    cwd: str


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


@dataclass(frozen=True)
class _UnderLogin:
    login: dict[str, Any] = field(repr=False)  # it may hold a key

    def call(self, request: Request, model: str, timeout: float) -> Response:
        return _call(request, model, timeout, self.login)

    def check_login(self) -> None:
        with _as_file(self.login) as file:
            _check_login("--settings", file)

    def models_for(self, quick: bool) -> list[str]:
        return models_for(quick)


def for_project(repo: Repo, session: Session | None) -> Backend:
    """With the login that the project's settings choose. Raises ModelError."""
    folders = [session.worktree if session and os.path.isdir(session.worktree) else repo.root]
    if session and session.agent == NAME and (started := _first_folder(session.transcript or "")):
        folders.append(started)
    login = claude_login.settings_for(repo, folders)
    return _UnderLogin(login) if login else sys.modules[__name__]


def _first_folder(transcript: str) -> str | None:
    with suppress(OSError), open(transcript, "rb") as file:
        for line in islice(file, _FIRST_ROWS):
            with suppress(ValueError, RecursionError):
                return os.path.realpath(msgspec.json.decode(line, type=_Row).cwd)
    return None


def like(session: Session, launch: dict[str, str] | None) -> Backend | None:
    """Only variables choose the provider."""
    return sys.modules[__name__] if is_reached_from_here(session.provider, user_variables()) else None


def models_for(quick: bool) -> list[str]:
    """A gateway to another maker's model has an alias only if the person has pointed it somewhere."""
    settings, variables = user_settings(), {**os.environ, **user_variables()}
    own = str(variables.get("ANTHROPIC_MODEL") or settings.get("model") or "default")
    aliases = [_QUICK, _CAPABLE] if quick else [_CAPABLE, _QUICK]
    pointed = {alias: variables.get(f"ANTHROPIC_DEFAULT_{alias.upper()}_MODEL") for alias in aliases}
    if not _ANTHROPICS.search(own):
        aliases = [alias for alias in aliases if pointed[alias]]
    # For a model that is not on the list, the client takes its default one without a word.
    if isinstance(allowed := settings.get("availableModels"), list) and allowed:
        names = [str(name) for name in allowed if not _OUTSIDE_PLAN.search(str(name))]
        aliases = [name for alias in aliases for name in names if alias in name or name == pointed[alias]]
    if not _OUTSIDE_PLAN.search(own):
        return [*aliases, OWN]
    if not aliases:
        raise ModelError(NO_MODEL, f"Nothing is sent, since {own} may bill outside your plan.", NAME_A_MODEL)
    return aliases


def call(request: Request, model: str, timeout: float) -> Response:
    return _call(request, model, timeout, {})


def _call(request: Request, model: str, timeout: float, login: dict[str, Any]) -> Response:
    argv = ["claude", "-p", *_ISOLATION, "--system-prompt", request.role, "--output-format", "json"]
    argv += ["--json-schema", json.dumps(request.schema), *([f"--model={model}"] if model else [])]
    # The person's settings win over the environment, and both win over `--effort`.
    thrift = {"CLAUDE_CODE_EFFORT_LEVEL": effort_for(request), "CLAUDE_CODE_DISABLE_FAST_MODE": "1"}
    if "ANTHROPIC_BEDROCK_SERVICE_TIER" in {**os.environ, **user_variables()}:
        thrift["ANTHROPIC_BEDROCK_SERVICE_TIER"] = "default"
    settings = login | {"fastMode": False, "env": login.get("env", {}) | thrift}
    # A leading `/clear` would be run as a command, even with commands disabled.
    heading = "# Request\n\n" if request.prompt.lstrip().startswith("/") else ""
    with _as_file(settings) as file:
        done = run_cli([*argv, "--settings", file], heading + request.prompt, timeout, _ENVIRONMENT | thrift)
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
    was_replaced = bool(_DEAR.search(usage.model or "")) and not _DEAR.search(model)
    return Response(result.structured_output, usage, was_replaced)


@contextmanager
def _as_file(settings: dict[str, Any]) -> Iterator[str]:
    """An argument would show a key in the list of processes."""
    with temporary_folder() as folder:
        file = Path(folder, "settings.json")
        file.write_text(json.dumps(settings), "utf-8")
        yield str(file)


def check_login() -> str | None:
    """Nothing tells a hook that its session has a token, so only a terminal can see two logins."""
    _check_login()
    if os.environ.get(_TOKEN) and _TOKEN not in user_variables():
        return f"Background calls use your other login, and not {_TOKEN}, which hooks never get."
    return None


def _check_login(*options: str) -> None:
    """As a hook would find it."""
    done = run_cli(["claude", *options, "auth", "status"], "", 30, {**_ENVIRONMENT, _TOKEN: None})
    if done.code or re.search(r'"loggedIn"\s*:\s*false', done.stdout):
        raise ModelError(*_NOT_LOGGED_IN)


def _failure(result: _Result) -> Failure:
    said = result.result or " ".join(map(str, result.errors))
    if result.api_error_status in (400, 403, 404) and REFUSED_MODEL.search(said):
        return no_model("Claude's provider", said)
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
