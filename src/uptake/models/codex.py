"""OpenAI's models, through the person's own `codex exec` and login."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import tomlkit

from uptake.agents import codex, codex_config
from uptake.core.clients import CLIENTS
from uptake.core.errors import UptakeError
from uptake.core.process import temporary_folder
from uptake.core.provider import is_reached_from_here
from uptake.models.backend import (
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
from uptake.models.client_home import linked
from uptake.models.client_process import run_cli
from uptake.models.client_program import in_editors
from uptake.store.sessions import Session

USUAL = Usual("Sol for questions, Luna for grading", prices=(2, 10), added_chars=12_000)
PLACES = in_editors("openai.chatgpt-*/bin/*")

# Codex has no aliases, but each generation in its catalogue has these families.
_CAPABLE, _QUICK = "-sol", "-luna"
_MODEST_EFFORTS = (None, "none", "minimal", "low")
_ISOLATION = ("--ephemeral", "--skip-git-repo-check", "--sandbox=read-only")
_FEATURES_OFF = (
    "hooks shell_tool view_image image_generation multi_agent goals memories apps plugins shell_snapshot "
    "unbounded_connection_retries"
).split()
_SETTINGS = (
    'approval_policy="never"',
    'web_search="disabled"',
    'developer_instructions=""',
    "notify=[]",
    "agents.enabled=false",
    "project_doc_max_bytes=0",
    "skills.include_instructions=false",
    "include_environment_context=false",
    "include_permissions_instructions=false",
)
# Codex adds the text of any skill that the prompt names as `$name`, and no setting stops that.
_JOINER = "\u2060"
_MENTION = re.compile(r"\$(?=[\w:-])")
_LOGGED_OUT = re.compile(
    r"\b401\b|not logged in|(?:log|sign) in again|token .{0,30}refreshed|missing environment variable", re.I
)
_LIMITED = re.compile(r"\b429\b|rate.limit|usage limit|quota|high demand|at capacity|overloaded", re.I)
_NOT_LOGGED_IN = ("logged_out", "Codex is not logged in.", "Run `codex login`, or set your provider's key.")


class _Tokens(msgspec.Struct):
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_input_tokens: int | None = None
    cache_write_input_tokens: int | None = None


class _Part(msgspec.Struct):
    type: str = ""
    text: str = ""
    message: str = ""


class _Event(msgspec.Struct):
    type: str
    item: _Part = msgspec.field(default_factory=_Part)
    error: _Part = msgspec.field(default_factory=_Part)
    usage: _Tokens = msgspec.field(default_factory=_Tokens)


class _Model(msgspec.Struct):
    slug: str
    visibility: str = ""
    priority: int = 0


class _Catalogue(msgspec.Struct):
    models: list[_Model]


@dataclass(frozen=True)
class _UnderProfile:
    profile: str

    def call(self, request: Request, model: str, timeout: float) -> Response:
        return _call(request, model, timeout, self.profile)

    def check_login(self) -> None:
        _check_login(self.profile)

    def models_for(self, quick: bool) -> list[str]:
        return _models_for(quick, self.profile)


def like(session: Session, launch: dict[str, str] | None) -> Backend | None:
    """A profile is passed on. Other options are not, since they may hold a key, which would be stored."""
    if (launch and launch.get("provider")) or not is_reached_from_here(session.provider):
        return None
    profile = (launch or {}).get("profile", "")
    if profile and not codex_config.profile_file(profile).is_file():
        return None
    reached = codex_config.destination(_config(profile))
    used = codex.header_of(session.transcript or "").get("model_provider")
    if launch is None:
        # The transcript has only the provider's name, which a profile may have given to another server.
        others = (codex_config.destination(_config(name)) for name in codex_config.profiles())
        if not used or any(other.name == reached.name and other != reached for other in others):
            return None
    if used not in (None, reached.name):
        return None
    return _UnderProfile(profile) if profile else sys.modules[__name__]


def call(request: Request, model: str, timeout: float) -> Response:
    return _call(request, model, timeout, "")


def models_for(quick: bool) -> list[str]:
    return _models_for(quick, "")


def _models_for(quick: bool, profile: str) -> list[str]:
    """The catalogue has what the person's plan has. A model outside it is another maker's, and stays."""
    own = _config(profile).get("model")
    try:
        listed = msgspec.json.decode(
            run_cli(["codex", "debug", "models"], "", 30, {}).stdout, type=_Catalogue
        )
    except msgspec.DecodeError:  # an older Codex
        return [OWN]
    if own and own not in (model.slug for model in listed.models):
        return [OWN]
    shown = [
        each.slug for each in sorted(listed.models, key=lambda m: m.priority) if each.visibility == "list"
    ]
    families = (_QUICK, _CAPABLE) if quick else (_CAPABLE, _QUICK)
    newest = (next((slug for slug in shown if slug.endswith(family)), None) for family in families)
    return [*filter(None, newest), OWN]


def _thrift(request: Request, model: str, config: dict[str, Any]) -> Iterator[str]:
    """Some models have the priority tier by default. Another maker's may refuse to be given an effort."""
    if config.get("service_tier") != "flex":
        yield 'service_tier="default"'
    is_modest = config.get("model_reasoning_effort") in _MODEST_EFFORTS
    if request.effort or model.endswith((_CAPABLE, _QUICK)) or not is_modest:
        yield f'model_reasoning_effort="{effort_for(request)}"'


def _call(request: Request, model: str, timeout: float, profile: str) -> Response:
    config = _config(profile)
    with temporary_folder() as folder, _without_instructions(config, Path(folder, "home")) as env:
        role, schema = Path(folder, "role.md"), Path(folder, "schema.json")
        role.write_text(request.role, "utf-8")
        schema.write_text(json.dumps(_strict(request.schema)), "utf-8")
        instructions = f"model_instructions_file={tomlkit.string(str(role)).as_string()}"
        argv = ["codex", "exec", "--json", *_ISOLATION, f"--output-schema={schema}"]
        argv += [f"--disable={feature}" for feature in _FEATURES_OFF]
        argv += [f"--config={setting}" for setting in (*_SETTINGS, instructions, _no_servers(config))]
        argv += [f"--config={setting}" for setting in _thrift(request, model, config)]
        argv += [f"--profile={profile}"] if profile else []
        argv += [*([f"--model={model}"] if model else []), "-"]
        done = run_cli(argv, _MENTION.sub(f"${_JOINER}", request.prompt), timeout, env)
    latest = _latest_events(done.stdout)
    completed = latest.get("turn.completed")
    usage = _usage(completed.usage if completed else _Tokens(), model or config.get("model"))
    if done.code or not completed:
        said = latest["turn.failed"].error.message if "turn.failed" in latest else done.stderr.strip()
        raise ModelError(*_failure(said), usage=usage)
    try:
        data = json.loads(latest["agent_message"].item.text)
        return Response(_as_asked(data, request.schema), usage)
    except (KeyError, ValueError, RecursionError):
        raise ModelError(*WRONG_FORM, usage=usage) from None


def check_login() -> None:
    _check_login("")


def _check_login(profile: str) -> None:
    done = run_cli(["codex", "login", "status"], "", 30, {})
    # That command knows only of OpenAI's own login.
    provider = codex_config.provider(_config(profile))
    if provider and not provider.get("requires_openai_auth"):
        logged_in = "env_key" not in provider or os.environ.get(str(provider["env_key"]))
    else:
        logged_in = done.code == 0 or os.environ.get("CODEX_API_KEY")
    if not logged_in:
        raise ModelError(*_NOT_LOGGED_IN)


@contextmanager
def _without_instructions(config: dict[str, Any], stand_in: Path) -> Iterator[dict[str, str]]:
    """No setting keeps Codex from sending the instructions in its home. Yields the variables for another."""
    client = CLIENTS[codex.NAME]
    home, names = Path(client.user_folder()), (*client.instruction_files, client.override_file)
    found = [home / name for name in names if (home / name).is_file() and (home / name).stat().st_size]
    if not found:
        yield {}
        return
    # The keyring files a login under the home's path.
    if config.get("cli_auth_credentials_store") in ("keyring", "auto") and _needs_keyring(config, home):
        message = f"Nothing is sent: with the login in your keyring, Codex would add {found[0]}."
        raise ModelError("logged_out", message, 'Set cli_auth_credentials_store = "file", and log in again.')
    left_out = {name.lower() for name in names}
    with linked({stand_in / each.name: each for each in home.iterdir() if each.name.lower() not in left_out}):
        stand_in.mkdir(exist_ok=True)
        yield {client.folder_variable: str(stand_in)}


def _needs_keyring(config: dict[str, Any], home: Path) -> bool:
    provider = codex_config.provider(config)
    if os.environ.get("CODEX_API_KEY") or (provider and not provider.get("requires_openai_auth")):
        return False
    return config["cli_auth_credentials_store"] == "keyring" or not (home / "auth.json").exists()


def _config(profile: str = "") -> dict[str, Any]:
    try:
        return codex_config.in_force(profile)
    except UptakeError as error:
        raise ModelError("failed", error.message, "Codex cannot run until it is fixed.") from None


def _no_servers(config: dict[str, Any]) -> str:
    """Tables are merged, so each of the person's MCP servers must be switched off by its name."""
    servers = tomlkit.inline_table()
    servers.update({name: {"enabled": False} for name in codex_config.table(config, "mcp_servers")})
    return f"mcp_servers={servers.as_string()}"


def _strict(schema: dict[str, Any], optional: bool = False) -> dict[str, Any]:
    """Codex asks for strict output: every field has a type and is required, and no other is allowed."""
    strict, given = dict(schema), schema.get("type", ["string", "integer"])
    types = [given] if isinstance(given, str) else given
    strict["type"] = [*types, "null"] if optional and "null" not in types else given
    if optional and "enum" in schema and None not in schema["enum"]:
        strict["enum"] = [*schema["enum"], None]
    if "items" in schema:
        strict["items"] = _strict(schema["items"])
    if "properties" in schema:
        required = schema.get("required", ())
        fields = {name: _strict(field, name not in required) for name, field in schema["properties"].items()}
        strict |= {"properties": fields, "required": list(fields), "additionalProperties": False}
    return strict


def _as_asked(data: object, schema: dict[str, Any]) -> object:
    """Without the nulls that strictness put for omitted fields, and the joiners that were copied back."""
    if isinstance(data, list):
        return [_as_asked(item, schema.get("items", {})) for item in data]
    if isinstance(data, dict):
        fields, required = schema.get("properties", {}), schema.get("required", ())
        kept = {name: value for name, value in data.items() if value is not None or name in required}
        return {name: _as_asked(value, fields.get(name, {})) for name, value in kept.items()}
    return data.replace(f"${_JOINER}", "$") if isinstance(data, str) else data


def _latest_events(stdout: str) -> dict[str, _Event]:
    """The last of each type of event, or of item."""
    latest = {}
    for line in stdout.split("\n"):
        with suppress(msgspec.DecodeError):
            event = msgspec.json.decode(line, type=_Event)
            latest[event.item.type or event.type] = event
    return latest


def _usage(tokens: _Tokens, model: object) -> Usage:
    """Codex reports no cost. It counts cached tokens among the input, where uptake counts them apart."""
    read, written = tokens.cached_input_tokens, tokens.cache_write_input_tokens
    fresh = tokens.input_tokens and max(0, tokens.input_tokens - (read or 0) - (written or 0))
    return Usage(str(model) if model else None, fresh, tokens.output_tokens, read, written)


def _failure(said: str) -> Failure:
    if _LOGGED_OUT.search(said):
        return _NOT_LOGGED_IN
    if _LIMITED.search(said):
        return rate_limited("Codex")
    if REFUSED_MODEL.search(said):
        return no_model("Codex's provider", said[-250:])
    return command_failed("codex exec", said[max(0, said.rfind("Error: ")) :], "codex exec hello")
