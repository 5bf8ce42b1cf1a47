"""A model of GitHub Copilot's, or of the person's own provider, through their own `copilot` and login."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from uptake.agents import copilot, copilot_tail
from uptake.agents.copilot_config import PROVIDERS, SETTINGS, STATE, document, user_file
from uptake.core.clients import CLIENTS
from uptake.core.errors import UptakeError
from uptake.core.files import write_whole
from uptake.core.process import temporary_folder
from uptake.core.provider import is_reached_from_here
from uptake.models.backend import (
    WRONG_FORM,
    Backend,
    Failure,
    ModelError,
    Request,
    Response,
    Usage,
    command_failed,
    json_in,
    rate_limited,
)
from uptake.models.choice import Usual
from uptake.models.client_process import Finished, run_cli
from uptake.store.sessions import Session

# Every plan has it, and it takes only models that the plan has. The person's own may be the dearest.
AUTO = "auto"
USUAL = Usual("its Auto model, or your own provider's")

_AGENT = "uptake"
_ISOLATION = (
    f"--agent={_AGENT}",
    "--available-tools=uptake-none",  # an empty list would allow them all
    "--disable-builtin-mcps",
    "--no-custom-instructions",
    "--no-ask-user",
    "--no-remote-export",
    "--output-format=json",
)
_SETTINGS = {
    "disableAllHooks": True,
    "autoUpdate": False,
    "memory": False,
    "ide": {"autoConnect": False},
    "customAgents": {"defaultLocalOnly": True},
}
_KEPT_SETTINGS = ("proxyUrl", "proxyKerberosServicePrincipal")
_LOGIN = re.compile(r"token|logged_?in|auth", re.IGNORECASE)  # among the keys of the client's own state
_UNSET = (
    "COPILOT_ALLOW_ALL",
    "COPILOT_CUSTOM_INSTRUCTIONS_DIRS",
    "COPILOT_SKILLS_DIRS",
    "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT",
)
# The client keeps these from its hooks.
_ENDPOINT, _TOKENS = "COPILOT_PROVIDER_BASE_URL", ("COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN")
_FILE_VARIABLE = "COPILOT_PROVIDERS_CONFIG"
_FORM = "Reply with one JSON object of this schema, however long that makes the reply, and nothing else:"
_CHOICES = ("session.start", "session.resume", "session.model_change")
_NOT_LOGGED_IN = (
    "logged_out",
    "Copilot CLI has no login that its hooks can use.",
    "Run `copilot login`. It hides a token or a provider in the environment from hooks.",
)


@dataclass(frozen=True)
class Provider:
    """GitHub, unless a field says otherwise."""

    model: str = ""  # PROVIDER/MODEL, of the person's file of providers
    by_variables: bool = False

    def call(self, request: Request, model: str, timeout: float) -> Response:
        role = f"{request.role}\n\n{_FORM}\n{json.dumps(request.schema)}"
        model = self._chosen(model)
        with _stand_in() as home:
            agent = f"---\ndescription: Answers uptake's requests\ntools: []\n---\n{role}\n"
            write_whole(home / "agents" / f"{_AGENT}.agent.md", agent.encode())
            arguments = [*_ISOLATION, *([f"--model={model}"] if model else [])]
            done = self._run(home, arguments, f"# Request\n\n{request.prompt}", timeout)
            usage = _usage(home)
        rows = list(_rows(done.stdout.split("\n"), "assistant.message", "session.error"))
        if done.code or not rows or rows[-1]["type"] == "session.error":
            raise ModelError(*self._failure(done, rows[-1]["data"] if rows else {}), usage=usage)
        try:
            return Response(json_in(str(rows[-1]["data"].get("content"))), usage)
        except ValueError:
            raise ModelError(*WRONG_FORM, usage=usage) from None

    def check_login(self) -> str | None:
        """As a hook would find it. No command says, but the client's server does."""
        if self.by_variables:
            message = f"Copilot CLI hides {_ENDPOINT} from hooks, so only commands that you type can use it."
            raise ModelError("logged_out", message, f"Name the provider in {_providers_file()} instead.")
        if self.model:
            return f"It uses {self.model}, from {_providers_file()}."
        question = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "auth.getStatus", "params": {}})
        framed = f"Content-Length: {len(question)}\r\n\r\n{question}"
        with _stand_in() as home:
            done = self._run(home, ["--headless", "--stdio"], framed, 60, _TOKENS)
        if not (found := re.search(r'"isAuthenticated": ?(true|false)', done.stdout)):
            raise ModelError(*self._failure(done, {}))
        if found[1] == "false":
            raise ModelError(*_NOT_LOGGED_IN)
        return None

    def _chosen(self, named: str) -> str:
        """A setting chooses among this provider's models, and never another provider."""
        if self.by_variables:
            return named
        if not self.model:
            return named or AUTO
        own = f"{self.model.partition('/')[0]}/"
        return own + named.removeprefix(own) if named else self.model

    def _run(
        self, home: Path, arguments: list[str], stdin: str, timeout: float, hidden: Sequence[str] = ()
    ) -> Finished:
        env = dict.fromkeys((*_UNSET, *hidden), "")
        env[CLIENTS[copilot.NAME].folder_variable] = str(home)
        env[_FILE_VARIABLE] = str(_providers_file()) if self.model else ""
        if not self.by_variables:
            env[_ENDPOINT] = ""
        if self.model or self.by_variables:
            env["COPILOT_OFFLINE"] = "true"  # GitHub hears nothing of it
        return run_cli([copilot.NAME, *arguments], stdin, timeout, env)

    def _failure(self, done: Finished, error: dict[str, Any]) -> Failure:
        said = str(error.get("message") or done.stderr).strip()
        kind, status = error.get("errorType"), error.get("statusCode")
        if kind == "authentication" and self != Provider():
            return "logged_out", "Copilot CLI's provider refused its key.", "Correct that key."
        if kind == "authentication" or re.search("No authentication information|/login", said):
            return _NOT_LOGGED_IN
        if kind in ("rate_limit", "quota") or status in (402, 429, 503, 529):
            return rate_limited("Copilot")
        return command_failed(copilot.NAME, said[:250], f"{copilot.NAME} -p hello")


def call(request: Request, model: str, timeout: float) -> Response:
    return _usual(model).call(request, model, timeout)


def check_login() -> str | None:
    return _usual().check_login()


def like(session: Session, launch: dict[str, str] | None) -> Backend | None:
    """Only the transcript says whose model a session uses."""
    if not is_reached_from_here(session.provider):
        return None
    model, is_own_key = "", None
    with suppress(OSError), open(session.transcript or "", encoding="utf-8", errors="replace") as file:
        for row in _rows(file, *_CHOICES, "session.usage_record"):
            data = row["data"]
            if row["type"] in _CHOICES:
                model = str(data.get("newModel") or data.get("selectedModel") or model)
            elif "agentId" not in row and isinstance(data.get("usage"), dict):
                is_own_key = bool(data["usage"].get("isByok"))
    if _is_in_file(model):
        return Provider(model=model)
    if is_own_key is None and not os.environ.get("COPILOT_MODEL"):  # which a provider in variables needs
        return _usual()
    if is_own_key is False:
        return Provider()
    return Provider(by_variables=True) if os.environ.get(_ENDPOINT) else None


def _usual(named: str = "") -> Provider:
    """The one that the client would use here."""
    if _is_in_file(named):
        return Provider(model=named)
    if os.environ.get(_ENDPOINT):
        return Provider(by_variables=True)
    model = os.environ.get("COPILOT_MODEL") or str(_document(user_file(SETTINGS)).get("model"))
    return Provider(model=model) if _is_in_file(model) else Provider()


def _providers_file() -> Path:
    return Path(os.environ.get(_FILE_VARIABLE) or user_file(PROVIDERS)).absolute()


def _is_in_file(model: str) -> bool:
    listed = _document(_providers_file()).get("providers") if "/" in model else None
    names = (
        [each.get("name") for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []
    )
    return model.partition("/")[0] in names


def _document(path: Path) -> dict[str, Any]:
    try:
        return document(path)
    except (UptakeError, OSError):
        hint = "Nothing is sent until it is fixed."
        raise ModelError("failed", f"{path} cannot be read as JSON.", hint) from None


@contextmanager
def _stand_in() -> Iterator[Path]:
    """A home with the login, and no plugin, server, hook or instruction. It takes the saved session along.

    The file that names the login names plugins too, and the client rewrites it, so it cannot be linked to.
    """
    login = {key: value for key, value in _document(user_file(STATE)).items() if _LOGIN.search(key)}
    kept = {key: value for key, value in _document(user_file(SETTINGS)).items() if key in _KEPT_SETTINGS}
    with temporary_folder() as scratch:
        for name, content in ((STATE, login), (SETTINGS, kept | _SETTINGS)):
            write_whole(Path(scratch, name), json.dumps(content).encode(), private=True)
        yield Path(scratch)


def _rows(lines: Iterable[str], *kinds: str) -> Iterator[dict[str, Any]]:
    starts = tuple(f'{{"type":"{kind}"' for kind in kinds)
    for line in lines:
        if line.startswith(starts):
            with suppress(ValueError, RecursionError):
                if isinstance((row := json.loads(line)).get("data"), dict):
                    yield row


def _usage(home: Path) -> Usage:
    """No cost is reported. Cached tokens are counted among the input's, where uptake counts them apart."""
    transcripts = home.glob(f"{copilot.SESSIONS}/*/{copilot_tail.TRANSCRIPT}")
    lines = (line for path in transcripts for line in path.read_text("utf-8", "replace").split("\n"))
    used = [row["data"].get("usage") or {} for row in _rows(lines, "session.usage_record")]
    if not used:
        return Usage()
    given, output, read, written = (
        sum(int(each.get(f"{kind}Tokens") or 0) for each in used)
        for kind in ("input", "output", "cacheRead", "cacheWrite")
    )
    return Usage(str(used[-1].get("model")), max(0, given - read - written), output, read, written)
