"""The person's provider in OpenCode, through their own `opencode run` and login.

The model is always named. Left to itself, the client falls back on a free one of its makers'.
"""

from __future__ import annotations

import json
import os
import re
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from uptake.agents import opencode, opencode_config, opencode_database
from uptake.agents.event import fields
from uptake.core.errors import UptakeError
from uptake.core.files import write_whole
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
from uptake.models.choice import OWN, Usual
from uptake.models.client_process import Finished, run_cli
from uptake.store.sessions import Session

USUAL = Usual("a mid-priced model of your provider's for questions, a quick one for grading")
PLACES = (".opencode/bin",)

# By the maker's mark in a model's name: its capable family and its quick one. The client has no aliases.
_FAMILIES = {
    "claude-": ("sonnet-{}", "haiku-{}"),
    "gpt-": ("{}-sol", "{}-luna"),
    "gemini-": ("{}-flash", "{}-flash-lite"),
}
_VERSION = r"(\d{1,2}(?:[.-]\d{1,2})?)"
_AGENT = "uptake"
_MAKERS = "opencode"  # their provider, which serves its free models with no login
# Those whose sign-in the client has built in. Any other needs a plugin, and without that the client would
# use an API key that it finds, and bill it.
_BUILT_IN_SIGN_INS = "azure digitalocean github-copilot gitlab openai poe snowflake-cortex xai".split()
_CHOOSE_ENDPOINT = ("api", "env", "models", "npm", "options")  # of a provider's settings
_SETTINGS = {
    "permission": {"*": "deny"},  # a tool that is denied is not offered
    "share": "disabled",
    "snapshot": False,
    "autoupdate": False,
    "formatter": False,
    "lsp": False,
    "compaction": {"auto": False},
}
_ENVIRONMENT = {
    "OPENCODE_DB": ":memory:",
    "OPENCODE_DISABLE_PROJECT_CONFIG": "1",
    "OPENCODE_DISABLE_EXTERNAL_SKILLS": "1",
    "OPENCODE_DISABLE_MODELS_FETCH": "1",
    "OPENCODE_AUTO_SHARE": "0",
    "OPENCODE_CONFIG": "",
    "OPENCODE_CONFIG_CONTENT": "",
    "OPENCODE_PERMISSION": "",
}
# The client fetches this package into each folder of settings that does not seem to have it.
_LOCK = {"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}
_FORM = "Reply with one JSON object of this schema, and nothing else:"
_SIGN_IN = "Run `opencode auth login`, and pick a model with /models in OpenCode."
_LOGGED_OUT = re.compile(r"API.key|unauthori[sz]ed|token refresh failed", re.IGNORECASE)


class _Cache(msgspec.Struct):
    read: int = 0
    write: int = 0


class _Tokens(msgspec.Struct):
    input: int = 0
    output: int = 0
    reasoning: int = 0
    cache: _Cache = msgspec.field(default_factory=_Cache)


class _Part(msgspec.Struct):
    text: str = ""
    cost: float = 0
    tokens: _Tokens | None = None


class _Detail(msgspec.Struct, rename="camel"):
    message: str = ""
    status_code: int | None = None


class _Error(msgspec.Struct):
    name: str = ""
    data: _Detail = msgspec.field(default_factory=_Detail)


class _Line(msgspec.Struct):
    type: str
    part: _Part = msgspec.field(default_factory=_Part)
    error: _Error | None = None


@dataclass(frozen=True)
class _Provider:
    id: str
    model: str = field(compare=False)  # sessions with one provider may share a request

    def call(self, request: Request, model: str, timeout: float) -> Response:
        named = f"{self.id}/{model.removeprefix(f'{self.id}/') or self.model}"
        role = f"{request.role}\n\n{_FORM}\n{json.dumps(request.schema)}"
        # With a title, no request is made for one. What comes on standard input is never expanded.
        options = ["--format=json", f"--agent={_AGENT}", f"--title={_AGENT}", f"--model={named}"]
        done = self._run(["run", *options], role, request.prompt, timeout)
        lines = _lines(done.stdout)
        usage = _usage(named, [line.part for line in lines if line.type == "step_finish"])
        error = next((line.error for line in lines if line.error), None)
        if done.code or error:
            absence = None if error and error.data.status_code else self._absence(named)
            raise ModelError(*(absence or _failure(done, error, self.id)), usage=usage)
        try:
            return Response(json_in("".join(line.part.text for line in lines if line.type == "text")), usage)
        except ValueError:
            raise ModelError(*WRONG_FORM, usage=usage) from None

    def models_for(self, quick: bool) -> list[str]:
        """The newest of each family, from the same maker and by the same route as the person's own."""
        if (
            not (mark := next((mark for mark in _FAMILIES if mark in self.model), None))
            or "gpt-oss" in self.model
        ):
            return [OWN]
        route, listed = f"{self.id}/{self.model.partition(mark)[0]}", self._run(["models"], "", "", 60).stdout
        families = _FAMILIES[mark][::-1] if quick else _FAMILIES[mark]
        newest = (_newest(listed, re.escape(route + mark) + family.format(_VERSION)) for family in families)
        return [*filter(None, newest), OWN]

    def check_login(self) -> str | None:
        if failure := self._absence(f"{self.id}/{self.model}"):
            raise ModelError(*failure)
        return f"opencode is installed, and has a login or settings for {self.id}/{self.model}."

    def _absence(self, named: str) -> Failure | None:
        """The client lists only the models of providers that it can use. A call says nothing of the kind."""
        done = self._run(["models"], "", "", 60)
        if done.code:
            return command_failed("opencode", done.stderr.strip()[-250:], "opencode models")
        if not (listed := done.stdout.split()):
            return "logged_out", f"OpenCode is not logged in to {self.id}.", _SIGN_IN
        if named not in listed:
            return "failed", f"OpenCode has no model {named}.", f"`opencode models {self.id}` lists them."
        return None

    def _run(self, arguments: list[str], role: str, prompt: str, timeout: float) -> Finished:
        """It gets the person's login, and of their settings only those of this provider."""
        theirs = opencode_config.provider_in(_user_settings(), self.id)
        self._refuse_if_unpaid(theirs)
        with temporary_folder() as scratch:
            folder, empty = Path(scratch, opencode.NAME), Path(scratch, "empty")
            agent = {"mode": "primary", "prompt": "{file:role.md}", "permission": _SETTINGS["permission"]}
            settings = _SETTINGS | {"agent": {_AGENT: agent}, "enabled_providers": [self.id]}
            if theirs:  # an empty entry would pass for a login
                settings["provider"] = {self.id: theirs}
            write_whole(
                folder / "opencode.json", json.dumps(settings, ensure_ascii=False).encode(), private=True
            )
            (folder / "role.md").write_text(role, "utf-8")
            (folder / "package-lock.json").write_text(json.dumps(_LOCK))
            (folder / "node_modules").mkdir()
            empty.mkdir()
            places = {
                "XDG_CONFIG_HOME": scratch,
                "OPENCODE_CONFIG_DIR": str(folder),
                "OPENCODE_TEST_HOME": scratch,  # in place of ~/.opencode. A cloud's login needs the real HOME
                "PWD": str(empty),  # the client trusts this over its real folder
            }
            argv = [opencode.NAME, *arguments, "--pure"]
            return run_cli(argv, prompt, timeout, _ENVIRONMENT | places, str(empty))

    def _refuse_if_unpaid(self, theirs: dict[str, Any]) -> None:
        """Refuse a call that would not go through the person's own plan."""
        kind = opencode_config.login_kind(self.id)
        if kind == "oauth" and self.id not in _BUILT_IN_SIGN_INS:
            message = f"OpenCode signs in to {self.id} through a plugin, and uptake runs it with none."
            raise ModelError("logged_out", message, "Choose another model with `uptake init --backend`.")
        key = opencode_config.resolved(fields(theirs.get("options")).get("apiKey"))
        if self.id == _MAKERS and not (kind or key or os.environ.get("OPENCODE_API_KEY")):
            raise ModelError("logged_out", "uptake sends nothing to OpenCode's free models.", _SIGN_IN)


def like(session: Session, launch: dict[str, str] | None) -> Backend | None:
    """The model that the session last used, unless a project or a plugin has sent its provider elsewhere."""
    transcript = session.transcript or ""
    try:
        used = opencode_database.latest_model(transcript)
        if not used or not is_reached_from_here(session.provider):
            return None
        provider, settings = _named(used), opencode_config.user_settings()
        folder = next(opencode_database.rows(transcript))["directory"]
        project = opencode_config.project_settings(session.worktree, folder)
        endpoint = opencode_config.endpoint_mark(settings, provider.id)
        if launch is not None and launch.get(provider.id, "") != endpoint:
            return None
        usual = _usual(settings)
    except (UptakeError, OSError):
        return None
    if _is_moved(provider.id, project, settings):
        return None
    return sys.modules[__name__] if used == usual else provider


def for_project(repo: Repo, session: Session | None) -> Backend:
    """`like` has judged the client's own sessions. Raises ModelError."""
    if session and session.agent == opencode.NAME:
        return sys.modules[__name__]
    try:
        project = opencode_config.project_settings(repo.root, repo.root)
        if "provider" not in project:
            return sys.modules[__name__]
        settings = opencode_config.user_settings()
        provider = _named(_usual(settings) or "").id
    except (UptakeError, OSError) as error:
        raise ModelError(OTHER_LOGIN, str(error), "Nothing is sent until it is fixed.") from None
    if _is_moved(provider, project, settings):
        raise ModelError(*other_login("OpenCode", f"provider.{provider}", "your own opencode.json"))
    return sys.modules[__name__]


def _is_moved(provider: str, project: dict[str, Any], settings: dict[str, Any]) -> bool:
    here, theirs = (opencode_config.provider_in(each, provider) for each in (project, settings))
    return any(key in here and here[key] != theirs.get(key) for key in _CHOOSE_ENDPOINT)


def call(request: Request, model: str, timeout: float) -> Response:
    return _usual_provider().call(request, model, timeout)


def check_login() -> str | None:
    return _usual_provider().check_login()


def models_for(quick: bool) -> list[str]:
    return _usual_provider().models_for(quick)


def _newest(listed: str, pattern: str) -> str | None:
    found = re.finditer(f"^{pattern}$", listed, re.MULTILINE)
    newest = max(found, key=lambda each: [int(part) for part in re.split("[.-]", each[1])], default=None)
    return newest[0] if newest else None


def _named(model: str) -> _Provider:
    provider, _, name = model.partition("/")
    return _Provider(provider, name)


def _user_settings() -> dict[str, Any]:
    try:
        return opencode_config.user_settings()
    except (UptakeError, OSError) as error:
        raise ModelError("failed", str(error), "Nothing is sent until it is fixed.") from None


def _usual(settings: dict[str, Any]) -> str | None:
    """The model that the person has set, or else last picked, or else last used."""
    if chosen := opencode_config.resolved(settings.get("model")) or opencode_config.recent_model():
        return chosen
    with suppress(OSError):
        for transcript in opencode_database.transcripts()[:1]:
            return opencode_database.latest_model(transcript)
    return None


def _usual_provider() -> _Provider:
    if not (model := _usual(_user_settings())):
        raise ModelError("logged_out", "No model has been chosen in OpenCode yet.", _SIGN_IN)
    return _named(model)


def _lines(output: str) -> list[_Line]:
    found = []
    for line in output.split("\n"):
        with suppress(ValueError, RecursionError):
            found.append(msgspec.convert(json.loads(line), _Line))
    return found


def _usage(model: str, steps: list[_Part]) -> Usage:
    """A cost of 0 is what the client says under a subscription, and of a model whose price it lacks."""
    if not (used := [step.tokens for step in steps if step.tokens]):
        return Usage(model)
    return Usage(
        model,
        sum(tokens.input for tokens in used),
        sum(tokens.output + tokens.reasoning for tokens in used),
        sum(tokens.cache.read for tokens in used),
        sum(tokens.cache.write for tokens in used),
        sum(step.cost for step in steps) or None,
    )


def _failure(done: Finished, error: _Error | None, provider: str) -> Failure:
    error = error or _Error(data=_Detail(done.stderr.strip()[-250:]))
    status, message = error.data.status_code, error.data.message
    if status in (429, 503, 529):
        return rate_limited(provider)
    if status == 401 or error.name == "ProviderAuthError" or _LOGGED_OUT.search(message):
        return "logged_out", f"OpenCode is not logged in to {provider}.", _SIGN_IN
    if status in (400, 403, 404) and (status == 404 or REFUSED_MODEL.search(message)):
        return no_model(provider, message)
    if error.name == "ContentFilterError":
        return REFUSED
    return command_failed("opencode", message, "opencode run hello")
