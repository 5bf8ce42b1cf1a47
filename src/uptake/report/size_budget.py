"""Keep the page small, whatever the size of the record."""

from __future__ import annotations

import json
from typing import Any

from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from uptake.core.plain_text import clip, inert

PAYLOAD_BYTES = 4_600_000  # the rest of the page has a bounded size, and the whole stays under 5 MB


def embedded(value: object) -> Markup:
    """JSON in ASCII that cannot end the script element which holds it."""
    return htmlsafe_json_dumps(value, json.dumps, separators=(",", ":"))


def clipped(text: str | None, limit: int) -> str:
    return inert(clip(text or "", limit))


class SizeBudget:
    """Bytes for one part of the page. Things come in order of worth, and the first misfit closes it."""

    def __init__(self, size: int) -> None:
        self.size, self.used, self.is_full = size, 0, False

    def takes(self, value: Any) -> bool:
        needed = 0 if self.is_full else len(embedded(value)) + 16  # with a key and a comma
        self.is_full |= self.used + needed > self.size
        if not self.is_full:
            self.used += needed
        return not self.is_full
