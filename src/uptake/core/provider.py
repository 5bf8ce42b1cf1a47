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


def current_provider(settings: dict[str, str] | None = None) -> str:
    """A checksum of this process's provider variables, then one of any that choose an endpoint."""
    every = {name: os.environ[name] for name in os.environ if name.startswith(_PREFIXES)}
    every |= {name: value for name, value in (settings or {}).items() if name.startswith(_PREFIXES)}
    choosing = {name: every[name] for name in every if any(part in name for part in _OF_ENDPOINTS)}
    return f"{_checksum(every)}-{_checksum(choosing)}" if choosing else _checksum(every)


def is_reached_from_here(provider: str, settings: dict[str, str] | None = None) -> bool:
    """Whether this process's variables choose the same endpoint, with any that a client's `settings` add."""
    account, _, endpoint = provider.partition("-")
    account_here, _, endpoint_here = current_provider(settings).partition("-")
    return account == account_here or endpoint == endpoint_here


def _checksum(variables: dict[str, str]) -> str:
    """32 bits: too few to recover any value."""
    chosen = sorted(f"{name}={value}" for name, value in variables.items())
    return f"{zlib.crc32(os.fsencode(chr(0).join(chosen))):08x}"
