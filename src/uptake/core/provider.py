"""Tell apart the accounts and endpoints that sessions use, without keeping their credentials."""

from __future__ import annotations

import os
import zlib

from uptake.core.clients import CLIENTS

# Set for a model's CLI, so that hooks which it fires do nothing.
NESTED = "UPTAKE_NESTED"

_SHARED = ("AWS_", "CLOUD_ML_REGION", "GOOGLE_", "OPENAI_")  # clouds that any client may use
_PREFIXES = (*_SHARED, *(prefix for client in CLIENTS.values() for prefix in client.provider_prefixes))


def current_provider() -> str:
    """A 32-bit checksum of this process's provider variables: too short to recover any of them."""
    chosen = sorted(f"{name}={os.environ[name]}" for name in os.environ if name.startswith(_PREFIXES))
    return f"{zlib.crc32(os.fsencode(chr(0).join(chosen))):08x}"
