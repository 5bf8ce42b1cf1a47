"""What became of each record of an import."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from uptake.core.plain_text import clean
from uptake.exchange.importers.items import Where

_cleaned = lru_cache(maxsize=256)(clean)  # a reason may quote the record


@dataclass
class FileTally:
    file: str
    format: str | None = None
    imported: int = 0
    skipped: int = 0


@dataclass
class ImportSummary:
    taken: Counter[str] = field(default_factory=Counter)  # by kind of record
    settings: dict[str, Any] = field(default_factory=dict)  # as they now stand
    sources: list[FileTally] = field(default_factory=list)
    skipped: list[dict[str, Any]] = field(default_factory=list)

    def skip(self, where: Where, reason: str) -> None:
        tally = self.sources[-1]
        tally.skipped += 1
        line, record = (where, None) if isinstance(where, int) else (None, where)
        self.skipped.append({"file": tally.file, "line": line, "record": record, "reason": _cleaned(reason)})
