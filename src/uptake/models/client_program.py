"""Find a client's program. An editor or a desktop app brings its own, and puts none on PATH.

No setting or variable can name it, since a repository can bring those. Only the person's home is searched.
"""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from uptake.agents.ancestry import program_note
from uptake.core.clients import Client
from uptake.project import user_data_folder

_INSTALLERS = (
    ".local/bin",
    ".npm-global/bin",
    ".bun/bin",
    ".volta/bin",
    ".nvm/versions/node/*/bin",
    "AppData/Roaming/npm",
)
_EDITORS = (".vscode", ".vscode-insiders", ".vscode-server", ".cursor", ".cursor-server", ".windsurf")


def in_editors(folder: str) -> tuple[str, ...]:
    """Every place for this folder of an extension's."""
    return tuple(f"{editor}/extensions/{folder}" for editor in _EDITORS)


def find_program(client: Client) -> str | None:
    """The one on PATH, or else the one that last ran a hook, or else one that is installed in the home."""
    return shutil.which(client.executable) or next(filter(None, map(shutil.which, _elsewhere(client))), None)


def _elsewhere(client: Client) -> Iterator[str]:
    with suppress(OSError):
        noted = os.fsdecode(Path(program_note(user_data_folder(), client.name)).read_bytes())
        if os.path.isabs(noted):
            yield noted
    backend = import_module(f"uptake.models.{client.backend}") if client.backend else None
    for pattern in (*_INSTALLERS, *getattr(backend, "PLACES", ())):
        # An update leaves the earlier version's folder for a while.
        folders = sorted(filter(os.path.isdir, Path.home().glob(pattern)), key=os.path.getmtime, reverse=True)
        yield from (str(folder / client.executable) for folder in folders)
