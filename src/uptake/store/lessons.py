"""Lessons and their revisions. Nothing is overwritten: every change is a new revision."""

from __future__ import annotations

import json
from enum import StrEnum

from uptake.core.errors import UptakeError
from uptake.core.ids import fingerprint, id_after, new_id
from uptake.core.plain_text import storable
from uptake.core.record import Record
from uptake.store import sessions
from uptake.store.lesson_fields import DEFAULTS, SEARCHED, TEXT, flat, updated

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Iterable, Iterator
    from typing import Any

    from uptake.core.anchor import Anchor
    from uptake.store.database import Store

CATEGORIES = (
    "architecture_patterns",
    "gotchas",
    "best_practices",
    "technical_debt",
    "performance_insights",
    "security",
)
PROJECT, PERSONAL = "project", "personal"
RULES = "rules"
GIT, POSTGRES = "git", "postgres"  # the source of a lesson that somebody else has shared
PREFIXES = {PROJECT: "l", PERSONAL: "p"}
_AS_JSON = [name for name, default in DEFAULTS.items() if isinstance(default, list | dict)]
_BATCH = 1000
_as_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
LONG = 1500  # characters. A longer lesson is indexed as a document, and arrives as its gist
PINNED = "pinned"  # the tag of a lesson that is in every briefing


class LessonStatus(StrEnum):
    """Only an active lesson reaches the agent. The last three come from a wrap-up."""

    ACTIVE = "active"
    ARCHIVED = "archived"
    MERGED = "merged"
    PROPOSED = "proposed"
    NOTED = "noted"
    REJECTED = "rejected"


class Lesson(Record):
    n: int = 0
    id: str = ""
    handle: str = ""
    at: float
    source: str
    session: str | None = None
    project: str = ""
    borrowed: bool = False
    head: str = ""
    other_heads: str = ""
    contested: bool = False
    revised_at: float = 0
    status: LessonStatus = LessonStatus.ACTIVE
    content: str
    title: str | None = None
    context: str | None = None
    category: str
    categorised_by: str
    tags: list[str]
    topic: str | None = None
    anchors: list[Anchor]
    merged_into: str | None = None
    source_file: str | None = None  # the file of the repository that it was imported from
    enforce: dict[str, str] = DEFAULTS["enforce"]  # its check, which `checks.check.check_of` reads
    unknown: dict[str, Any] = DEFAULTS["unknown"]  # a newer version's fields, only kept and passed on
    digest: str = ""
    cues: str | None = None
    gist: str | None = None  # of a long one
    mentions: str | None = None  # JSON. None until they have been looked for
    used_at: float | None = None
    used_session: int = 0
    arrived_at: float | None = None  # if it was written elsewhere

    @property
    def fields(self) -> dict[str, Any]:
        """Those that revisions change."""
        return {name: getattr(self, name) for name in DEFAULTS}

    @property
    def scope(self) -> str:
        return PERSONAL if self.handle.startswith(PREFIXES[PERSONAL]) else PROJECT

    @property
    def subject(self) -> str:
        """The words that say what it is about."""
        return " ".join([self.title or "", self.content, *self.tags])

    @property
    def is_long(self) -> bool:
        return len(self.content) + len(self.context or "") > LONG

    @property
    def mentioned(self) -> list[str]:
        """The files and symbols that it names, as PATH[::SYMBOL]."""
        return json.loads(self.mentions or "[]")  # type: ignore[no-any-return]

    @property
    def places(self) -> list[str]:
        """Its anchors, as people type them."""
        return ["::".join(filter(None, (anchor["path"], anchor.get("symbol")))) for anchor in self.anchors]


_STORED = [name for name in Lesson.__annotations__ if name != "n"]
_INSERT = f"INSERT INTO lesson ({', '.join(_STORED)}) VALUES ({', '.join('?' * len(_STORED))})"


class Revision(Record):
    id: str
    lesson: str
    parent: str | None
    joins: str = ""
    at: float
    actor: str
    note: str
    stated: dict[str, Any]  # flat, as its author wrote it: an older version leaves out newer fields
    fields: dict[str, Any]  # as `Lesson.fields`. What it leaves out is its parent's, or the default


def from_row(row: sqlite3.Row) -> Lesson:
    return Lesson(**{**row, **{name: json.loads(row[name]) for name in _AS_JSON}})


def _select(store: Store, clauses: str, *values: object) -> list[Lesson]:
    return [from_row(row) for row in store.rows(f"SELECT lesson.* FROM lesson {clauses}", *values)]


def find(store: Store, name: str) -> Lesson | None:
    """By handle, in any letter case and with or without its prefix, or by id."""
    name = storable(name).strip().lower()
    return next(iter(_select(store, "WHERE handle IN (?1, 'l-' || ?1, 'p-' || ?1) OR id = ?1", name)), None)


def numbered(store: Store, numbers: Iterable[int]) -> list[Lesson]:
    """In the order given."""
    return _select(
        store,
        "JOIN json_each(?) AS wanted ON n = wanted.value ORDER BY wanted.key",
        json.dumps(list(numbers)),
    )


def every(store: Store, status: LessonStatus | None = LessonStatus.ACTIVE) -> Iterator[Lesson]:
    """Oldest first, read in batches so that no writer waits for long."""
    reached = 0
    where = "WHERE n > ? AND status = coalesce(?, status) ORDER BY n LIMIT ?"
    while batch := _select(store, where, reached, status, _BATCH):
        yield from batch
        reached = batch[-1].n


def on_topic(store: Store, topic: str) -> Lesson | None:
    where = "WHERE topic = ? AND NOT borrowed ORDER BY status = 'active' DESC, revised_at DESC LIMIT 1"
    return next(iter(_select(store, where, topic)), None)


def with_content(store: Store, content: str) -> Lesson | None:
    where = "WHERE digest = ? AND content = ? AND NOT borrowed ORDER BY status = 'active' DESC LIMIT 1"
    return _if_any(store, where, fingerprint(content.encode()), content)


def _if_any(store: Store, clauses: str, *values: object) -> Lesson | None:
    """For one that is seldom there: a query for all columns is slow even when it finds no row."""
    is_there = store.row(f"SELECT 1 FROM lesson {clauses}", *values)
    return next(iter(_select(store, clauses, *values)), None) if is_there else None


def merged_into(store: Store, lesson: Lesson) -> list[Lesson]:
    return _select(store, "WHERE merged_into = ? ORDER BY n", lesson.id)


def with_duplicates(store: Store, lesson: Lesson) -> list[Lesson]:
    """Each comes after the one that it was merged into. A sync can leave merges in a circle."""
    found = [lesson]
    for each in found:
        found += [twin for twin in merged_into(store, each) if twin.id != lesson.id]
    return found


def add(store: Store, lesson: Lesson, scope: str, actor: str, note: str = "added") -> Lesson:
    """Store a new lesson, whose text has been through `lessons.drafts`."""
    lesson.revised_at = lesson.revised_at or lesson.at
    lesson.id, lesson.head = lesson.id or new_id(lesson.at), id_after(lesson.head, lesson.revised_at)
    lesson.other_heads, lesson.contested = "", False
    with store.writing():
        lesson.handle = store.new_handle("lesson", PREFIXES[scope], lesson.id)
        _insert(store, lesson)
        _add_revision(store, revision_of(lesson, None, actor, note))
    return lesson


def _insert(store: Store, lesson: Lesson) -> None:
    from uptake.store.lesson_indexing import derive, read_afresh

    lesson.digest, lesson.used_session = fingerprint(lesson.content.encode()), sessions.latest_number(store)
    read_afresh(lesson)
    lesson.n = store.execute(_INSERT, [*_columns(lesson, _STORED).values()]).lastrowid or 0
    derive(store, lesson, None)


def index_afresh(store: Store, lesson: Lesson) -> None:
    """For a long one that was stored before they had gists."""
    from uptake.store.lesson_indexing import read_afresh, set_derived

    for before in numbered(store, [lesson.n]):
        read_afresh(after := before.but())
        set_derived(store, after, gist=after.gist)


def revise(store: Store, lesson: Lesson, actor: str, note: str, now: float, **changes: object) -> Lesson:
    """The lesson as it now stands. Changes that change nothing add no revision.

    Giving the content, even as it is, settles a contested lesson.
    """
    if misspelt := changes.keys() - DEFAULTS.keys():
        raise TypeError(f"A revision has no field {min(misspelt)!r}.")
    with store.writing():
        before = find(store, lesson.id)  # another process may have revised it
        if before is None:
            raise UptakeError("not_found", f"{lesson.handle} was erased meanwhile.", "Remember it afresh.")
        settles = before.contested and "content" in changes
        if not settles and all(getattr(before, name) == value for name, value in changes.items()):
            return before
        joins = before.other_heads if settles or not before.contested else ""
        after = before.but(**changes, head=id_after(max([before.head, *joins.split()]), now), revised_at=now)
        if joins:
            after.other_heads, after.contested = "", False
        _add_revision(store, revision_of(after, before.head, actor, note).but(joins=joins))
        _update(store, before, after, now)
    return after


def receive(store: Store, lesson: Lesson, revision: Revision, now: float) -> bool:
    """Take in a revision from elsewhere, with the lesson as it left it. True if the lesson is new."""
    from uptake.store.revision_merge import outcome

    with store.writing():
        _add_revision(store, revision)
        before = _if_any(store, "WHERE id = ?", lesson.id)
        if before is None:
            _insert(store, lesson.but(head=revision.id, revised_at=revision.at, arrived_at=now))
            return True
        history = revisions(store, before)
        merged = outcome(history)
        after = before.but(
            **merged.fields,
            head=merged.heads[0],
            other_heads=" ".join(merged.heads[1:]),
            contested=bool(merged.rivals),
            revised_at=history[-1].at,
        )
        _update(store, before, after, now)
    return False


def has_revision(store: Store, id: str) -> bool:
    return bool(store.row("SELECT 1 FROM revision WHERE id = ?", id))


def _update(store: Store, before: Lesson, after: Lesson, now: float) -> None:
    from uptake.store.lesson_indexing import derive, read_afresh

    after.digest = fingerprint(after.content.encode())
    after.cues = before.cues if after.digest == before.digest else None
    if after.digest != before.digest or after.status != before.status:
        after.used_at, after.used_session = now, sessions.latest_number(store)
    if any(getattr(before, name) != getattr(after, name) for name in (*TEXT, "anchors")):
        read_afresh(after)
        store.run("DELETE FROM mention WHERE lesson = ?", after.n)
        if after.is_long and after.cues is not None:  # a model's gist stands as long as its cues
            after.gist = before.gist or after.gist
    kept = ("head", "other_heads", "contested", "revised_at", "used_at", "used_session")
    columns = _columns(after, (*DEFAULTS, *kept, "digest", "cues", "gist", "mentions"))
    assignments = ", ".join(f"{name} = ?" for name in columns)
    store.run(f"UPDATE lesson SET {assignments} WHERE n = ?", *columns.values(), after.n)
    if any(getattr(before, name) != getattr(after, name) for name in SEARCHED):
        derive(store, after, before)


def contested(store: Store) -> list[Lesson]:
    return _select(store, "WHERE contested AND status = 'active' ORDER BY n")


def placed(store: Store) -> list[Lesson]:
    """Those that stand in one of the person's files."""
    return _select(store, "WHERE handle IN (SELECT marker FROM placement) ORDER BY n")


def purged_elsewhere(store: Store) -> list[Lesson]:
    """Those that are still here, though their tombstone has come."""
    return _select(store, "JOIN tombstone USING (id)")


def rivals(store: Store, lesson: Lesson) -> list[Revision]:
    """Other texts that were written at the same time as the one in force."""
    from uptake.store.revision_merge import outcome

    return outcome(revisions(store, lesson)).rivals if lesson.contested else []


def set_cues(store: Store, lesson: Lesson, cues: str, gist: str = "") -> None:
    """Without a `gist`, a long lesson keeps the one that it has."""
    from uptake.store.lesson_indexing import set_derived

    with store.writing():
        for before in _select(store, "WHERE n = ? AND digest = ?", lesson.n, lesson.digest):
            set_derived(store, before, cues=cues, gist=gist if gist and before.gist else before.gist)


def unprepared(store: Store, limit: int) -> list[Lesson]:
    return _select(store, "WHERE status = 'active' AND cues IS NULL ORDER BY at DESC LIMIT ?", limit)


def note_use(store: Store, used: Iterable[Lesson], now: float) -> None:
    numbers = json.dumps([lesson.n for lesson in used])
    sql = "UPDATE lesson SET used_at = ?, used_session = ? WHERE n IN (SELECT value FROM json_each(?))"
    store.run(sql, now, sessions.latest_number(store), numbers)


def note_arrival(store: Store, lesson: Lesson, now: float) -> None:
    """For one that is dated by when it was written, and could not be used here until now."""
    store.run("UPDATE lesson SET arrived_at = ? WHERE n = ?", now, lesson.n)


def revisions(store: Store, lesson: Lesson) -> list[Revision]:
    """Oldest first."""
    found: dict[str, Revision] = {}
    for row in store.rows("SELECT * FROM revision WHERE lesson = ? ORDER BY id", lesson.id):
        parent, stated = found.get(row["parent"]), json.loads(row["fields"])
        fields = updated(parent.fields if parent else DEFAULTS, stated)
        found[row["id"]] = Revision(**{**row, "stated": stated, "fields": fields})
    return list(found.values())


def add_evidence(store: Store, lesson: Lesson, source: str, text: str, now: float) -> None:
    fields = {"id": new_id(now), "lesson": lesson.id, "at": now, "source": source, "text": text}
    store.insert("evidence", fields, "IGNORE")


def evidence(store: Store, lesson: Lesson) -> list[dict[str, Any]]:
    return [
        dict(row)
        for row in store.rows("SELECT at, source, text FROM evidence WHERE lesson = ? ORDER BY at", lesson.id)
    ]


def add_origin(store: Store, key: str, lesson: str) -> None:
    store.run("INSERT OR IGNORE INTO origin (key, lesson) VALUES (?, ?)", key, lesson)


def origin(store: Store, key: str) -> str | None:
    """The id of the lesson that was made from this, even if it has been purged."""
    id: str | None = store.value("SELECT lesson FROM origin WHERE key = ?", key)
    return id


def _columns(lesson: Lesson, names: Iterable[str]) -> dict[str, object]:
    values = {name: getattr(lesson, name) for name in names}
    return values | {name: _as_json(values[name]) for name in _AS_JSON}


def revision_of(lesson: Lesson, parent: str | None, actor: str, note: str) -> Revision:
    """The one that leaves the lesson as it is here."""
    fields = lesson.fields
    return Revision(
        id=lesson.head,
        lesson=lesson.id,
        parent=parent,
        at=lesson.revised_at,
        actor=actor,
        note=note,
        stated=flat(fields),
        fields=fields,
    )


def _add_revision(store: Store, revision: Revision) -> None:
    row = dict(vars(revision))
    row["fields"] = _as_json(row.pop("stated"))
    store.insert("revision", row)
