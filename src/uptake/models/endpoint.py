"""Which OpenAI-compatible server the settings name, and which key it may be given."""

from __future__ import annotations

import ipaddress
import os
from dataclasses import dataclass
from importlib.util import find_spec
from urllib.parse import urlsplit

from uptake.core.errors import missing_extra
from uptake.core.options import OPTIONS
from uptake.core.settings import Settings
from uptake.models.backend import ModelError

_URL_VARIABLE, _KEY_VARIABLE = "OPENAI_BASE_URL", "OPENAI_API_KEY"
_CHOOSE_ONE = (
    "Run `uptake config set model.base_url URL`, with http://localhost:11434/v1 for Ollama, "
    "http://localhost:8080/v1 for llama.cpp, or https://api.openai.com/v1 for OpenAI."
)


@dataclass(frozen=True)
class Endpoint:
    url: str
    from_environment: bool
    named_variable: str

    @property
    def is_local(self) -> bool:
        host = (urlsplit(self.url).hostname or "").rstrip(".")
        try:
            address = ipaddress.ip_address(host)
        except ValueError:
            return host == "localhost"
        return address.is_loopback or address.is_unspecified

    @property
    def is_self_hosted(self) -> bool:
        """As far as the address shows: no vendor's service goes without TLS."""
        return self.is_local or self.url.startswith("http://")

    @property
    def gets_openai_variables(self) -> bool:
        """The SDK would hand the person's OpenAI key and organisation to any server at all."""
        return self.from_environment or self.url.startswith("https://api.openai.com/")

    @property
    def key_variable(self) -> str:
        return self.named_variable or (_KEY_VARIABLE if self.gets_openai_variables else "")

    @property
    def description(self) -> str:
        origin = f", which {_URL_VARIABLE} names" if self.from_environment else ""
        return f"the server at {self.url}{origin}, {'on' if self.is_local else 'outside'} this machine"

    def key(self) -> str:
        """Empty if the server is to be tried without one."""
        name = self.key_variable
        key = os.environ.get(name, "").strip()
        if not key.isascii() or not key.isprintable():
            raise ModelError("logged_out", f"{name} holds characters that no key has.", "Set it again.")
        if not key and name and (self.named_variable or not self.from_environment):
            raise ModelError("logged_out", f"{name} is not set.", "Export it where you start your agent.")
        return key


def named_server(settings: Settings) -> Endpoint:
    """There is no default: someone who meant to use a local model must not reach OpenAI by mistake."""
    chosen = settings["model.base_url"].strip()
    url = chosen or os.environ.get(_URL_VARIABLE, "").strip()
    if not url:
        raise ModelError("not_installed", "No server is named for `openai` yet.", _CHOOSE_ONE)
    if expected := OPTIONS["model.base_url"].fault(url):
        raise ModelError("not_installed", f"{_URL_VARIABLE} must be {expected}.", _CHOOSE_ONE)
    try:
        parts = urlsplit(url)
        _ = parts.port
    except ValueError as error:
        raise ModelError("not_installed", f"{url} is not an address: {error}.", _CHOOSE_ONE) from None
    path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
    url = f"{parts.scheme}://{parts.netloc.lower()}{path}"
    return Endpoint(url, not chosen, settings["model.key_variable"].strip())


def require_sdk() -> None:
    if find_spec("openai") is None:
        error = missing_extra("openai", "An OpenAI-compatible server")
        raise ModelError(error.code, error.message, error.hint)
