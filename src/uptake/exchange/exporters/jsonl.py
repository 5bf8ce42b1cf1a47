"""uptake's own export: the whole record as JSON Lines, under a header that names the version."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

import msgspec

from uptake.core.errors import UptakeError
from uptake.core.times import timestamp
from uptake.project import Project
from uptake.store import lessons, records
from uptake.store.lessons import PERSONAL, PROJECT
from uptake.store.records import Fields
from uptake.sync.merge_records import USAGE, RecordMerger, Unusable

FORMAT, VERSION = "uptake-export", 1


def lines(project: Project, now: float) -> Iterator[tuple[str, bytes]]:
    """Each line, with the kind of its record."""
    header = {"type": FORMAT, "version": VERSION, "project": project.name, "exported_at": timestamp(now)}
    yield FORMAT, msgspec.json.encode(header) + b"\n"
    # Not `project.stores`, which would leave out a damaged personal store with only a warning.
    for scope in (PROJECT, PERSONAL) if project.has_personal_store else (PROJECT,):
        for kind, fields in _records(project, scope):
            yield kind, msgspec.json.encode({"type": kind, "scope": scope, **fields}) + b"\n"


def _records(project: Project, scope: str) -> Iterator[tuple[str, Fields]]:
    store = project.store_for(scope)
    yield from records.every(store)
    for lesson in lessons.every(store, None):
        if lesson.cues is not None or lesson.used_at:
            yield USAGE, {"lesson": lesson.id, "cues": lesson.cues, "used_at": lesson.used_at}


def is_header(row: Fields) -> bool:
    if row.get("type") != FORMAT:
        return False
    if not isinstance(version := row.get("version"), int | float):
        raise UptakeError("bad_source", "This export's version is not a number.", "Export it again.")
    if version > VERSION:
        raise UptakeError("export_too_new", "This export was written by a newer uptake.", "Upgrade uptake.")
    return True


class Restoring:
    """Takes an export's records, each into the store of its scope."""

    def __init__(self, project: Project, now: float) -> None:
        self.project, self.now = project, now
        self.mergers: dict[str, RecordMerger] = {}

    def _merger_for(self, row: Fields) -> RecordMerger:
        scope = row.get("scope")
        if scope not in (PROJECT, PERSONAL):
            raise Unusable("It names no scope.")
        if scope not in self.mergers:
            self.mergers[scope] = RecordMerger(self.project, scope, self.now)
        return self.mergers[scope]

    def take(self, row: Fields) -> bool:
        """False if it is no news. Raises `Unusable`."""
        merger, kind = self._merger_for(row), str(row.get("type"))
        # A lesson has just brought its own origin along.
        made_for = merger.origins.pop(str(row.get("key")), None) if kind == "origin" else None
        return bool(made_for and made_for == row.get("lesson")) or merger.take(kind, row)

    def finish(self) -> None:
        for merger in self.mergers.values():
            merger.finish()

    @property
    def taken(self) -> Counter[str]:
        return sum((merger.taken for merger in self.mergers.values()), Counter())
