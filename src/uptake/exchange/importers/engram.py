"""Engram: the observations in its database or its export."""

from __future__ import annotations

import os
import shlex
import shutil
import sqlite3
import tempfile
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from uptake.core.errors import UptakeError
from uptake.exchange.importers.fields import ForeignRecord
from uptake.exchange.importers.input_file import InputFile, each_of
from uptake.exchange.importers.items import Entries, ImportedLesson, Item, attempted
from uptake.lessons.drafts import LIMITS, LessonDraft, category_named
from uptake.store.lessons import PERSONAL, PROJECT

TOOL = "engram"
_CATEGORIES = {"bugfix": "gotchas", "decision": "architecture_patterns"}
_UNTYPED = ("manual", "learning")  # what Engram and LCS put when no type is given
_SESSION, _PROMPT = "A session is not a lesson.", "A prompt is not a lesson."
_TRIES = 5


def is_export(document: ForeignRecord) -> bool:
    return document.has("observations") or document.has("exported_at", "sessions")


def read_export(source: InputFile) -> Entries:
    document = source.document
    yield from each_of("observations", document.get("observations"), partial(_observation, source.project))
    yield from each_of("sessions", document.get("sessions"), lambda _: _SESSION)
    yield from each_of("prompts", document.get("prompts"), lambda _: _PROMPT)


def read_database(source: InputFile) -> Entries:
    try:
        with closing(_snapshot(source)) as database:
            tables = {
                row[0] for row in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
            }
            if "observations" not in tables:
                raise ValueError("It is a database, but not Engram's.")
            # Older versions have fewer columns.
            for row in database.execute("SELECT rowid AS number, * FROM observations ORDER BY rowid"):
                yield (
                    f"observation {row['number']}",
                    attempted(_observation, source.project, ForeignRecord(dict(row))),
                )
            for table, noun, reason in (
                ("sessions", "session", _SESSION),
                ("user_prompts", "prompt", _PROMPT),
            ):
                for row in database.execute(f"SELECT id FROM {table}") if table in tables else ():
                    yield f"{noun} {row[0]}", reason
    except sqlite3.Error as error:  # left as it is, it would be blamed on our own store
        message = f"The database {source.name} cannot be read: {error}."
        raise UptakeError("bad_source", message, "Import the file that `engram export` writes.") from None


def _snapshot(source: InputFile) -> sqlite3.Connection:
    """Opened read-only, SQLite would write files beside it. Opened as immutable, it would miss the log."""
    snapshot = sqlite3.connect("")  # a file that goes with the process
    snapshot.row_factory, snapshot.text_factory = sqlite3.Row, lambda data: data.decode(errors="replace")
    for _ in range(_TRIES):
        with tempfile.TemporaryDirectory(prefix="uptake-") as folder:
            if _copied(source, Path(folder, "copy")):
                with closing(sqlite3.connect(Path(folder, "copy"))) as copy:
                    copy.backup(snapshot)
                return snapshot
    snapshot.close()
    raise UptakeError("bad_source", f"{source.name} keeps changing.", "Stop Engram, and try again.")


def _copied(source: InputFile, target: Path) -> bool:
    """False if it was written to meanwhile."""
    logs = {end: f"{source.path.resolve()}{end}" for end in ("-wal", "-journal") if source.path}

    def state() -> list[tuple[int, int]]:
        files = [os.fstat(source.raw.fileno()), *map(os.stat, filter(os.path.isfile, logs.values()))]
        return [(each.st_size, each.st_mtime_ns) for each in files]

    with suppress(FileNotFoundError):  # a log goes when its last writer does
        before = state()
        source.raw.seek(0)
        with open(target, "wb") as copy:
            shutil.copyfileobj(source.raw, copy)
        for end, log in logs.items():
            if os.path.isfile(log):
                shutil.copyfile(log, f"{target}{end}")
        return state() == before
    return False


def _observation(wanted: str, row: ForeignRecord) -> Item:
    if row.text("deleted_at"):
        return "It was deleted."
    if (project := row.text("project")).casefold() != wanted.strip().casefold():
        owner = f"the project {project[:100]!r}" if project else "no project"
        return f"It belongs to {owner}, not {wanted!r}. `--project {shlex.quote(project[:100])}` imports it."
    title, content, kind = row.text("title"), row.text("content"), row.word("type")
    if len(title) > LIMITS["title"] or not content:
        title, content = "", f"{title}\n\n{content}"
    try:
        category = _CATEGORIES.get(kind) or category_named(kind)
    except UptakeError:
        category = None
    draft = LessonDraft(
        content,
        title,
        category=category,
        tags=[] if kind in _UNTYPED else [kind],
        topic=row.text("topic_key"),
        scope=PERSONAL if row.word("scope") == PERSONAL else PROJECT,
        source=TOOL,
    )
    origin = f"observation {row.text('id')}, of session {row.text('session_id') or 'unknown'}"
    return ImportedLesson(draft, row.time("created_at"), origin, row.time("updated_at"))
