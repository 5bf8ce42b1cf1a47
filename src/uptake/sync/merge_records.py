"""Take in records that another store made. They are checked and redacted like anything from outside."""

from __future__ import annotations

import os
import sqlite3
from collections import Counter
from functools import cache, lru_cache
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from uptake.core.errors import UptakeError
from uptake.core.plain_text import clean, count, first_few, storable
from uptake.core.redaction import redact
from uptake.lessons import drafts, edit
from uptake.lessons.already_loaded import has_mark
from uptake.lessons.curation.circles import break_circles
from uptake.project import Project
from uptake.store import cards, foreign_purges, lessons, records, state
from uptake.store.lesson_fields import DEFAULTS, FIELDS, ORIGINAL, updated
from uptake.store.lessons import PREFIXES, Lesson, LessonStatus, Revision
from uptake.store.records import KINDS, LESSON, TOMBSTONE, Fields
from uptake.sync.git import successors

USAGE = "usage"  # what one store has found out about a lesson, outside its revisions
_Id = Annotated[str, Meta(pattern=r"^[0-9a-f]{32}\Z")]
_Time = Annotated[float, Meta(ge=0, le=1e11)]
_Label = Annotated[str, Meta(max_length=1000)]
_TYPES = {"TEXT": str, "REAL": _Time, "INTEGER": Annotated[int, Meta(ge=-(2**53), le=2**53)]}
_PROSE = frozenset("text quote answer feedback hindsight summary learned next reason".split())
_note = lru_cache(maxsize=64)(clean)  # most say "added"


class _Envelope(msgspec.Struct, kw_only=True):
    """What a revision has beside its fields."""

    id: _Id
    handle: _Label = ""
    at: _Time
    source: _Label
    session: _Label | None = None
    project: _Label = ""
    borrowed: bool = False
    revision: _Id
    parent: _Id | None = None
    joins: list[_Id] = []
    revised_at: _Time
    actor: _Label
    note: _Label


_STRICTER: dict[str, Any] = {"status": LessonStatus, "categorised_by": _Label, "merged_into": _Id | None}
_Revision: Any = msgspec.defstruct(
    "Revision",
    [
        (name, _STRICTER.get(name, field.form), msgspec.NODEFAULT if field.required else field.default)
        for name, field in FIELDS.items()
    ],
    bases=(_Envelope,),
    kw_only=True,
)


class _Usage(msgspec.Struct):
    lesson: _Id
    cues: str | None = None
    used_at: _Time | None = None


class Unusable(Exception):
    """A record that cannot be taken in, and why."""


class RecordMerger:
    """For one store. Call `take` within its transactions, and `finish` outside them."""

    def __init__(self, project: Project, scope: str, now: float) -> None:
        self.project, self.scope, self.now = project, scope, now
        self.store = project.store_for(scope)
        self.taken: Counter[str] = Counter()  # by kind; a lesson counts when its first revision comes
        self.origins: dict[str, str] = {}  # those made for the revisions that came in
        self._retired: set[str] = set()
        self._spared: list[str] = []  # handles
        self._columns = cache(lambda kind: records.columns(self.store, kind))
        self._shape = cache(self._shape_of)

    def take(self, kind: str, given: Fields, is_own: bool = False) -> bool:
        """False if it is no news. A tombstone erases a lesson only if it is surely the person's own."""
        if kind not in KINDS and kind != USAGE:
            raise Unusable(f"Its type {kind[:40]!r} is unknown. A newer uptake may read it.")
        try:
            if kind == LESSON:
                return self._take_revision(given)
            if kind == USAGE:
                return self._take_usage(msgspec.convert(given, _Usage))
            is_foreign_purge = kind == TOMBSTONE and not is_own
            is_news = self._take_foreign_purge(given) if is_foreign_purge else self._take_row(kind, given)
        except (ValueError, UptakeError, RecursionError) as error:
            raise Unusable(f"It is not a valid {kind}: {error}") from None
        except sqlite3.IntegrityError as error:
            missing = error.sqlite_errorcode == sqlite3.SQLITE_CONSTRAINT_FOREIGNKEY
            raise Unusable(
                f"What this {kind} belongs to is missing." if missing else f"It is not a valid {kind}."
            ) from None
        self.taken[kind] += is_news
        return is_news

    def finish(self) -> None:
        """Make the cards and carry out the purges that came in, also in a run that was cut short."""
        cards.add_missing(self.store)
        break_circles(self.store, sorted(self._retired), successors.read(self.project.root), self.now)
        if self._spared:
            self.project.warn(_spared_notice(self._spared))
            self._spared = []
        for lesson in lessons.purged_elsewhere(self.store):
            from uptake.wrapup.routes import update_files

            if lessons.find(self.store, lesson.id):
                placed = update_files.placed_with_duplicates(self.project, lesson)
                edit.purge(self.project, lesson, self.now)
                update_files.withdraw(self.project, placed)

    def _take_revision(self, record: Fields) -> bool:
        store, given = self.store, msgspec.convert(record, _Revision)
        if records.is_erased(store, given.id) or lessons.has_revision(store, given.revision):
            return False
        stated = _checked_fields(given, record)
        fields = updated(DEFAULTS, stated)
        lesson = Lesson(
            **fields,
            id=given.id,
            handle=records.free_handle(store, "lesson", PREFIXES[self.scope], given.id, given.handle),
            at=given.at,
            source=storable(given.source),
            session=given.session and storable(given.session),
            project=storable(given.project),
            borrowed=given.borrowed,
        )
        revision = Revision(
            id=given.revision,
            lesson=given.id,
            parent=given.parent,
            joins=" ".join(given.joins),
            at=given.revised_at,
            actor=storable(given.actor),
            note=_note(given.note),
            stated=stated,
            fields=fields,
        )
        is_new = lessons.receive(store, lesson, revision, self.now)
        self.taken[LESSON if is_new else "revision"] += 1
        if lesson.status not in edit.UNKEPT:
            key = edit.origin_key(lesson.content)
            lessons.add_origin(store, key, lesson.id)
            self.origins[key] = lesson.id
        if lesson.status in (LessonStatus.MERGED, LessonStatus.ARCHIVED):
            self._retired.add(lesson.id)
        return True

    def _take_foreign_purge(self, given: Fields) -> bool:
        """The lesson is archived, once: if the person restores it, it stays."""
        store, id = self.store, msgspec.convert(given, self._shape(TOMBSTONE)).id
        if records.is_erased(store, id) or foreign_purges.is_noted(store, id):
            return False
        lesson = lessons.find(store, id)
        foreign_purges.note(store, id, kept=lesson is not None)
        if lesson is None:
            return self._take_row(TOMBSTONE, given)
        if lesson.status == LessonStatus.ACTIVE:
            archived = LessonStatus.ARCHIVED
            lessons.revise(store, lesson, foreign_purges.ACTOR, "purged elsewhere", self.now, status=archived)
            if not self._spared:
                text = f"uptake archived {lesson.handle}, and any other lesson that was purged elsewhere."
                state.tell(store, None, f"{text} `uptake recall --status archived` lists them.", self.now)
            self._spared.append(lesson.handle)
        return True

    def _take_usage(self, given: _Usage) -> bool:
        lesson = lessons.find(self.store, given.lesson)
        if lesson is None:
            return False
        has_cues = given.cues is not None and lesson.cues is None
        # Taking in its revisions has just counted as a use, which it was not.
        is_later = (given.used_at or 0) > (0 if lesson.used_at == self.now else lesson.used_at or 0)
        if has_cues:
            lessons.set_cues(self.store, lesson, clean(given.cues or ""))
        if is_later:
            lessons.note_use(self.store, [lesson], given.used_at or 0)
        return has_cues or is_later

    def _take_row(self, kind: str, given: Fields) -> bool:
        checked = msgspec.structs.asdict(msgspec.convert(given, self._shape(kind)))
        row = {
            name: _cleaned(kind, name, value) for name, value in checked.items() if value is not msgspec.UNSET
        }
        if kind != TOMBSTONE and row.get("lesson") and records.is_erased(self.store, row["lesson"]):
            if kind == "closing":
                row |= {"learned": None, "lesson": None}
            elif kind != "origin":
                return False
        if kind == "placement" and not self._is_placed(row):
            raise Unusable("The file that the lesson was written to does not have it here.")
        return records.put(self.store, kind, row)

    def _shape_of(self, kind: str) -> Any:
        fields: list[Any] = []
        for name, column in self._columns(kind).items():
            form: Any = _Id if name == "id" and kind != "session" else _TYPES[column.type]
            form = KINDS[kind].as_json.get(name, form)
            fields.append(
                (name, form) if column.required else (name, form | None | msgspec.UnsetType, msgspec.UNSET)
            )
        return msgspec.defstruct(kind, fields, kw_only=True)

    def _is_placed(self, row: Fields) -> bool:
        """A record must not lead uptake to edit just any file."""
        paths = [row["path"], *filter(None, [row.get("overflow")])]
        inside = all(self.project.repo.relative(os.path.join(self.project.root, path)) for path in paths)
        return inside or (len(paths) == 1 and has_mark(row["path"], row["marker"]))


def _spared_notice(handles: list[str]) -> str:
    return (
        f"Archived {count(len(handles), 'lesson')} that had been purged elsewhere: {first_few(handles, 10)}. "
        "`uptake restore ID` brings one back, and `uptake forget ID --purge` erases it here too."
    )


def _checked_fields(given: _Envelope, record: Fields) -> Fields:
    """A newer field that the record lacks stays out, so that the revision leaves it as it was."""
    fields = drafts.cleaned(
        {name: getattr(given, name) for name in FIELDS if name in ORIGINAL or name in record}
    )
    fields["anchors"] = drafts.checked_anchors(fields["anchors"])
    fields["category"] = drafts.category_named(fields["category"] or "")
    fields["categorised_by"] = storable(fields["categorised_by"])
    return fields | drafts.unknown_fields(record)


def _cleaned(kind: str, name: str, value: Any) -> Any:
    if isinstance(value, dict):
        return {storable(key): _cleaned(kind, name, item) for key, item in value.items()}
    if isinstance(value, list):
        return [_cleaned(kind, name, item) for item in value]
    if not isinstance(value, str):
        return value
    if name == "code":  # nobody typed it, so a <private> in it is only code
        return redact(storable(value))
    is_prose = name in _PROSE or (kind, name) in (
        ("question", "key"),
        ("signal", "detail"),
        ("proposal", "parts"),
    )
    return clean(value) if is_prose else storable(value)
