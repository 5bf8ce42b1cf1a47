"""Engram: the observations in its database, its export or the chunks that it commits."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import sqlite3
import tempfile
from contextlib import closing, suppress
from functools import lru_cache
from pathlib import Path

from uptake.core import git_remote
from uptake.core.errors import UptakeError
from uptake.core.files import read_bytes
from uptake.core.parsing import parse_json
from uptake.exchange.exporters.engram import OUR_SESSION, WHERE, title_for
from uptake.exchange.importers.fields import ForeignRecord
from uptake.exchange.importers.input_file import InputFile, each_of, opened
from uptake.exchange.importers.items import Entries, ImportedLesson, Item, attempted
from uptake.lessons.drafts import LIMITS, LessonDraft, category_named
from uptake.store.lessons import PERSONAL, PROJECT

TOOL = "engram"
_CATEGORIES = {"bugfix": "gotchas", "decision": "architecture_patterns"}
_UNTYPED = ("manual", "learning")  # what Engram and LCS put when no type is given
_SESSION, _PROMPT = "A session is not a lesson.", "A prompt is not a lesson."
_TRIES = 5
_CONFIG = ".engram/config.json"
_DELETED = "deleted"  # sorts after any time


def is_export(document: ForeignRecord) -> bool:
    return document.has("observations") or document.has("exported_at", "sessions")


def read_export(source: InputFile) -> Entries:
    document, wanted, latest = source.document, _wanted(source), _latest_beside(source)

    def observation(row: ForeignRecord) -> Item:
        changed = latest.get(row.text("sync_id"), "")
        if changed == _DELETED:
            return "It was deleted."
        return "Another chunk has a later version." if changed > _changed(row) else _observation(wanted, row)

    yield from each_of("observations", document.get("observations"), observation)
    yield from each_of("sessions", document.get("sessions"), lambda _: _SESSION)
    yield from each_of("prompts", document.get("prompts"), lambda _: _PROMPT)


def _wanted(source: InputFile) -> list[str]:
    """The project's names. Engram goes by its own setting, then by the remote, then by the folder."""
    if source.wanted is not None or source.project is None:
        return [(source.wanted or "").strip()]
    project, pinned = source.project, ""
    with suppress(ValueError):
        pinned = ForeignRecord(parse_json(read_bytes(project.root, _CONFIG) or b"")).text("project_name")
    remote = git_remote.url(project.root).rstrip("/")
    return list(filter(None, (pinned, re.split("[/:]", remote)[-1].removesuffix(".git"), project.name)))


def _latest_beside(source: InputFile) -> dict[str, str]:
    """Chunks are named by their digests, and an edit or a deletion comes in a new one."""
    if not source.path or source.path.parent.name != "chunks":
        return {}
    return _latest_in(tuple(sorted(filter(os.path.isfile, source.path.absolute().parent.glob("*.jsonl.gz")))))


@lru_cache(maxsize=1)
def _latest_in(chunks: tuple[Path, ...]) -> dict[str, str]:
    """When each observation last changed."""
    latest: dict[str, str] = {}
    for path in chunks:
        # A damaged one is named when its own turn comes.
        with suppress(ValueError, TypeError, OSError, UptakeError), opened(path) as chunk:
            for row in map(ForeignRecord, chunk.document.get("observations") or ()):
                latest[row.text("sync_id")] = max(latest.get(row.text("sync_id"), ""), _changed(row))
            for change in map(ForeignRecord, chunk.document.get("mutations") or ()):
                if (change.word("entity"), change.word("op")) == ("observation", "delete"):
                    latest[change.text("entity_key")] = _DELETED
    return {id: changed for id, changed in latest.items() if id}


def _changed(row: ForeignRecord) -> str:
    return _DELETED if row.text("deleted_at") else row.text("updated_at").replace("T", " ")


def read_database(source: InputFile) -> Entries:
    wanted = _wanted(source)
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
                    attempted(_observation, wanted, ForeignRecord(dict(row))),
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


def _observation(wanted: list[str], row: ForeignRecord) -> Item:
    if row.text("deleted_at"):
        return "It was deleted."
    if (project := row.text("project")).casefold() not in map(str.casefold, wanted):
        owner = f"the project {project[:100]!r}" if project else "no project"
        option = f"--project {shlex.quote(project[:100])}"
        return f"It belongs to {owner}, not {wanted[0]!r}. `{option}` imports it."
    title, content, kind = row.text("title"), row.text("content"), row.word("type")
    whole, where = content, ""
    if row.text("session_id").startswith(OUR_SESSION):
        said, found, rest = content.rpartition(WHERE)
        if found and len(rest) <= LIMITS["context"]:
            content, where = said, rest
        title = "" if title == title_for(content) else title
    if len(title) > LIMITS["title"] or not content:
        title, content = "", f"{title}\n\n{content}"
    try:
        category = _CATEGORIES.get(kind) or category_named(kind)
    except UptakeError:
        category = None
    draft = LessonDraft(
        content,
        title,
        where,
        category=category,
        tags=[] if kind in _UNTYPED else [kind],
        topic=row.text("topic_key"),
        scope=PERSONAL if row.word("scope") == PERSONAL else PROJECT,
        source=TOOL,
    )
    origin = f"observation {row.text('id')}, of session {row.text('session_id') or 'unknown'}"
    return ImportedLesson(
        draft, row.time("created_at"), origin, row.time("updated_at"), whole=whole if where else ""
    )
