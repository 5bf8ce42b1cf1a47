"""Erase lessons for good."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from uptake.store import cards, durable_copy, kept_files, lessons, proposals, search_index, signals, state
from uptake.store.database import Store
from uptake.store.lessons import Lesson
from uptake.store.signals import SignalState

_SENTENCE = re.compile(r"(?<=[.!?])\s+|\n+")
_TELLING = 5  # words: a shorter piece of a text may well be about something else
_NOTES = (  # with what takes the text's place
    ("closing", "summary", "(erased)"),
    ("closing", "learned", None),
    ("closing", "next", None),
    ("concern", "text", ""),
    ("refusal", "text", ""),
)


def _plain(text: str) -> str:
    return " " + " ".join(re.findall(r"\w+", text.casefold())) + " "


class Traces:
    """Where else a project's store has the words of some lessons: what was captured, and proposed from it."""

    def __init__(self, home: Store, store: Store, erased: Sequence[Lesson]) -> None:
        self.store = store
        self.lessons: set[str] = set()
        self.signals: set[str] = set()
        self.texts: set[str] = set()
        self.add(home, erased)

    def add(self, home: Store, erased: Sequence[Lesson]) -> None:
        for lesson in erased:
            proposal = proposals.find(self.store, lesson.id)
            ids = proposal.signals if proposal else []
            cited = [signal for id in ids if (signal := signals.find(self.store, id))]
            self.lessons.add(lesson.id)
            self.signals.update(signal.id for signal in cited)
            texts = [revision.fields["content"] for revision in lessons.revisions(home, lesson)]
            for text in texts + [signal.quote for signal in cited]:
                sentences = (each for each in _SENTENCE.split(text) if len(each.split()) >= _TELLING)
                self.texts.update(filter(str.strip, map(_plain, (text, *sentences))))

    def are_in(self, text: str) -> bool:
        """A saved text may have been cut short, so it counts too if it is a part of one of ours."""
        text = _plain(text)
        start = text.rsplit(" ", 2)[0]
        is_telling = len(start.split()) >= _TELLING
        return any(ours in text or (is_telling and ours.startswith(start)) for ours in self.texts)

    def are_in_proposal(self, lesson: Lesson) -> bool:
        proposal = proposals.find(self.store, lesson.id)
        repeats = proposal is not None and proposal.repeats in self.lessons
        return lesson.id not in self.lessons and (repeats or self.are_in(lesson.content))

    def erase(self) -> None:
        store = self.store
        with store.writing():
            for row in store.rows("SELECT id, text, quote, detail, hindsight FROM signal"):
                self._erase_in_signal(**row)
            for row in store.rows("SELECT id, text FROM evidence"):
                if self.are_in(row["text"]):
                    store.run("DELETE FROM evidence WHERE id = ?", row["id"])
            for reading in signals.readings(store):
                excerpt = [step for step in reading.excerpt if self._without(step) == step]
                signals.save_reading(
                    store, reading.but(excerpt=excerpt, memory=self._without(reading.memory))
                )
            for row in store.rows("SELECT session, summary, next FROM handover"):
                if self.are_in(row["summary"]) or self.are_in(row["next"] or ""):
                    store.run("DELETE FROM handover WHERE session = ?", row["session"])
            for row in store.rows("SELECT id, text FROM notice"):
                if self.are_in(row["text"]):
                    store.run("DELETE FROM notice WHERE id = ?", row["id"])
            store.run("UPDATE turn SET request = ''")  # the prompt that called a lesson up paraphrases it
            self._erase_in_notes()
        if store.changes:  # not a scratch copy
            kept_files.erase_words(Path(store.home), self._without)

    def _erase_in_notes(self) -> None:
        """What the person or a model wrote about other things, and may have quoted the lesson in."""
        store = self.store
        for table, column, blank in _NOTES:
            for rowid, text in store.rows(f"SELECT rowid, {column} FROM {table} WHERE {column} != ''"):
                if self.are_in(text):
                    store.run(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", blank, rowid)
        for key in store.column("SELECT key FROM state WHERE key = 'slash_arguments' OR key GLOB 'walk:*'"):
            state.put(store, key, self._without(state.get(store, key)))

    def _erase_in_signal(self, id: str, text: str, quote: str, detail: str, hindsight: str | None) -> None:
        if id in self.signals or self.are_in(text) or self.are_in(quote):
            # Its key stays, so that reading the transcript again does not bring it back.
            blank = "text = '', quote = '', detail = '{}', hindsight = NULL, state = ?"
            self.store.run(f"UPDATE signal SET {blank} WHERE id = ?", SignalState.DISCARDED, id)
        elif (kept := self._without(around := [json.loads(detail), hindsight])) != around:
            sql = "UPDATE signal SET detail = ?, hindsight = ? WHERE id = ?"
            self.store.run(sql, json.dumps(kept[0]), kept[1], id)

    def _without(self, value: Any) -> Any:
        """The same JSON, with each string that has the words left empty."""
        if isinstance(value, dict):
            return {key: self._without(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(self._without, value))
        return "" if isinstance(value, str) and self.are_in(value) else value


def erase(store: Store, lesson: Lesson, now: float) -> None:
    """Leaves a tombstone, so that no sync brings it back."""
    with store.writing():
        for current in lessons.numbered(store, [lesson.n]):
            search_index.unindex(store, current)
        store.run("DELETE FROM lesson WHERE id = ?", lesson.id)
        store.run("DELETE FROM revision WHERE lesson = ?", lesson.id)
        cards.replay_all(store)
        store.insert("tombstone", {"id": lesson.id, "at": now}, "IGNORE")


def erase_origins(store: Store, lesson: Lesson) -> None:
    store.run("DELETE FROM origin WHERE lesson = ?", lesson.id)


def erase_mentions(store: Store, lesson: Lesson) -> None:
    """In a project's store, whichever store the lesson is in."""
    with store.writing():
        store.run("DELETE FROM delivery WHERE lesson = ?", lesson.id)
        store.run("DELETE FROM refusal WHERE lesson = ?", lesson.id)
        store.run("DELETE FROM drafted_check WHERE lesson = ?", lesson.id)
        store.run("UPDATE closing SET learned = NULL, lesson = NULL WHERE lesson = ?", lesson.id)
        store.run("DELETE FROM notice WHERE instr(text, ?)", lesson.handle)


def scrub(store: Store) -> None:
    """Deleted text lingers in the index and in free pages, also the copy's, until they are written afresh."""
    search_index.scrub(store)
    store.execute("VACUUM")
    durable_copy.erase_purged(store)


def copy_history(source: Store, target: Store, old: Lesson, new: Lesson) -> None:
    """Give `new` the revisions and evidence of `old`, ahead of its own first revision."""
    with target.writing():
        (first,) = target.rows("SELECT * FROM revision WHERE lesson = ?", new.id)
        target.run("DELETE FROM revision WHERE lesson = ?", new.id)
        for table in ("revision", "evidence"):
            for row in source.rows(f"SELECT * FROM {table} WHERE lesson = ? ORDER BY rowid", old.id):
                target.insert(table, {**row, "lesson": new.id}, "REPLACE")
        target.insert("revision", {**first, "parent": old.head})
