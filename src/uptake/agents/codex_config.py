"""Read Codex's `config.toml`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from uptake.agents.codex import NAME
from uptake.core.clients import CLIENTS
from uptake.core.errors import bad_client_settings
from uptake.core.files import read_whole
from uptake.core.parsing import parse_toml

FILE = "config.toml"


def user_file() -> Path:
    return Path(CLIENTS[NAME].user_folder(), FILE)


def read(path: Path) -> dict[str, Any]:
    try:
        return parse_toml((read_whole(path) or b"").decode("utf-8-sig"))
    except UnicodeError:
        raise bad_client_settings(path, "is not UTF-8 text") from None
    except ValueError as error:
        raise bad_client_settings(path, f"is not valid TOML ({error})") from None


def table(config: dict[str, Any], *keys: str) -> dict[str, Any]:
    """Empty where there is none."""
    for key in keys:
        found = config.get(key)
        config = found if isinstance(found, dict) else {}
    return config


def provider(config: dict[str, Any]) -> dict[str, Any]:
    """The settings of the model provider that the person has defined and chosen, if any."""
    return table(config, "model_providers", str(config.get("model_provider")))
