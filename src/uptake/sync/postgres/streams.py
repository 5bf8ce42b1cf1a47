"""Pull and push one store's records. Each batch is saved with its bookmark, so a run can end anywhere."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

import msgspec

from uptake.store import lessons, outbox, state
from uptake.store.database import Store
from uptake.store.lessons import POSTGRES
from uptake.store.records import KINDS, LESSON, TOMBSTONE, Fields, subject_of
from uptake.sync.merge_records import RecordMerger, Unusable
from uptake.sync.postgres.tables import Fetched, Place, Row, Table

_BATCH = 500  # in one transaction, so that no hook is locked out for long
_BOOKMARKS = "postgres"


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

    def _take(self, row: Fetched, is_shared: bool) -> bool:
        if row.body is None:
            return False
        try:
            fields = msgspec.json.decode(row.body, type=Fields)
        except (ValueError, RecursionError):
            raise Unusable("It is not a JSON object.") from None
        return self._take_shared(row, fields) if is_shared else self.merger.take(row.kind, fields)

    def _take_shared(self, row: Fetched, fields: Fields) -> bool:
        """A lesson belongs to its repository: no other's revisions or purges reach it."""
        if row.kind not in (LESSON, TOMBSTONE):  # any member can write there
            raise Unusable("The shared table may hold only lessons.")
        known, is_foreign = lessons.find(self.store, str(fields.get("id"))), row.stream != self.name
        if known and is_foreign and not known.borrowed:
            return False
        if row.kind == TOMBSTONE:
            return self.merger.take(row.kind, fields)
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
            # A tombstone goes to both tables.
            parted = [(each, self._is_shared(*each)) for each in batch.records]
            shared = [each for each, is_shared in parted if is_shared]
            own = [each for each, is_shared in parted if not is_shared or each[0] == TOMBSTONE]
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

    def _row(self, kind: str, fields: Fields, table: Table) -> Row:
        if table is self.shared and kind == LESSON:
            fields = fields | {"session": None}
        names = ("id", "revision") if kind == LESSON else KINDS[kind].key + KINDS[kind].changes
        identity = [kind, self.name, *(fields[name] for name in names)]
        return Row(
            digest=hashlib.sha256(msgspec.json.encode(identity)).hexdigest()[:32],
            stream=self.name,
            kind=kind,
            subject=subject_of(self.store, kind, fields),
            body=msgspec.json.encode(fields).decode(),
            erases=kind == TOMBSTONE or (kind == "signal" and not fields["text"]),
        )

    def _is_shared(self, kind: str, fields: Fields) -> bool:
        """What is done here to another repository's lesson stays here."""
        if self.shared is None or kind not in (LESSON, TOMBSTONE):
            return False
        if kind == TOMBSTONE:
            return not self.shared.is_foreign(fields["id"], self.name)
        is_ours = fields["approved"] and not fields["borrowed"]
        return is_ours and not outbox.was_personal(self.store, fields["id"], fields["revision"])
