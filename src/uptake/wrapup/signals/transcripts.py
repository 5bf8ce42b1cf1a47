"""Stream a transcript from a saved offset, in bounded memory."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from importlib import import_module
from itertools import islice
from typing import Any, BinaryIO

import msgspec

from uptake.agents.protocols import Reader
from uptake.agents.steps import Step
from uptake.core.clients import CLIENTS
from uptake.core.errors import UptakeError
from uptake.core.ids import fingerprint
from uptake.store.signals import Reading

MAX_ROW_BYTES = 2_000_000  # a longer row is a dump of some tool's output, and is passed over
_TAIL_BYTES = 256
_BUFFER_BYTES = 1 << 20
_decode = msgspec.json.Decoder().decode
_READERS: list[Reader] = [import_module(f"uptake.agents.{agent}_transcript") for agent in CLIENTS]
_MEMORY = "format"  # for one whose rows repeat earlier ones
_ODD_ROW = (ValueError, TypeError, KeyError, AttributeError, RecursionError)


def require_file(path: str) -> None:
    if not os.path.isfile(path):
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
        with open(self.path, "rb", _BUFFER_BYTES) as file:
            file.seek(reading.offset)
            while line := file.readline(MAX_ROW_BYTES):
                if len(line) == MAX_ROW_BYTES and not line.endswith(b"\n"):
                    if not _skip_line(file):
                        return
                    reading.offset = file.tell()
                    continue
                row = _parse(line)
                if row is None and not line.endswith(b"\n"):
                    return  # the client is still writing it
                reading.offset += len(line)
                if row or line.strip():
                    steps = _steps(row, self._memory) if row else None
                    reading.rows += 1
                    reading.understood += steps is not None
                    yield steps or []

    def bookmarked(self) -> Reading:
        self.reading.tail = self._tail()
        self.reading.memory[_MEMORY] = self._memory
        return self.reading

    def _tail(self) -> str:
        with open(self.path, "rb") as file:
            start = file.seek(max(0, self.reading.offset - _TAIL_BYTES))
            return fingerprint(file.read(self.reading.offset - start))


def session_in(path: str) -> str | None:
    """The session that a transcript's first rows name."""
    with open(path, "rb") as file:
        rows = filter(None, map(_parse, islice(iter(lambda: file.readline(MAX_ROW_BYTES), b""), 50)))
        return next(filter(None, (reader.session_of(row) for row in rows for reader in _READERS)), None)


def _skip_line(file: BinaryIO) -> bool:
    while chunk := file.readline(MAX_ROW_BYTES):
        if chunk.endswith(b"\n"):
            return True
    return False


def _parse(line: bytes) -> dict[str, Any] | None:
    try:
        row = _decode(line)
    except _ODD_ROW:
        # The quick parser refuses half an emoji, which JavaScript writes when it cuts a string.
        try:
            row = json.loads(line.decode("utf-8-sig", "replace"))
        except _ODD_ROW:
            return None
    return row if isinstance(row, dict) else None


def _steps(row: dict[str, Any], memory: dict[str, Any]) -> list[Step] | None:
    for reader in _READERS:
        try:
            if (steps := reader.steps(row, memory)) is not None:
                return steps
        except _ODD_ROW:
            continue
    return None
