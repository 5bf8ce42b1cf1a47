"""A piece of context, and a selection of them."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field

from uptake.core.notebooks import is_notebook, span
from uptake.text.tokens import tokens

CODE, TEST, DOC, CONFIG, LESSON = "code", "test", "doc", "config", "lesson"


@dataclass
class Chunk:
    path: str  # from the workspace's root
    start_line: int
    end_line: int
    kind: str
    content: str  # redacted
    symbol: str = ""  # or a heading
    score: float = 0  # from 0 to 1
    reasons: list[str] = field(default_factory=list)
    place: str = ""  # from `place_of`

    @property
    def heading(self) -> str:
        place = self.place or f"{self.path}:{self.start_line}-{self.end_line}"
        return f"{place} {self.symbol}" if self.symbol else place

    @property
    def diff(self) -> str | None:
        """Only a chunk of a change has one."""
        return None

    @property
    def tokens(self) -> int:
        """With the heading and fence that it is printed in."""
        ticks = max(map(len, re.findall("`{3,}", self.content)), default=0)
        return tokens(self.content) + tokens(self.heading) + 8 + ticks


def place_of(path: str, start: int, end: int, text: str) -> str:
    """Only for a notebook, where a person needs the cell to find the lines."""
    return span(path, start, end, text) if is_notebook(path) else ""


@dataclass(frozen=True)
class Limits:
    budget: int  # estimated tokens
    max_chunks: int
    min_score: float


@dataclass
class Selection:
    chunks: list[Chunk] = field(default_factory=list)  # best first
    dropped: list[tuple[str, str]] = field(default_factory=list)  # what, and why

    @property
    def tokens(self) -> int:
        return sum(chunk.tokens for chunk in self.chunks)

    @property
    def suppressed(self) -> dict[str, int]:
        return dict(Counter(reason for _, reason in self.dropped).most_common())
