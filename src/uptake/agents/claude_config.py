"""Read Claude Code's settings: where its memory is, and which plugins it has."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from uptake.agents.claude import NAME
from uptake.core import git
from uptake.core.clients import CLIENTS
from uptake.core.errors import UptakeError
from uptake.core.files import read_whole
from uptake.core.parsing import parse_json
from uptake.core.repo import Repo

SHARED_SETTINGS, LOCAL_SETTINGS = ".claude/settings.json", ".claude/settings.local.json"
_LONGEST_NAME = 200  # of a project's folder; Claude Code cuts a longer one, and adds a hash


def user_file(name: str = "settings.json") -> Path:
    return Path(CLIENTS[NAME].user_folder(), name)


def user_settings() -> dict[str, Any]:
    return _json(user_file())


def user_variables() -> dict[str, str]:
    """What the user's settings put in the environment of every run."""
    found = user_settings().get("env")
    return {name: str(value) for name, value in found.items()} if isinstance(found, dict) else {}


def memory_file(repo: Repo) -> Path | None:
    settings = {key: value for path in _own_settings(repo) for key, value in _json(path).items()}
    if settings.get("autoMemoryEnabled") is False:
        return None
    if isinstance(moved := settings.get("autoMemoryDirectory"), str) and moved:
        return Path(moved).expanduser() / "MEMORY.md"
    # As in JavaScript, a character beyond 16 bits counts twice.
    name = re.sub(r"[^A-Za-z0-9]", lambda c: "--" if ord(c[0]) > 0xFFFF else "-", repo.main_root)
    return user_file(f"projects/{name}/memory/MEMORY.md") if len(name) <= _LONGEST_NAME else None


def plugins(repo: Repo) -> list[str]:
    files = (*_own_settings(repo), Path(repo.root, SHARED_SETTINGS))
    enabled = [_json(path).get("enabledPlugins") for path in files]
    names = [name for each in enabled if isinstance(each, dict) for name, on in each.items() if on]
    installed = _json(user_file("plugins/installed_plugins.json")).get("plugins")
    return [*names, *installed] if isinstance(installed, dict) else names


def _own_settings(repo: Repo) -> list[Path]:
    """Weakest first. A tracked file is not the person's own, and may not name a path."""
    if git.tracked(repo.main_root, LOCAL_SETTINGS):
        return [user_file()]
    return [user_file(), Path(repo.main_root, LOCAL_SETTINGS)]


def _json(path: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError, UptakeError):
        if isinstance(found := parse_json(read_whole(path) or b""), dict):
            return found
    return {}
