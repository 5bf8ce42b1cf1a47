"""Copilot CLI's own JSON files, which may have comments."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from uptake.agents.copilot import NAME
from uptake.core.clients import CLIENTS
from uptake.core.errors import bad_client_settings
from uptake.core.files import decoded, read_whole
from uptake.core.parsing import blanked, parse_json

SETTINGS, STATE, PROVIDERS = "settings.json", "config.json", "providers.json"


def user_file(*names: str) -> Path:
    return Path(CLIENTS[NAME].user_folder(), *names)


def document(path: Path) -> dict[str, Any]:
    """Empty if there is no such file."""
    try:
        return dict(parse_json(blanked(decoded(read_whole(path) or b"")).strip() or "{}"))
    except (ValueError, TypeError):
        raise bad_client_settings(path, "is not a JSON object") from None
