"""Read Claude Code's settings: its variables, where its memory is, and which plugins it has."""

from __future__ import annotations

import os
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
    return settings_in(user_file())


def user_variables() -> dict[str, str]:
    """What the user's settings put in the environment of every run."""
    return variables_in(user_settings())


def variables_in(settings: dict[str, Any]) -> dict[str, str]:
    found = settings.get("env")
    return {name: str(value) for name, value in found.items()} if isinstance(found, dict) else {}


def is_trusted(folder: str) -> bool:
    """Whether the person has answered the client's question with yes, here or in a folder above."""
    home = os.environ.get(CLIENTS[NAME].folder_variable) or Path.home()
    projects = settings_in(Path(home, ".claude.json")).get("projects")
    if not isinstance(projects, dict):
        return False
    known = (projects.get(each.as_posix()) for each in (Path(folder), *Path(folder).parents))
    return any(isinstance(each, dict) and each.get("hasTrustDialogAccepted") is True for each in known)


def memory_file(repo: Repo) -> Path | None:
    settings = {key: value for path in _own_settings(repo) for key, value in settings_in(path).items()}
    if settings.get("autoMemoryEnabled") is False:
        return None
    if isinstance(moved := settings.get("autoMemoryDirectory"), str) and moved:
        return Path(moved).expanduser() / "MEMORY.md"
    # As in JavaScript, a character beyond 16 bits counts twice.
    name = re.sub(r"[^A-Za-z0-9]", lambda c: "--" if ord(c[0]) > 0xFFFF else "-", repo.main_root)
    return user_file(f"projects/{name}/memory/MEMORY.md") if len(name) <= _LONGEST_NAME else None


def plugins(repo: Repo) -> list[str]:
    files = (*_own_settings(repo), Path(repo.root, SHARED_SETTINGS))
    enabled = [settings_in(path).get("enabledPlugins") for path in files]
    names = [name for each in enabled if isinstance(each, dict) for name, on in each.items() if on]
    installed = settings_in(user_file("plugins/installed_plugins.json")).get("plugins")
    return [*names, *installed] if isinstance(installed, dict) else names


def _own_settings(repo: Repo) -> list[Path]:
    """Weakest first. A tracked file is not the person's own, and may not name a path."""
    if git.tracked(repo.main_root, LOCAL_SETTINGS):
        return [user_file()]
    return [user_file(), Path(repo.main_root, LOCAL_SETTINGS)]


def settings_in(path: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError, UptakeError):
        if isinstance(found := parse_json(read_whole(path) or b""), dict):
            return found
    return {}
