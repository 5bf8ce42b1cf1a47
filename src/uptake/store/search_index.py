"""The index of the lessons' words: keep it in step with them, and look words up."""

from __future__ import annotations

import json

from uptake.store.lesson_fields import SEARCHED
from uptake.text.words import is_unspaced, stems, words_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from uptake.store.database import Store
    from uptake.store.lessons import Lesson

_LISTED = "IN (SELECT value FROM json_each(?))"
_COUNT = "INSERT INTO term VALUES (?, ?) ON CONFLICT (stem) DO UPDATE SET lessons = lessons + ?2"
_REMEMBERED = 50_000
_CACHE_KB = 64_000  # the indexes of a large store would be read from disk again for every batch
_waiting: dict[Store, dict[int, str]] = {}  # within `Bulk`, the text of each lesson by its `n`


def text_of(lesson: Lesson) -> str:
    parts: list[str | None] = []
    for name in SEARCHED:
        value = lesson.places if name == "anchors" else getattr(lesson, name)
        parts += value if isinstance(value, list) else [value]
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
        store.execute(f"PRAGMA cache_size = -{_CACHE_KB}")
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


def size(store: Store) -> int:
    """About how many lessons it has. Counting them would read them all."""
    return int(store.value("SELECT max(n) FROM lesson") or 0)


def counts(store: Store, terms: Sequence[str]) -> dict[str, int]:
    """For each term that any lesson has, how many have it."""
    return store.pairs(f"SELECT * FROM term WHERE stem {_LISTED}", json.dumps(terms))


def completions(store: Store, start: str) -> list[str]:
    """The commonest terms that begin so."""
    sql = "SELECT stem FROM term WHERE stem > ?1 AND stem < ?1 || x'f7' ORDER BY lessons DESC LIMIT 10"
    return store.column(sql, start)


def newest_with(store: Store, term: str, limit: int) -> list[str]:
    """The numbers of lessons, as text, which is the quickest way to read thousands."""
    sql = """SELECT group_concat(rowid) FROM
             (SELECT rowid FROM search WHERE search MATCH ? ORDER BY rowid DESC LIMIT ?)"""
    return str(store.value(sql, f'"{term}"', limit)).split(",")


def terms_by_lesson(store: Store, numbers: Sequence[int]) -> dict[int, str]:
    return store.pairs(f"SELECT rowid, terms FROM search WHERE rowid {_LISTED}", json.dumps(numbers))
