"""Which instruction files each client loads by itself."""

from __future__ import annotations

import os

from uptake.core.clients import Client
from uptake.core.files import MAX_SOURCE_BYTES


def loads(client: Client, root: str, path: str) -> bool:
    """Whether every session loads this file: it is the client's own, or one links to it or imports it."""
    wanted = os.path.realpath(os.path.join(root, path))
    own = _existing(root, client.override_file) or _existing(root, *client.instruction_files)
    loaded = [*(own or _existing(root, client.fallback_file)), client.user_instructions()]
    if wanted in map(os.path.realpath, loaded):
        return True
    return client.follows_imports and any(
        os.path.realpath(os.path.join(os.path.dirname(file), os.fsdecode(word[1:]))) == wanted
        for file in own
        for word in read(file).removeprefix(b"\xef\xbb\xbf").split()
        if word.startswith(b"@") and b"\0" not in word
    )


def _existing(root: str, *names: str) -> list[str]:
    return [path for name in names if name and os.path.exists(path := os.path.join(root, name))]


def read(path: str) -> bytes:
    try:
        if os.path.isfile(path):  # a pipe would hold the hook up
            with open(path, "rb") as file:
                return file.read(MAX_SOURCE_BYTES)
    except OSError:
        pass
    return b""
