"""Make a name for a file or folder from a title."""

from __future__ import annotations

import re
import unicodedata

from uptake.core.clients import INSTRUCTION_FILES

# A client would load these as instructions.
_RESERVED = ("memory", "lessons", *(name.lower().removesuffix(".md") for name in INSTRUCTION_FILES))
_SHORTEST = 5  # Windows keeps shorter names for devices


def slug(text: str, fallback: str, *, words: int = 8, ending: str = "") -> str:
    """The first words in ASCII and then `ending`, or `fallback` if that is no safe name."""
    plain = unicodedata.normalize("NFKD", text.lower()).encode("ascii", "ignore").decode()
    start = "-".join(re.findall(r"[a-z0-9]+", plain)[:words])[:50].strip("-")
    name = start + ending
    return name if start and len(name) >= _SHORTEST and name not in _RESERVED else fallback
