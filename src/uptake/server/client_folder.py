"""Which repository a client means. An editor may start a server in the home folder, or in /."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from uptake.core.errors import UptakeError
from uptake.core.repo import Repo, find_repo

_REMEDY = "Open one, or add `--project DIR` to `uptake mcp` in the client's configuration."


def given_folder(given: str | None) -> str | None:
    """None too for a variable that the client had no value for, such as ${workspaceFolder}."""
    if not given or given.startswith("${"):
        return None
    return os.path.expanduser(given)


def folders_of(roots: Iterable[str]) -> list[str]:
    """Those of the client's roots that are on this machine."""
    urls = map(urlsplit, roots)
    return [
        url2pathname(url.path) for url in urls if url.scheme == "file" and url.netloc in ("", "localhost")
    ]


def locate(given: str | None, roots: Sequence[str]) -> Repo:
    if given:
        if repo := _repo_of(given):
            return repo
        fault = "is not in a git repository" if os.path.isdir(given) else "is not a folder"
        raise UptakeError(
            "no_repository", f"{given} {fault}.", "Correct --project in the client's configuration."
        )
    named = [Path(os.path.realpath(os.path.expanduser(each))) for each in roots or _from_variables()]
    for folder in (*_own_folder(named), *named):
        if repo := _repo_of(str(folder)):
            return repo
    if named:
        raise UptakeError(
            "no_repository", f"There is no git repository at {', '.join(map(str, named))}.", _REMEDY
        )
    message = "The client named no workspace, and did not start uptake in a project's git repository."
    raise UptakeError("no_repository", message, _REMEDY)


def _from_variables() -> list[str]:
    """Cursor's, which joins a workspace's folders with commas, and then Claude Code's."""
    if cursor := os.environ.get("WORKSPACE_FOLDER_PATHS"):
        return (
            [cursor]
            if os.path.isdir(cursor)
            else [each.strip() for each in cursor.split(",") if each.strip()]
        )
    return list(filter(None, [os.environ.get("CLAUDE_PROJECT_DIR")]))


def _own_folder(named: Sequence[Path]) -> list[Path]:
    """Where we were started, if that can be the client's choice. A home may be a repository of dotfiles."""
    with suppress(FileNotFoundError):  # it was removed
        here = Path.cwd()
        if any(map(here.is_relative_to, named)) if named else here != Path.home().resolve():
            return [here]
    return []


def _repo_of(folder: str) -> Repo | None:
    return find_repo(folder) if os.path.isdir(folder) else None
