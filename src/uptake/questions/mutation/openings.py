"""What a sandbox lets the tests reach, and what to say when it is in their way."""

from __future__ import annotations

import re
from dataclasses import dataclass

from uptake.core.errors import UptakeError

# Tools that stop, or start afresh at each run, if they cannot write to their cache.
_CACHES = ("GOCACHE", "npm_config_cache", "UV_CACHE_DIR", "CCACHE_DIR", "CLANG_MODULE_CACHE_PATH")
_NO_WRITE = re.compile(
    r"(?i)read-?only (?:file system|database)|\bEROFS\b|operation not permitted|\bEPERM\b|"
    r"unable to open database file|value too large for defined data type"
)
_NO_NETWORK = re.compile(
    r"(?i)network is unreachable|connection refused|could(?: not|n't) (?:connect|resolve)|name resolution|"
    r"name or service not known|nodename nor servname|\b(?:ECONNREFUSED|ENETUNREACH|ENOTFOUND|EAI_AGAIN)\b"
)


@dataclass(frozen=True)
class Openings:
    """All that a run may reach."""

    copy: str
    temporary: str
    network: bool
    writable: list[str]


def caches_in(folder: str) -> dict[str, str]:
    return {name: f"{folder}/{name.lower()}" for name in _CACHES}


def no_sandbox(cause: str, remedy: str) -> UptakeError:
    return UptakeError("no_sandbox", f"Faulty code is only run in a sandbox. {cause.rstrip('.')}.", remedy)


def obstacles(output: str) -> set[str]:
    """The settings that would lift what a run seems to have met."""
    signs = {"tests.writable": _NO_WRITE, "tests.network": _NO_NETWORK}
    return {setting for setting, sign in signs.items() if sign.search(output)}


def advice(openings: Openings, output: str) -> str:
    """For tests that fail with no fault. Not every runner prints the cause, so there is always some."""
    ways = {"tests.writable": "name a folder or Unix socket that they need in tests.writable"}
    if not openings.network:
        ways["tests.network"] = "set tests.network to true if they need a server that they do not start"
    met = obstacles(output)
    opening = "The sandbox may have stopped them" if met else "If they pass outside the sandbox"
    return f"{opening}: {', or '.join(ways[name] for name in sorted(ways, key=lambda n: n not in met))}."
