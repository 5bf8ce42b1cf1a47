"""Erase text from the files that uptake keeps beside a store."""

from __future__ import annotations

import json
import shutil
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from uptake.core import log
from uptake.core.files import DRAFT, write_whole
from uptake.store import mirror
from uptake.store.database import BACKUPS

INBOX = "inbox"
REPORT = "report.html*"
# Backups, stores that were set aside, the report, caches, and what killed processes left.
_MADE_FROM_RECORD = (BACKUPS, "damaged-*", REPORT, "index", "draft-*", f"{INBOX}/*{DRAFT}")


def delete(paths: Iterable[Path]) -> list[str]:
    found = sorted(paths)
    for path in found:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    return [path.name for path in found]


def remove_made_from_record(home: Path) -> None:
    for pattern in _MADE_FROM_RECORD:
        with suppress(FileNotFoundError):  # a draft that was finished meanwhile
            delete(home.glob(pattern))


def erase_words(home: Path, without: Callable[[Any], Any]) -> None:
    """In waiting events and the log. `without` gives the same JSON with the words left out."""
    _erase_events(home / INBOX, without)
    if copy := mirror.folder_of(home):
        with suppress(OSError):  # a data folder that cannot be written is reported when the copy is remade
            _erase_events(Path(copy, INBOX), without)
    for file in (home / log.FOLDER).glob("*.jsonl"):
        lines = file.read_bytes().splitlines(keepends=True)
        kept = [line for line in lines if b'"detail": ""' in line or not _has_words(line, without)]
        if kept != lines:
            write_whole(file, kept)


def _erase_events(folder: Path, without: Callable[[Any], Any]) -> None:
    for file in folder.glob("*"):
        with suppress(FileNotFoundError):  # it was replayed meanwhile
            if _has_words(file.read_bytes(), without):
                file.unlink()


def _has_words(data: bytes, without: Callable[[Any], Any]) -> bool:
    try:
        value = json.loads(data)
    except ValueError:  # torn by a crash
        value = data.decode(errors="replace")
    return bool(without(value) != value)
