"""Which instruction files each client loads by itself."""

from __future__ import annotations

import os

from uptake.core.clients import Client
from uptake.core.files import MAX_SOURCE_BYTES


def loads(client: Client, root: str, path: str) -> bool:
    """Whether every session loads this file: it is the client's own, or one links to it or imports it."""
    wanted = os.path.realpath(os.path.join(root, path))
    names = (*client.instruction_files, *named_in_settings(client, root))
    own = _existing(root, client.override_file) or _existing(root, *names)
    loaded = [*(own or _existing(root, client.fallback_file)), client.user_instructions()]
    if wanted in map(os.path.realpath, loaded):
        return True
    return client.follows_imports and any(
        os.path.realpath(os.path.join(os.path.dirname(file), os.fsdecode(word[1:]))) == wanted
        for file in own
        for word in read(file).removeprefix(b"\xef\xbb\xbf").split()
        if word.startswith(b"@") and b"\0" not in word
    )


def named_in_settings(client: Client, root: str) -> list[str]:
    """Further instruction files. The settings may have comments, so the one value is picked out of them."""
    if not client.instruction_names_setting:
        return []
    name, key = client.instruction_names_setting
    for folder in (os.path.join(root, client.folder), client.user_folder()):
        lines = read(os.path.join(folder, name)).decode("utf-8-sig", "replace").splitlines()
        text = " ".join(line for line in lines if not line.lstrip().startswith("//"))
        if value := text.partition(f'"{key}"')[2].lstrip(" \t:"):
            quoted = value.partition("]")[0].split('"')[1::2]
            return [each for each in (quoted if value[0] == "[" else quoted[:1]) if each.isprintable()]
    return []


def loaded_part(client: Client, root: str, path: str) -> bytes:
    """As much of an instruction file as the client would read."""
    data = read(os.path.join(root, path))
    return data[: most_loaded(client, root, path)] if data else data


def most_loaded(client: Client, root: str, path: str) -> int | None:
    """In bytes, if there is a limit. The person's own file has none."""
    if not client.instruction_bytes or os.path.join(root, path) == client.user_instructions():
        return None
    name, key = client.instruction_bytes_setting
    limits = []
    for folder in (client.user_folder(), os.path.join(root, client.folder)):
        # A TOML parser is too slow for a hook, and the key stands above the first table.
        top = read(os.path.join(folder, name)).decode("utf-8-sig", "replace").partition("\n[")[0]
        pairs = (line.partition("#")[0].replace("_", "").partition("=") for line in top.splitlines())
        values = (value.strip() for found, _, value in pairs if found.strip() == key.replace("_", ""))
        limits.append(next((int(value) for value in values if value.isdecimal()), None))
    user, project = limits
    most = client.instruction_bytes if user is None else user
    return most if project is None else min(most, project)  # a project's settings may not be trusted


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
