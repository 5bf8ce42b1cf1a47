"""Tell apart the accounts and endpoints that sessions use, without keeping their credentials."""

from __future__ import annotations

import os
import zlib

from uptake.core.clients import CLIENTS

# Set for a model's CLI, so that hooks which it fires do nothing.
NESTED = "UPTAKE_NESTED"

_SHARED = ("AWS_", "CLOUD_ML_REGION", "GOOGLE_", "OPENAI_")  # clouds that any client may use
_PREFIXES = (*_SHARED, *(prefix for client in CLIENTS.values() for prefix in client.provider_prefixes))
_OF_ENDPOINTS = ("_URL", "_ENDPOINT", "_USE_", "_HOME", "_CONFIG_DIR")  # in the names that choose one


def current_provider() -> str:
    """A checksum of this process's provider variables, then one of any that choose an endpoint."""
    names = sorted(name for name in os.environ if name.startswith(_PREFIXES))
    choosing = [name for name in names if any(part in name for part in _OF_ENDPOINTS)]
    return f"{_checksum(names)}-{_checksum(choosing)}" if choosing else _checksum(names)


def is_reached_from_here(provider: str) -> bool:
    """Whether this process's variables choose the same endpoint, if with another key."""
    account, _, endpoint = provider.partition("-")
    account_here, _, endpoint_here = current_provider().partition("-")
    return account == account_here or endpoint == endpoint_here


def _checksum(names: list[str]) -> str:
    """32 bits: too few to recover any value."""
    chosen = sorted(f"{name}={os.environ[name]}" for name in names)
    return f"{zlib.crc32(os.fsencode(chr(0).join(chosen))):08x}"
