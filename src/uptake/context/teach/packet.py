"""The code in a packet, and the budget that it shares."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from uptake.code.symbol_diff import SymbolChange
from uptake.context.chunks import CODE, Chunk

OVER_BUDGET, MAX_CHUNKS = "over_budget", "max_chunks"


@dataclass
class Packet:
    title: str
    room: int  # estimated tokens left
    most: int  # chunks
    is_change: bool = False
    revision: str | None = None  # the commit that its code is from; None is the work tree
    words: str = ""  # what the person or the commit says that it is about
    changes: list[SymbolChange] = field(default_factory=list)  # weightiest first; a task's code counts as new
    code: list[Chunk] = field(default_factory=list)
    tests: list[Chunk] = field(default_factory=list)
    support: list[Chunk] = field(default_factory=list)  # callers, then callees
    test_files: list[str] = field(default_factory=list)  # named even if there is no room for them
    texts: dict[str, str] = field(default_factory=dict)  # the whole of each file in `code`, where known
    notes: list[str] = field(default_factory=list)
    dropped: list[tuple[str, str]] = field(default_factory=list)  # what, and why

    @property
    def chunks(self) -> list[Chunk]:
        return [*self.code, *self.tests, *self.support]

    @property
    def sources(self) -> list[Chunk]:
        return [chunk for chunk in self.code if chunk.kind == CODE]

    def shows(self, path: str, line: int) -> bool:
        return any(chunk.path == path and chunk.start_line <= line <= chunk.end_line for chunk in self.chunks)

    def add(self, section: list[Chunk], chunks: Iterable[Chunk]) -> None:
        for chunk in chunks:
            if chunk.tokens > self.room:
                self.dropped.append((chunk.heading, OVER_BUDGET))
            elif len(self.chunks) >= self.most:
                self.dropped.append((chunk.heading, MAX_CHUNKS))
            else:
                section.append(chunk)
                self.room -= chunk.tokens

    def add_unseen(self, section: list[Chunk], chunks: Iterable[Chunk], most: int) -> None:
        """At most `most` of them, and none whose lines are shown already."""
        full = len(section) + most
        for chunk in chunks:
            if len(section) >= full:
                return
            if not any(
                shown.path == chunk.path
                and shown.start_line <= chunk.end_line
                and chunk.start_line <= shown.end_line
                for shown in self.chunks
            ):
                self.add(section, [chunk])
