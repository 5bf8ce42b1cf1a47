"""Pull and push one store's records. Each batch is saved with its bookmark, so a run can end anywhere."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import msgspec

from uptake.project.person import Person
from uptake.store import foreign_purges, lessons, outbox, state
from uptake.store.database import Store
from uptake.store.followed import UNSHARED
from uptake.store.lesson_fields import RESERVED
from uptake.store.lessons import PERSONAL, POSTGRES, LessonStatus
from uptake.store.records import KINDS, LESSON, TOMBSTONE, Fields, subject_of
from uptake.sync.merge_records import RecordMerger, Unusable
from uptake.sync.postgres.tables import Fetched, Place, Row, Table
from uptake.sync.postgres.withdrawn import fit_to_share

_BATCH = 500  # in one transaction, so that no hook is locked out for long
_BOOKMARKS = "postgres"
_BY = "by"  # in a tombstone: who purged. Version 0.1.0 does not say, and passes on other people's purges
_Record = tuple[str, Fields]


@dataclass
class SyncTally:
    pushed: int = 0
    pulled: int = 0
    skipped: Counter[str] = field(default_factory=Counter)  # by reason
    progress: Callable[[int, int], None] = lambda done, total: None


@dataclass
class Stream:
    """One store's link to the server."""

    merger: RecordMerger
    name: str  # the repository, or "" for personal lessons
    shared: Table | None
    own: Table | None
    other_repositories: bool
    run: str
    tally: SyncTally

    @property
    def store(self) -> Store:
        return self.merger.store

    @cached_property
    def _signature(self) -> str:
        """It tells apart people who share a role."""
        return hashlib.sha256(Person(self.merger.project.repo).address.encode()).hexdigest()[:16]

    def sync(self) -> None:
        self._check_bookmarks()
        # Pushes go to the shared table first, so all that an own row refers to has settled by then.
        own_end = self.own.settled() if self.own else None
        shared_end = self.shared.settled() if self.shared else 0
        if self.shared:
            self._pull(self.shared, None, shared_end)
        if self.own:
            self._pull(self.own, self.name, None if shared_end is None else own_end)
        self.merger.finish()
        self._push()

    def _check_bookmarks(self) -> None:
        """Start over with other settings, another server, or one that was restored from a backup."""
        tables = {table.name: table for table in (self.shared, self.own) if table}
        setting = [self.name, self.other_repositories, *tables]
        saved = state.get(self.store, _BOOKMARKS, {})
        witnesses = [
            (tables.get(key.partition(" ")[2]), row) for key, row in saved.items() if key != "setting"
        ]
        if saved.get("setting") != setting or not all(
            table and table.has(Place(*row)) for table, row in witnesses
        ):
            with self.store.writing():
                outbox.start_over(self.store)
                state.put(self.store, _BOOKMARKS, {"setting": setting})

    def _bookmark(self, key: str, place: Place) -> None:
        state.put(self.store, _BOOKMARKS, state.get(self.store, _BOOKMARKS) | {key: place})

    def _pull(self, table: Table, stream: str | None, end: int | None) -> None:
        """With no `end` it takes what has committed so far, and reads that again next time."""
        key = f"pulled {table.name}"
        start = reached = state.get(self.store, _BOOKMARKS).get(key, [0])[0]
        while rows := table.after(reached, end, stream, self.run, _BATCH):
            with self.store.writing():
                if table is self.shared:
                    self._queue_retirements(rows)
                with outbox.bypassed(self.store):
                    for row in rows:
                        try:
                            self.tally.pulled += self._take(row, table is self.shared)
                        except Unusable as error:
                            self.tally.skipped[str(error)] += 1
                reached = rows[-1].n
                if end is not None:
                    self._bookmark(key, Place(*rows[-1][:3]))
            self.tally.progress(reached - start, (end or reached) - start)

    def _queue_retirements(self, rows: list[Fetched]) -> None:
        """A lesson that was forgotten here was held back. Once another store sends it, that is news."""
        for id in {row.subject for row in rows if row.subject and row.body and row.kind == LESSON}:
            if (known := lessons.find(self.store, id)) and known.status != LessonStatus.ACTIVE:
                outbox.add_history(self.store, id)

    def _take(self, row: Fetched, is_shared: bool) -> bool:
        if row.body is None:
            return False
        try:
            fields = msgspec.json.decode(row.body, type=Fields)
        except (ValueError, RecursionError):
            raise Unusable("It is not a JSON object.") from None
        if is_shared:
            return self._take_shared(row, fields)
        return self.merger.take(row.kind, fields, is_own=_BY in fields or self.merger.scope == PERSONAL)

    def _take_shared(self, row: Fetched, fields: Fields) -> bool:
        """A lesson belongs to its repository: no other's revisions or purges reach it."""
        if row.kind not in (LESSON, TOMBSTONE):  # any member can write there
            raise Unusable("The shared table may hold only lessons.")
        known, is_foreign = lessons.find(self.store, str(fields.get("id"))), row.stream != self.name
        if known and is_foreign and not known.borrowed:
            return False
        if row.kind == TOMBSTONE:
            is_own = row.is_mine and fields.get(_BY) == self._signature
            return self.merger.take(row.kind, fields, is_own)
        if is_foreign and not known and (not self.other_repositories or fields.get("anchors")):
            return False
        # Only a lesson that they wrote themselves becomes one of a person's cards.
        source = fields.get("source") if row.is_mine and not is_foreign else POSTGRES
        is_news = self.merger.take(row.kind, fields | {"borrowed": is_foreign, "source": source})
        if known and known.borrowed and not is_foreign:  # this repository went by another name
            outbox.reclaim(self.store, known.id)
            return True
        return is_news

    def _push(self) -> None:
        total, done = outbox.size(self.store), 0
        while (batch := outbox.peek(self.store, _BATCH)).mark:
            shared, own = self._parted(batch.records)
            places = {}
            for table, records in ((self.shared, shared), (self.own, own)):
                if table and (added := table.add([self._row(*each, table) for each in records], self.run)):
                    self.tally.pushed += len(added)
                    places[f"pushed {table.name}"] = max(added)
            with self.store.writing():
                outbox.clear(self.store, batch.mark)
                for key, place in places.items():
                    self._bookmark(key, place)
            done += _BATCH
            self.tally.progress(min(done, total), total)

    def _parted(self, records: list[_Record]) -> tuple[list[_Record], list[_Record]]:
        """Those for the shared table, and those for the person's own. A tombstone goes to both."""
        shared: list[_Record] = []
        own: list[_Record] = []
        fit = self._fit_to_share({each["id"] for kind, each in records if kind == LESSON and _is_ours(each)})
        for kind, fields in records:
            if kind == TOMBSTONE:
                if not foreign_purges.stays_here(self.store, fields["id"]):
                    own.append(signed := (kind, fields | {_BY: self._signature}))
                    if self.shared and not self.shared.is_foreign(fields["id"], self.name):
                        shared.append(signed)
            elif kind == LESSON and _is_ours(fields) and fields["revision"] in fit:
                envelope = {name: value for name, value in fields.items() if name in RESERVED}
                shared.append((kind, fit[fields["revision"]] | envelope | {"session": None}))
            else:
                own.append((kind, fields))
        return shared, own

    def _fit_to_share(self, ids: set[str]) -> dict[str, Fields]:
        """What the members may see of these lessons' revisions."""
        if self.shared is None:
            return {}
        sent: dict[str, dict[str, Fields]] = {id: {} for id in ids}
        for id, body in self.shared.bodies(LESSON, list(ids), self.name):
            with suppress(ValueError, RecursionError, KeyError):  # any member can write there
                fields = msgspec.json.decode(body, type=Fields)
                sent[id][str(fields["revision"])] = fields
        fit: dict[str, Fields] = {}
        for lesson in filter(None, (lessons.find(self.store, id) for id in ids)):
            fit |= fit_to_share(self.store, lesson, sent[lesson.id])
        return fit

    def _row(self, kind: str, fields: Fields, table: Table) -> Row:
        names = ("id", "revision") if kind == LESSON else KINDS[kind].key + KINDS[kind].changes
        identity = [kind, self.name, *(fields[name] for name in names)]
        if kind == TOMBSTONE:
            # After another's purge, the person's own needs a row of its own to reach their other machines.
            earlier = table.bodies(TOMBSTONE, [fields["id"]], self.name)
            if any(self._signature not in body for _, body in earlier):
                identity.append(self._signature)
        return Row(
            digest=hashlib.sha256(msgspec.json.encode(identity)).hexdigest()[:32],
            stream=self.name,
            kind=kind,
            subject=subject_of(self.store, kind, fields),
            body=msgspec.json.encode(fields).decode(),
            erases=kind == TOMBSTONE or (kind == "signal" and not fields["text"]),
        )


def _is_ours(revision: Fields) -> bool:
    """What is done here to another repository's lesson stays here, as does what another's purge did."""
    return revision["source"] not in UNSHARED and bool(
        revision["approved"] and not revision["borrowed"] and revision["actor"] != foreign_purges.ACTOR
    )
