"""What the person's settings and login in OpenCode say of providers and models."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from uptake.agents import opencode
from uptake.agents.event import fields
from uptake.core.clients import CLIENTS
from uptake.core.errors import bad_client_settings
from uptake.core.files import decoded, read_whole
from uptake.core.parsing import blanked, parse_json

_FILES = ("opencode.json", "opencode.jsonc")
_OWN_FOLDER = ".opencode"
_LAST_COMMA = re.compile(r'("(?:[^"\\]|\\.)*")|,(?=\s*[}\]])')
_RELATIVE_FILE = re.compile(r"\{file:(?!~/)([^}]+)\}")
_REFERENCE = re.compile(r"\{(env|file):([^}]+)\}")


def user_settings() -> dict[str, Any]:
    """Merged in the client's order. Raises UptakeError."""
    client = CLIENTS[opencode.NAME]
    usual = Path(client.but(folder_variable="").user_folder())
    files = [usual / name for name in ("config.json", *_FILES)]
    files += map(Path, filter(None, [os.environ.get("OPENCODE_CONFIG")]))
    folders = filter(None, (str(Path.home() / _OWN_FOLDER), os.environ.get(client.folder_variable)))
    files += [Path(folder, name) for folder in folders for name in _FILES]
    merged: dict[str, Any] = {}
    for file in files:
        merged = _merged(merged, _read(file))
    variable = "OPENCODE_CONFIG_CONTENT"
    return _merged(merged, _parsed(os.environ.get(variable, ""), Path(variable)))


def project_settings(worktree: str, folder: str) -> dict[str, Any]:
    """Those that apply in `folder`, from the root down. Raises UptakeError."""
    places = [each for each in (Path(folder), *Path(folder).parents) if each.is_relative_to(worktree)]
    merged: dict[str, Any] = {}
    for place in reversed(places or [Path(worktree)]):
        for name in _FILES:
            merged = _merged(_merged(merged, _read(place / name)), _read(place / _OWN_FOLDER / name))
    return merged


def provider_in(settings: dict[str, Any], provider: str) -> dict[str, Any]:
    return fields(fields(settings.get("provider")).get(provider))


def endpoint_mark(settings: dict[str, Any], provider: str) -> str:
    """As the hook would make it in a session with these settings."""
    stated = provider_in(settings, provider)
    choices = stated.get("api"), stated.get("npm"), fields(stated.get("options")).get("baseURL")
    return opencode.endpoint_mark([resolved(choice) for choice in choices])


def resolved(value: object) -> str:
    """With each `{env:NAME}` and `{file:PATH}` replaced."""

    def content(found: re.Match[str]) -> str:
        if found[1] == "env":
            return os.environ.get(found[2], "")
        return decoded(read_whole(Path(found[2]).expanduser()) or b"").strip()

    return _REFERENCE.sub(content, str(value or ""))


def recent_model() -> str | None:
    """The one that the person last picked, as `provider/model`."""
    state = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state"
    with suppress(ValueError, LookupError, TypeError, OSError):
        picked = parse_json(Path(state, opencode.NAME, "model.json").read_bytes())["recent"][0]
        return f"{picked['providerID']}/{picked['modelID']}"
    return None


def login_kind(provider: str) -> str | None:
    """Such as `api` or `oauth`, if the client has saved a login to it."""
    with suppress(ValueError, LookupError, TypeError, OSError):
        saved = (
            os.environ.get("OPENCODE_AUTH_CONTENT") or Path(opencode.data_folder(), "auth.json").read_bytes()
        )
        return str(parse_json(saved)[provider]["type"])
    return None


def _read(file: Path) -> dict[str, Any]:
    return _parsed(decoded(read_whole(file) or b""), file) if file.is_file() else {}


def _parsed(text: str, file: Path) -> dict[str, Any]:
    """It may have comments and trailing commas. Files that it names are made to be found from anywhere."""
    text = _RELATIVE_FILE.sub(
        lambda found: f"{{file:{(file.parent / found[1]).absolute().as_posix()}}}", text
    )
    try:
        return fields(parse_json(_LAST_COMMA.sub(r"\1", blanked(text)).strip() or "{}"))
    except ValueError as error:
        raise bad_client_settings(file, f"is not valid JSON ({error})") from None


def _merged(below: dict[str, Any], above: dict[str, Any]) -> dict[str, Any]:
    return below | {
        key: _merged(fields(below.get(key)), value) if isinstance(value, dict) else value
        for key, value in above.items()
    }
