"""The command server's entry in Codex's `config.toml`, beside everything else there."""

from __future__ import annotations

import sys
import tomllib
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from uptake.agents import codex_config
from uptake.core.clients import CLIENTS
from uptake.core.errors import bad_client_settings
from uptake.core.files import read_whole
from uptake.install.plan import FilePlan, mentions

NAME = "uptake_commands"

_SERVERS = "mcp_servers"
_MODULE = "uptake.server.commands"
_TIMEOUT_SECONDS = 600  # a command may wait for several model calls
# Codex gives a server little but HOME and PATH. These lead to the person's settings, lessons and model.
_VARIABLES = """
    XDG_CONFIG_HOME XDG_DATA_HOME XDG_CACHE_HOME HF_HOME HF_HUB_CACHE HF_HUB_OFFLINE UPTAKE_SEMANTIC
    HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy SSL_CERT_FILE DBUS_SESSION_BUS_ADDRESS
    OPENAI_API_KEY OPENAI_BASE_URL
""".split()


def install(plan: FilePlan, folder: Path) -> None:
    path = folder / codex_config.FILE
    earlier = codex_config.table(codex_config.read(path), _SERVERS, NAME)
    key = codex_config.provider(codex_config.read(codex_config.user_file())).get("env_key")
    # What the person has added or changed stays.
    entry = {
        "tool_timeout_sec": _TIMEOUT_SECONDS,
        # The server itself allows only what belongs to the command that the person typed.
        "default_tools_approval_mode": "approve",
        **earlier,
    }
    added = earlier.get("env_vars")
    variables = added if isinstance(added, list) else []
    logins = " ".join(f"{c.folder_variable} {c.home_variable} {c.login_variables}" for c in CLIENTS.values())
    wanted = dict.fromkeys([*_VARIABLES, *logins.split(), *([key] if isinstance(key, str) else [])])
    entry["env_vars"] = variables + [name for name in wanted if name not in variables]
    start = {"command": sys.executable, "args": ["-I", "-m", _MODULE]}
    if (entry := start | entry | start) != earlier:
        _write(plan, path, entry)
    plan.hide(path)
    plan.places.append(("Command server", plan.shown(path)))


def remove(plan: FilePlan, folder: Path) -> None:
    path = folder / codex_config.FILE
    if mentions(path, _MODULE) and NAME in codex_config.table(codex_config.read(path), _SERVERS):
        _write(plan, path, None)


def _write(plan: FilePlan, path: Path, entry: dict[str, Any] | None) -> None:
    original = (read_whole(path) or b"").decode()
    before = original.removeprefix("\ufeff")
    try:
        text = _edited(before, entry)
        if _others(text) != _others(before):
            raise ValueError("other settings would change")
    except (TOMLKitError, TypeError, ValueError, AttributeError) as error:
        raise bad_client_settings(path, f'cannot be edited under "{_SERVERS}" ({error})') from None
    mark = original.removesuffix(before)
    plan.contents[path] = (mark + text).encode() if text.strip() or path.is_symlink() else None


def _edited(text: str, entry: dict[str, Any] | None) -> str:
    document: Any = tomlkit.parse(text)
    servers = document.get(_SERVERS)
    if isinstance(servers, tomlkit.items.InlineTable):
        if entry is None:
            del servers[NAME]
        else:
            servers[NAME] = entry
        return str(document.as_string())
    newline = "\r\n" if "\r\n" in text else "\n"
    block = tomlkit.dumps({_SERVERS: {NAME: entry}}).replace("\n", newline) if entry else ""
    if servers is not None and NAME in servers:
        # tomlkit would take along the comments that follow our table, which are about what comes next.
        own = servers[NAME].as_string() if isinstance(servers[NAME], tomlkit.items.Table) else ""
        if own and (old := _without_trailing_comments(f"[{_SERVERS}.{NAME}]{newline}{own}")) in text:
            start, _, end = text.partition(old)
            return start + block + end if entry else start.removesuffix(newline) + end
        del servers[NAME]
        text = document.as_string()
    return text + newline + block if text and block else text + block


def _without_trailing_comments(block: str) -> str:
    lines = block.splitlines(keepends=True)
    while not lines[-1].strip() or lines[-1].lstrip().startswith("#"):
        lines.pop()
    return "".join(lines)


def _others(text: str) -> dict[str, Any]:
    config = tomllib.loads(text)
    config.setdefault(_SERVERS, {}).pop(NAME, None)
    return config
