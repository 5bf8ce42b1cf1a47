"""The disposable log behind `metrics` and `doctor`.

It is a file and not a table, so that writing to it takes no lock and works when the store does not.
"""

from __future__ import annotations

import json
import os

from uptake.core.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from uptake.core.repo import Repo

FOLDER = "logs"
MAX_BYTES = 4_000_000  # for each of the two files


class LogEntry(Record):
    at: float
    kind: str  # hook | command | slash | job | selection | grading
    name: str
    outcome: str = "ok"
    ms: float | None = None
    session: str | None = None
    detail: str = ""


def _files(repo: Repo) -> tuple[str, str]:
    return repo.private(FOLDER, "events.old.jsonl"), repo.private(FOLDER, "events.jsonl")


def log(repo: Repo, entry: LogEntry) -> None:
    if entry.detail:
        from uptake.core.redaction import redact

        entry.detail = redact(entry.detail)[-2000:]
    older, newer = _files(repo)
    try:
        if not os.path.isdir(repo.private(FOLDER)):
            os.mkdir(repo.private(FOLDER))
        with open(newer, "ab", buffering=0) as file:
            file.write(json.dumps(vars(entry)).encode() + b"\n")
            # Another process may have turned the page already, and a second turn would drop all of it.
            full = file.tell() > MAX_BYTES and os.path.getsize(newer) > MAX_BYTES
        if full:
            os.replace(newer, older)
    except OSError:
        pass  # no store here, or a full disk: neither is worth failing for


def read_log(repo: Repo, since: float = 0) -> Iterator[LogEntry]:
    for path in filter(os.path.exists, _files(repo)):
        with open(path, "rb") as file:
            for line in file:
                try:
                    entry = LogEntry(**json.loads(line))
                    if entry.at >= since:
                        yield entry
                except (ValueError, TypeError, AttributeError):
                    continue  # a line torn by a crash
