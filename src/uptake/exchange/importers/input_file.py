"""A file to import, as lines, as text or as one JSON document."""

from __future__ import annotations

import gzip
import io
import json
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from uptake.core.errors import UptakeError
from uptake.core.parsing import MAX_DEPTH, TooDeep, parse_json
from uptake.exchange.importers.fields import ForeignRecord
from uptake.exchange.importers.items import Entries, Item, attempted
from uptake.project import Project
from uptake.text.front_matter import text_of

MAX_LINE_CHARS = 1_000_000
MAX_MARKDOWN_BYTES = 1_000_000
MAX_DOCUMENT_BYTES = 200_000_000
MAX_PIPED_BYTES = 500_000_000
_GZIP = b"\x1f\x8b"
_SQLITE = b"SQLite format 3\0"


class InputFile:
    def __init__(self, path: Path | None, raw: IO[bytes], project: Project | None = None) -> None:
        self.path, self.raw = path, raw  # a pipe has no path
        self.project = project  # the one that it is imported into
        self.repo_path = project.repo.relative(str(path.absolute())) if project and path else None
        self.wanted: str | None = None  # whose records the person asked for, if it has several projects'
        self.warnings: list[str] = []
        self.size = raw.seek(0, io.SEEK_END)
        raw.seek(0)
        self._start = raw.read(len(_SQLITE))
        self.is_database = self._start == _SQLITE

    @property
    def name(self) -> str:
        return self.path.name if self.path else "the input"

    def lines(self) -> Iterator[tuple[int, str]]:
        """Those that are not blank, with their numbers. One over the limit is cut just past it."""
        self.raw.seek(0)
        encoding = json.detect_encoding(self._start)
        # Escapes let a line that is not UTF-8 be refused alone. They cannot stand for half a UTF-16 letter.
        file = io.TextIOWrapper(self.raw, encoding, "surrogateescape" if "8" in encoding else "replace")
        try:
            number, length, is_start = 0, 0, True
            while line := file.readline(MAX_LINE_CHARS + 1):
                number += is_start
                # Looking for the end of a line could otherwise mean reading a whole disk image.
                if (length := len(line) + (0 if is_start else length)) > MAX_DOCUMENT_BYTES:
                    raise too_large(self.name, MAX_DOCUMENT_BYTES)
                if is_start and (text := line.lstrip("\ufeff\0")).strip():
                    yield number, text.removesuffix("\n")
                is_start = line.endswith("\n")
        finally:
            if not self.raw.closed:
                file.detach()

    def each_line(self, read: Callable[[ForeignRecord], Item]) -> Entries:
        for number, line in self.lines():
            yield number, attempted(lambda line: read(entry_on(line)), line)

    @cached_property
    def markdown(self) -> str:
        # After a no-break space, a heading would be no heading.
        return self.text(MAX_MARKDOWN_BYTES).replace("\xa0", " ")

    @cached_property
    def document(self) -> ForeignRecord:
        try:
            return ForeignRecord(parse_json(self.text(MAX_DOCUMENT_BYTES)))
        except json.JSONDecodeError as error:
            raise ValueError(f"It is not valid JSON, at line {error.lineno}.") from None
        except TooDeep as error:
            raise ValueError(f"{error}.".capitalize()) from None

    def text(self, limit: int) -> str:
        if self.size > limit:
            raise too_large(self.name, limit)
        self.raw.seek(0)
        return text_of(self.raw.read())


def entry_on(line: str) -> ForeignRecord:
    if len(line) > MAX_LINE_CHARS:
        raise ValueError(f"It is over {MAX_LINE_CHARS:,} characters.")
    try:
        line.encode()
        # With so few brackets it cannot be too deep, and checking that takes longer than parsing.
        return ForeignRecord(
            json.loads(line) if line.count("{") + line.count("[") < MAX_DEPTH else parse_json(line)
        )
    except UnicodeError:
        raise ValueError("It is not UTF-8 text.") from None
    except TooDeep as error:
        raise ValueError(f"{error}.".capitalize()) from None
    except json.JSONDecodeError:
        raise ValueError("It is not valid JSON.") from None


def each_of(name: str, listed: Any, read: Callable[[ForeignRecord], Item]) -> Entries:
    """The records of a document's list, which may be null."""
    if listed is not None and not isinstance(listed, list):
        yield name, "It is not a list."
        return
    for index, given in enumerate(listed or ()):
        yield f"{name}[{index}]", attempted(lambda given: read(ForeignRecord(given)), given)


def too_large(name: str, limit: int) -> UptakeError:
    message = f"The limit for a file like {name} is {limit:,} bytes."
    return UptakeError("too_large", message, "Split it, or give JSON Lines by their path.")


@contextmanager
def opened(path: Path, project: Project | None = None) -> Iterator[InputFile]:
    """A pipe is copied first, since the format has to be told before it is read. Gzip is unpacked."""
    is_stdin = str(path) == "-"
    is_pipe = is_stdin or not path.is_file()
    with ExitStack() as stack:
        raw: IO[bytes] = sys.stdin.buffer if is_stdin else stack.enter_context(open(path, "rb"))
        if is_pipe:
            raw = _copy(raw.read, stack, "a pipe", MAX_PIPED_BYTES)
        is_packed = raw.read(len(_GZIP)) == _GZIP
        raw.seek(0)
        if is_packed:
            try:
                raw = _copy(gzip.GzipFile(fileobj=raw, mode="rb").read, stack, path.name, MAX_DOCUMENT_BYTES)
            except (gzip.BadGzipFile, EOFError, zlib.error):
                message = f"{path} cannot be imported. It is a damaged gzip file."
                raise UptakeError("bad_source", message, "Get a whole copy.") from None
        yield InputFile(None if is_pipe else path, raw, project)


def _copy(read: Callable[[int], bytes], stack: ExitStack, name: str, limit: int) -> IO[bytes]:
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    while block := read(1 << 20):
        if copy.write(block) and copy.tell() > limit:
            raise too_large(name, limit)
    copy.seek(0)
    return copy
