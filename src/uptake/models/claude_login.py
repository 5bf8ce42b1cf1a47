"""The login that a project's Claude Code settings choose. A call runs in another folder, where they are lost.

The client's usual login would take their place, and it may be another account's. So a call is given the
project's login where the person wrote it, and is refused where it may have come with the repository.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from uptake.agents import claude_config
from uptake.agents.claude_config import LOCAL_SETTINGS, SHARED_SETTINGS
from uptake.core import git
from uptake.core.repo import Repo, find_repo
from uptake.models.backend import OTHER_LOGIN, ModelError

_HELPER, _AWS_HELPER = "apiKeyHelper", "awsCredentialExport"  # commands that print a key
_CLOUD = re.compile(r"CLAUDE_CODE_USE_(?:BEDROCK|VERTEX|FOUNDRY|MANTLE|ANTHROPIC_AWS)")
_OF_LOGIN = re.compile(
    rf"{_HELPER}|{_CLOUD.pattern}|CLAUDE_CODE_(?:OAUTH_TOKEN|SKIP_\w+_AUTH)"
    r"|ANTHROPIC_\w*(?:KEY|TOKEN|URL|HEADERS|PROJECT_ID|RESOURCE|PROFILE)"
)
# Without a cloud, these are there for the project's own commands.
_OF_CLOUD_LOGIN = re.compile(
    rf"{_AWS_HELPER}|GOOGLE_APPLICATION_CREDENTIALS|CLOUD_ML_REGION"
    r"|AWS_(?:PROFILE|REGION|ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN|BEARER_TOKEN_BEDROCK)"
)
_WORD = re.compile(r"""(?<=")[^"]+(?=")|(?<=')[^']+(?=')|[^\s"'`;|&<>()=]+""")


def settings_for(repo: Repo, folders: Sequence[str]) -> dict[str, Any]:
    """What a call needs to log in as a session does in `folders`, the innermost last. Raises ModelError."""
    chosen = {name: (value, file) for file in _files(repo, folders) for name, value in _values(file).items()}
    usual = {**os.environ, **_values(claude_config.user_file())}
    in_force = usual | {name: value for name, (value, _) in chosen.items()}
    has_cloud = any(value not in ("", "0") for name, value in in_force.items() if _CLOUD.fullmatch(name))
    settings: dict[str, Any] = {}
    for name, (value, file) in chosen.items():
        is_login = _OF_LOGIN.fullmatch(name) or (has_cloud and _OF_CLOUD_LOGIN.fullmatch(name))
        if not is_login or value == usual.get(name, ""):
            continue
        if name in (_HELPER, _AWS_HELPER):
            _require_own(name, file)
            _require_outside(name, value, file, [repo.main_root, *folders])
            settings[name] = value
            continue
        if os.environ.get(name) != value:  # or else the client gave it, and only the user's settings differ
            _require_own(name, file)
        settings.setdefault("env", {})[name] = value
    return settings


def _files(repo: Repo, folders: Sequence[str]) -> Iterator[Path]:
    """Weakest first. In a repository of dotfiles, the first may be the user's own."""
    shared = (Path(folder, SHARED_SETTINGS) for folder in folders)
    yield from (file for file in shared if file != claude_config.user_file())
    yield from (Path(folder, LOCAL_SETTINGS) for folder in (repo.main_root, *folders))


def _values(file: Path) -> dict[str, str]:
    settings = claude_config.settings_in(file)
    helpers = {name: str(settings[name] or "") for name in (_HELPER, _AWS_HELPER) if name in settings}
    return claude_config.variables_in(settings) | helpers


def _require_own(name: str, file: Path) -> None:
    """The client, too, waits for trust: even an untracked file may have come in an archive."""
    folder = str(file.parents[1])
    repo = find_repo(folder)
    if file != Path(folder, LOCAL_SETTINGS) or not repo or git.tracked(folder, LOCAL_SETTINGS):
        hint = f"Copy it to an untracked {LOCAL_SETTINGS}, or to ~/.claude/settings.json."
        raise _refusal(name, file, "which can arrive by `git pull`", hint)
    if not (claude_config.is_trusted(folder) or claude_config.is_trusted(repo.main_root)):
        hint = f"Start `claude` in {folder}, and say that you trust it."
        raise _refusal(name, file, "in a folder that you have not trusted", hint)


def _require_outside(name: str, command: str, file: Path, roots: Sequence[str]) -> None:
    words = [os.path.expanduser(os.path.expandvars(word)) for word in _WORD.findall(command)]
    paths = {os.path.normpath(os.path.join(root, word)) for root in roots for word in words}
    inside = tuple(os.path.join(root, "") for root in roots)
    is_inside = any(
        os.path.isfile(path) and (path.startswith(inside) or os.path.realpath(path).startswith(inside))
        for path in paths
    )
    if is_inside or "CLAUDE_PROJECT_DIR" in command or any(word.rstrip("/") in roots for word in words):
        hint = "Copy that file to a folder outside the repository, and name it there."
        raise _refusal(name, file, "which uses a file that `git pull` can change", hint)


def _refusal(name: str, file: Path, why: str, hint: str) -> ModelError:
    message = f"Nothing is sent, since Claude Code logs in here by {name} in {file}, {why}."
    return ModelError(OTHER_LOGIN, message, hint)
