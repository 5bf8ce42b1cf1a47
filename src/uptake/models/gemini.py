"""Gemini, through the person's own `gemini -p` and login."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from uptake.core.clients import CLIENTS
from uptake.core.errors import UptakeError
from uptake.core.files import decoded, read_whole, write_whole
from uptake.core.parsing import blanked, parse_json
from uptake.core.process import temporary_folder
from uptake.core.provider import is_reached_from_here
from uptake.core.repo import Repo
from uptake.models.backend import (
    OTHER_LOGIN,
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
    json_in,
    no_model,
    other_login,
    rate_limited,
)
from uptake.models.choice import OWN, Usual, is_quick
from uptake.models.client_home import linked
from uptake.models.client_process import Finished, run_cli
from uptake.project import user_data_folder
from uptake.store.sessions import Session

USUAL = Usual("Flash for questions, Flash-Lite for grading", prices=(0.75, 3.75))

_CAPABLE, _QUICK = "flash", "flash-lite"
_KEYS = ("GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_APPLICATION_CREDENTIALS")  # that redaction takes
_CLIENT = CLIENTS["gemini"]
_SETTINGS_FILE = "settings.json"
# Of the person's own settings. Lists add up over files, so theirs cannot be emptied by ours.
_LEFT_OUT = ("context", "hooks", "mcpServers")
# No flag switches these off, but the settings of the folder that the client starts in do.
_SETTINGS = {
    "hooksConfig": {"enabled": False},
    # With no tool at all the client sends an empty list, which Google's API is known to refuse.
    "tools": {
        "core": ["list_background_processes"],
        "discoveryCommand": "",
        "sandbox": False,
        "useRipgrep": False,
    },
    "skills": {"enabled": False},
    "experimental": {"enableAgents": False, "autoMemory": False},
    "context": {
        "includeDirectoryTree": False,
        "memoryBoundaryMarkers": [],  # or instructions are sought up to the root of a repository of dotfiles
    },
    "general": {"maxAttempts": 1, "checkpointing": {"enabled": False}},
    "billing": {"overageStrategy": "never"},  # or it may spend credits once the plan's quota is gone
    "ide": {"enabled": False},
    "mcp": {"serverCommand": ""},
}
_ISOLATION = ("--output-format=json", "--extensions=none", "--allowed-mcp-server-names=uptake-none")
_ENVIRONMENT = {
    "GEMINI_CLI_TRUST_WORKSPACE": "true",  # or those settings are ignored
    "GEMINI_CLI_NO_RELAUNCH": "true",  # or the program is loaded twice
    "GEMINI_CLI_IN_SHELL": "",
    "GEMINI_CLI_NESTED_SESSION": "",
    "GEMINI_SANDBOX": "false",
    "GEMINI_WRITE_SYSTEM_MD": "",
    "NO_BROWSER": "true",  # a login that has lapsed must fail, and not wait for the person
}
_FORM = (
    "In the request, each at sign has a backslash put before it: read it, and write it, without. "
    "Reply with one JSON object of this schema, and nothing else:"
)
_AT_SIGN = re.compile(r"(?<!\\)((?:\\\\)*?)\\{1,2}@")
_NO_LOGIN, _NO_INPUT = 41, 42
_LOGGED_OUT = re.compile(
    r"API.key.(?:not valid|invalid|expired)|UNAUTHENTICATED|invalid_grant", re.IGNORECASE
)
_LIMITED = re.compile(r"RESOURCE_EXHAUSTED|quota|rate.limit|overloaded|high demand|capacity", re.IGNORECASE)
_NOT_LOGGED_IN = (
    "logged_out",
    "Gemini CLI is not logged in.",
    "Put GEMINI_API_KEY in ~/.gemini/.env, where hooks cannot lose it, and choose it with /auth in `gemini`.",
)
_INELIGIBLE = re.compile(r"IneligibleTierError|UNSUPPORTED_CLIENT|client is no longer supported")
_SIGN_IN_ENDED = (
    "logged_out",
    "Google no longer lets this account sign in to Gemini CLI.",
    "With /auth in `gemini`, choose an API key, Vertex AI, or a Code Assist Standard or Enterprise account.",
)


class _Tokens(msgspec.Struct):
    prompt: int = 0
    cached: int = 0
    candidates: int = 0
    thoughts: int = 0


class _Model(msgspec.Struct):
    tokens: _Tokens = msgspec.field(default_factory=_Tokens)


class _Stats(msgspec.Struct):
    models: dict[str, _Model] = {}


class _Error(msgspec.Struct):
    type: str = ""
    message: str = ""
    code: Any = None


class _Result(msgspec.Struct):
    response: str | None = None
    stats: _Stats = msgspec.field(default_factory=_Stats)
    error: _Error | None = None


def like(session: Session, launch: dict[str, str] | None) -> Backend | None:
    is_reached = _logs_in_as_usual(session.worktree) and is_reached_from_here(session.provider)
    return sys.modules[__name__] if is_reached else None


def for_project(repo: Repo, session: Session | None) -> Backend:
    """`like` has judged the client's own sessions. Raises ModelError."""
    try:
        if (session and session.agent == _CLIENT.name) or _logs_in_as_usual(repo.root):
            return sys.modules[__name__]
    except ModelError as error:  # so the login is not known
        raise ModelError(OTHER_LOGIN, error.message, error.hint) from None
    raise ModelError(*other_login(_CLIENT.title, "security.auth.selectedType", "~/.gemini/settings.json"))


def _logs_in_as_usual(worktree: str) -> bool:
    """A project's settings may choose another way, such as Vertex AI."""
    folders = Path(worktree, _CLIENT.folder), Path(_CLIENT.user_folder())
    here, usual = (
        _settings_in(each).get("security", {}).get("auth", {}).get("selectedType") for each in folders
    )
    return here in (None, usual)


def models_for(quick: bool) -> list[str]:
    return [_QUICK, _CAPABLE, OWN] if quick else [_CAPABLE, _QUICK, OWN]


def call(request: Request, model: str, timeout: float) -> Response:
    role = f"{request.role}\n\n{_FORM}\n{json.dumps(request.schema)}"
    # The client sends any file named as `@path`, and runs a leading `/name` as a command.
    prompt = "# Request\n\n" + request.prompt.replace("@", "\\@")
    level = "MEDIUM" if model == _CAPABLE and not is_quick(request) else "LOW"  # not all have the former
    done = _run(role, prompt, [f"--model={model}"] if model else [], timeout, request.effort.upper() or level)
    result = _result(done)
    usage = _usage(result.stats)
    if done.code or result.error or result.response is None:
        raise ModelError(*_failure(done, result.error), usage=usage)
    try:
        # A model that quotes the request may still copy a backslash, with or without JSON's own.
        return Response(json_in(_AT_SIGN.sub(r"\1@", result.response)), usage)
    except ValueError:
        raise ModelError(*WRONG_FORM, usage=usage) from None


def check_login() -> None:
    """As a hook would find it. The client has no command for this, but logs in before it misses a prompt."""
    security = _settings_in(Path(_CLIENT.user_folder())).get("security", {})
    redaction = security.get("environmentVariableRedaction", {})
    hidden = [key for key in _KEYS if redaction.get("enabled") and key not in redaction.get("allowed", ())]
    done = _run("", "", [], 60, hidden=hidden)
    if done.code != _NO_INPUT:
        raise ModelError(*_failure(done, _result(done).error))


def _thinking_at(level: str, theirs: dict[str, Any]) -> dict[str, Any]:
    """The person's `modelConfigs`. Left alone, each model that has levels thinks at the highest."""
    config = {"generateContentConfig": {"thinkingConfig": {"thinkingLevel": level}}}
    ours, configs = {"match": {"model": "chat-base-3"}, "modelConfig": config}, theirs.get("modelConfigs", {})
    return {**configs, "customOverrides": [*configs.get("customOverrides", ()), ours]}


def _run(
    role: str,
    prompt: str,
    arguments: list[str],
    timeout: float,
    level: str = "LOW",
    hidden: Sequence[str] = (),
) -> Finished:
    # Not under /tmp: the client would load a `.env` that anyone left in a folder above.
    folder = Path(user_data_folder(), "gemini")
    write_whole(folder / ".gemini" / "settings.json", json.dumps(_SETTINGS).encode())
    with temporary_folder() as scratch, linked(_login_files(Path(scratch))):
        Path(scratch, "role.md").write_text(role, "utf-8")
        theirs = _settings_in(Path(_CLIENT.user_folder()))
        theirs["modelConfigs"] = _thinking_at(level, theirs)
        kept = json.dumps({key: value for key, value in theirs.items() if key not in _LEFT_OUT})
        write_whole(Path(scratch, _CLIENT.folder, _SETTINGS_FILE), kept.encode(), private=True)
        # The client saves each conversation in its home, and each failed request in the temporary folder.
        places = {_CLIENT.home_variable: scratch, "TMPDIR": scratch}
        env = _ENVIRONMENT | places | {"GEMINI_SYSTEM_MD": str(Path(scratch, "role.md"))}
        return run_cli(
            ["gemini", *_ISOLATION, *arguments], prompt, timeout, dict.fromkeys(hidden) | env, str(folder)
        )


def _settings_in(folder: Path) -> dict[str, Any]:
    file = folder / _SETTINGS_FILE
    try:
        return dict(parse_json(blanked(decoded(read_whole(file) or b"")).strip() or "{}"))
    except (ValueError, TypeError, UptakeError, OSError):
        raise ModelError(
            "failed", f"{file} cannot be read as JSON.", "Nothing is sent until it is fixed."
        ) from None


def _login_files(stand_in: Path) -> dict[Path, Path]:
    """No setting keeps the client from sending the instructions in its home, so it gets one without them."""
    own = Path(_CLIENT.user_folder())
    files = [path for path in (*own.glob("*"), own.parent / ".env") if path.is_file()]
    unwanted = (_SETTINGS_FILE, "projects.json")
    kept = (path for path in files if path.suffix.lower() != ".md" and path.name not in unwanted)
    return {stand_in / path.relative_to(own.parent): path for path in kept}


def _result(done: Finished) -> _Result:
    """It is the last thing printed: on standard error after a failure, and perhaps after warnings."""
    for text in (f"\n{done.stdout}", f"\n{done.stderr}"):
        with suppress(ValueError, RecursionError):
            return msgspec.convert(json.JSONDecoder().raw_decode(text, text.rindex("\n{") + 1)[0], _Result)
    return _Result()


def _usage(stats: _Stats) -> Usage:
    """No cost is reported. Cached tokens are counted among the prompt's, where uptake counts them apart."""
    if not (used := [model.tokens for model in stats.models.values()]):
        return Usage()
    return Usage(
        ", ".join(stats.models),
        sum(tokens.prompt - tokens.cached for tokens in used),
        sum(tokens.candidates + tokens.thoughts for tokens in used),
        sum(tokens.cached for tokens in used),
    )


def _failure(done: Finished, error: _Error | None) -> Failure:
    error = error or _Error(message=done.stderr.strip()[-250:])
    if _INELIGIBLE.search(f"{error.message}\n{done.stderr}"):
        return _SIGN_IN_ENDED
    # For a refused request the exit code is the status's lowest byte.
    status = next((status for status in (401, 429, 503) if done.code == status % 256), error.code)
    if done.code == _NO_LOGIN or status == 401 or _LOGGED_OUT.search(error.message):
        return _NOT_LOGGED_IN
    if status in (429, 503) or _LIMITED.search(error.message):
        return rate_limited("Gemini")
    if done.code == 404 % 256 or error.code == 404 or REFUSED_MODEL.search(error.message):
        return no_model("Gemini", error.message)
    if error.type == "INVALID_STREAM":
        return REFUSED if re.search("blocked|safety", error.message, re.IGNORECASE) else WRONG_FORM
    return command_failed("gemini", error.message, "gemini -p hello")
