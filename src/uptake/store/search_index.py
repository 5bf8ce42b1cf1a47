"""Keep the index in step with the lessons."""

from __future__ import annotations

import json

from uptake.text.words import is_unspaced, stems, words_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from uptake.store.database import Store
    from uptake.store.lessons import Lesson

_LISTED = "IN (SELECT value FROM json_each(?))"
_COUNT = "INSERT INTO term VALUES (?, ?) ON CONFLICT (stem) DO UPDATE SET lessons = lessons + ?2"
_REMEMBERED = 50_000
_waiting: dict[Store, dict[int, str]] = {}  # within `Bulk`, the text of each lesson by its `n`


def text_of(lesson: Lesson) -> str:
    parts = (lesson.title, lesson.content, lesson.context, *lesson.tags, lesson.topic, *lesson.places)
    return "\n".join(filter(None, (*parts, lesson.cues)))


def terms_of(text: str) -> list[str]:
    terms = stems(words_of(text))
    if not text.isascii():  # one Chinese character can be a word
        terms += sorted({letter for term in terms if is_unspaced(term[0]) for letter in term})
    return terms


def index(store: Store, lesson: Lesson) -> None:
    if store in _waiting:
        _waiting[store][lesson.n] = text_of(lesson)
    else:
        _write(store, {lesson.n: " ".join(terms_of(text_of(lesson)))})


def _write(store: Store, terms: dict[int, str]) -> None:
    from collections import Counter

    counts = Counter([term for each in terms.values() for term in set(each.split())])
    # A statement that writes several rows would make the index flush itself for every lesson.
    store.executemany("INSERT INTO search (rowid, terms) VALUES (?, ?)", sorted(terms.items()))
    store.executemany(_COUNT, counts.items())


class Bulk:
    """`with` it, inside a transaction, lessons are indexed together at the end. It may be used again."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._terms: dict[str, str] = {}  # of each piece of text between spaces

    def __enter__(self) -> None:
        _waiting[self.store] = {}

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        texts = _waiting.pop(self.store)
        if kind is None:
            _write(self.store, self._terms_of_each(texts))

    def _terms_of_each(self, texts: dict[int, str]) -> dict[int, str]:
        """In ASCII text no term depends on what is beyond a space, so each piece is worked out once."""
        known, pieces = self._terms, {n: text.split() for n, text in texts.items() if text.isascii()}
        if len(known) > _REMEMBERED:
            known.clear()
        new = {piece: words_of(piece) for piece in set().union(*pieces.values()).difference(known)}
        words = list(set().union(*new.values()))
        stem_of = dict(zip(words, stems(words), strict=True)).__getitem__
        known |= {piece: " ".join(map(stem_of, its_words)) for piece, its_words in new.items()}
        return {
            n: " ".join(filter(None, map(known.get, pieces[n])) if n in pieces else terms_of(text))
            for n, text in texts.items()
        }


def unindex(store: Store, lesson: Lesson) -> None:
    if _waiting.get(store, {}).pop(lesson.n, None) is not None:
        return
    terms = json.dumps((store.value("SELECT terms FROM search WHERE rowid = ?", lesson.n) or "").split())
    store.run("DELETE FROM search WHERE rowid = ?", lesson.n)
    store.run(f"UPDATE term SET lessons = lessons - 1 WHERE stem {_LISTED}", terms)
    store.run(f"DELETE FROM term WHERE lessons = 0 AND stem {_LISTED}", terms)


def scrub(store: Store) -> None:
    """The index only marks entries as deleted. Vectors go with their lessons."""
    store.run("INSERT INTO search (search) VALUES ('rebuild')")
