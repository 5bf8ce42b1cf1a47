"""Read Codex's `config.toml`."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple

from uptake.agents.codex import NAME
from uptake.core.clients import CLIENTS
from uptake.core.errors import bad_client_settings
from uptake.core.files import read_whole
from uptake.core.parsing import parse_toml

FILE = "config.toml"


def user_file() -> Path:
    return Path(CLIENTS[NAME].user_folder(), FILE)


def profile_file(name: str) -> Path:
    return user_file().with_name(f"{Path(name).name}.{FILE}")


def profiles() -> list[str]:
    return [path.name.removesuffix(f".{FILE}") for path in user_file().parent.glob(f"*.{FILE}")]


def in_force(profile: str) -> dict[str, Any]:
    """The person's settings, under a profile if one is named."""
    return _merged(read(user_file()), read(profile_file(profile)) if profile else {})


def _merged(below: dict[str, Any], above: dict[str, Any]) -> dict[str, Any]:
    tables = {key: _merged(table(below, key), above[key]) for key in above if isinstance(above[key], dict)}
    return below | above | tables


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


class Destination(NamedTuple):
    name: str
    addresses: tuple[object, ...]


def destination(config: dict[str, Any]) -> Destination:
    """Where requests go under these settings."""
    addresses = (
        provider(config).get("base_url"),
        config.get("openai_base_url"),
        config.get("chatgpt_base_url"),
    )
    return Destination(str(config.get("model_provider", "openai")), addresses)
