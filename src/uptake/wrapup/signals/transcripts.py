"""Stream a transcript from a saved offset, in bounded memory."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from itertools import islice
from typing import Any, BinaryIO

import msgspec

from uptake.agents import typed_ahead
from uptake.agents.protocols import Reader
from uptake.agents.steps import HELD, Step
from uptake.core.clients import CLIENTS
from uptake.core.errors import UptakeError
from uptake.core.ids import fingerprint
from uptake.store.signals import Reading
from uptake.wrapup.signals import sources

MAX_ROW_BYTES = 2_000_000  # without its images. A longer row is a dump of a tool's output, and is passed over
_BASE64 = re.compile(rb"([A-Za-z0-9+/]{8})[A-Za-z0-9+/]{500,}")  # its start may end an escape, so that stays
_TAIL_BYTES = 256
_decode = msgspec.json.Decoder().decode
READERS: dict[str, Reader] = {agent: import_module(f"uptake.agents.{agent}_transcript") for agent in CLIENTS}
_MEMORY = "format"  # for one whose rows repeat earlier ones
ODD_ROW = (ValueError, TypeError, KeyError, AttributeError, RecursionError)


def require_file(path: str) -> None:
    if not sources.exists(path):
        raise UptakeError("no_transcript", f"{path} is not a file.", "Give a session's transcript.")


class Transcript:
    def __init__(self, path: str, reading: Reading) -> None:
        self.path, self.reading = path, reading
        require_file(path)
        if reading.offset and self._tail() != reading.tail:  # it was rewritten
            reading.offset, reading.rows, reading.understood, reading.memory = 0, 0, 0, {}
        self._memory = reading.memory.get(_MEMORY, {})

    def rows(self) -> Iterator[list[Step]]:
        """The steps of each finished row. `reading` keeps count."""
        reading = self.reading
        with sources.opened(self.path) as file:
            file.seek(reading.offset)
            while line := file.readline(MAX_ROW_BYTES):
                size, is_whole = len(line), line.endswith(b"\n")
                if size == MAX_ROW_BYTES and not is_whole:
                    line, is_whole = _without_images(line, file)
                    size = file.tell() - reading.offset
                row = _parse(line)
                if row is None and not is_whole:
                    break  # the client is still writing it
                reading.offset += size
                if row or line.strip():
                    steps = _steps(row, self._memory) if row else None
                    reading.rows += 1
                    reading.understood += steps is not None
                    yield steps or []
        yield typed_ahead.release(self._memory, everything=True)

    def bookmarked(self) -> Reading:
        self.reading.tail = self._tail()
        self.reading.memory[_MEMORY] = {key: value for key, value in self._memory.items() if key != HELD}
        return self.reading

    def _tail(self) -> str:
        with sources.opened(self.path) as file:
            start = file.seek(max(0, self.reading.offset - _TAIL_BYTES))
            return fingerprint(file.read(self.reading.offset - start))


def opening_rows(path: str) -> Iterator[dict[str, Any]]:
    if database := sources.database_of(path):
        yield from islice(database.rows(path), 1)
        return
    with open(path, "rb") as file:
        lines = islice(iter(lambda: file.readline(MAX_ROW_BYTES), b""), 50)
        yield from filter(None, map(_parse, lines))


def origin_of(path: str) -> tuple[str | None, str | None]:
    """The client that wrote a transcript, and the session that its first rows name."""
    for row in opening_rows(path):
        for client, reader in READERS.items():
            with suppress(*ODD_ROW):
                if (session := reader.session_of(row)) and reader.steps(row, {}) is not None:
                    return client, session
    return None, None


def _without_images(chunk: bytes, file: BinaryIO) -> tuple[bytes, bool]:
    """The long row that begins with `chunk`, or nothing if it is still too long. And whether it has ended."""
    row = b""
    while True:
        if len(row) <= MAX_ROW_BYTES:
            row += _BASE64.sub(rb"\1", chunk)
        if (is_whole := chunk.endswith(b"\n")) or not (chunk := file.readline(MAX_ROW_BYTES)):
            return row if len(row) <= MAX_ROW_BYTES else b"", is_whole


def _parse(line: bytes) -> dict[str, Any] | None:
    try:
        row = _decode(line)
    except ODD_ROW:
        # The quick parser refuses half an emoji, which JavaScript writes when it cuts a string.
        try:
            row = json.loads(line.decode("utf-8-sig", "replace"))
        except ODD_ROW:
            return None
    return row if isinstance(row, dict) else None


def _steps(row: dict[str, Any], memory: dict[str, Any]) -> list[Step] | None:
    for reader in READERS.values():
        try:
            if (steps := reader.steps(row, memory)) is not None:
                return steps
        except ODD_ROW:
            continue
    return None
