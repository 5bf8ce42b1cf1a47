"""The index of the lessons' words: keep it in step with them, and look words up."""

from __future__ import annotations

import json

from uptake.store import document_index
from uptake.store.lesson_fields import SEARCHED
from uptake.text.words import is_unspaced, stems, words_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from uptake.store.database import Store
    from uptake.store.lessons import Lesson

_LISTED = "IN (SELECT value FROM json_each(?))"
_COUNT = "INSERT INTO term VALUES (?, ?) ON CONFLICT (stem) DO UPDATE SET lessons = lessons + ?2"
_REMEMBERED = 50_000
_CACHE_KB = 64_000  # the indexes of a large store would be read from disk again for every batch
_waiting: dict[Store, dict[int, Lesson]] = {}  # within `Bulk`, by their `n`


def text_of(lesson: Lesson) -> str:
    """All of a short lesson, and the head of a long one: its gist stands in for its content."""
    if lesson.gist:
        lesson = lesson.but(content=lesson.gist)
    parts: list[str | None] = []
    for name in SEARCHED:
        value = lesson.places if name == "anchors" else getattr(lesson, name)
        parts += value if isinstance(value, list) else [value]
    return "\n".join(filter(None, (*parts, lesson.cues)))


def terms_of(text: str) -> list[str]:
    terms = stems(words_of(text))
    return terms if text.isascii() else _with_letters(terms)


def _with_letters(terms: list[str]) -> list[str]:
    """One Chinese character can be a word."""
    return terms + sorted({letter for term in terms if is_unspaced(term[0]) for letter in term})


def index(store: Store, lesson: Lesson) -> None:
    if store in _waiting:
        _waiting[store][lesson.n] = lesson
    else:
        _write(store, [lesson], lambda texts: list(map(terms_of, texts)))


def _write(store: Store, found: Sequence[Lesson], cut: Callable[[list[str]], list[list[str]]]) -> None:
    from collections import Counter

    short, long = [each for each in found if not each.gist], [each for each in found if each.gist]
    terms = dict(zip((each.n for each in short), cut(list(map(text_of, short))), strict=True))
    counts = Counter([term for each in terms.values() for term in set(each)])
    # A statement that writes several rows would make the index flush itself for every lesson.
    rows = [(n, " ".join(terms[n])) for n in sorted(terms)]
    store.executemany("INSERT INTO search (rowid, terms) VALUES (?, ?)", rows)
    store.executemany(_COUNT, counts.items())
    if long:
        from uptake.text.gist import symptoms_of

        heads = cut([f"{text_of(each)}\n{symptoms_of(each.content)}" for each in long])
        weighed = map(document_index.row_of, heads, cut([each.content for each in long]))
        document_index.write(store, dict(zip((each.n for each in long), weighed, strict=True)))


class Bulk:
    """`with` it, inside a transaction, lessons are indexed together at the end. It may be used again."""

    def __init__(self, store: Store) -> None:
        self.store = store
        store.execute(f"PRAGMA cache_size = -{_CACHE_KB}")
        self._terms: dict[str, str] = {}  # of each piece of text between spaces

    def __enter__(self) -> None:
        _waiting[self.store] = {}

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        found = _waiting.pop(self.store)
        if kind is None:
            _write(self.store, list(found.values()), self._terms_of_each)

    def _terms_of_each(self, texts: list[str]) -> list[list[str]]:
        """No word depends on what is beyond a space, so each piece is worked out once."""
        known, pieces = self._terms, [text.split() for text in texts]
        if len(known) > _REMEMBERED:
            known.clear()
        new = {piece: words_of(piece) for piece in set().union(*pieces).difference(known)}
        words = list(set().union(*new.values()))
        stem_of = dict(zip(words, stems(words), strict=True)).__getitem__
        known |= {piece: " ".join(map(stem_of, its_words)) for piece, its_words in new.items()}
        found = [" ".join(map(known.__getitem__, each)) for each in pieces]
        return [terms.split() if terms.isascii() else _with_letters(terms.split()) for terms in found]


def unindex(store: Store, lesson: Lesson) -> None:
    if _waiting.get(store, {}).pop(lesson.n, None) is not None:
        return
    document_index.remove(store, lesson.n)
    terms = json.dumps((store.value("SELECT terms FROM search WHERE rowid = ?", lesson.n) or "").split())
    store.run("DELETE FROM search WHERE rowid = ?", lesson.n)
    store.run(f"UPDATE term SET lessons = lessons - 1 WHERE stem {_LISTED}", terms)
    store.run(f"DELETE FROM term WHERE lessons = 0 AND stem {_LISTED}", terms)


def scrub(store: Store) -> None:
    """The index only marks entries as deleted. Vectors go with their lessons."""
    store.run("INSERT INTO search (search) VALUES ('rebuild')")
    document_index.scrub(store)


def size(store: Store) -> int:
    """About how many short lessons it has. Counting them would read them all."""
    return int(store.value("SELECT max(n) FROM lesson") or 0) - document_index.size(store)


def counts(store: Store, terms: Sequence[str]) -> dict[str, int]:
    """For each term that any lesson has, how many have it."""
    return store.pairs(f"SELECT * FROM term WHERE stem {_LISTED}", json.dumps(terms))


def completions(store: Store, start: str) -> list[str]:
    """The commonest terms that begin so."""
    sql = """SELECT stem FROM (SELECT * FROM term UNION ALL SELECT * FROM search_document_term)
             WHERE stem > ?1 AND stem < ?1 || x'f7' ORDER BY lessons DESC LIMIT 10"""
    return store.column(sql, start)


def newest_with(store: Store, term: str, limit: int) -> list[str]:
    """The numbers of lessons, as text, which is the quickest way to read thousands."""
    sql = """SELECT group_concat(rowid) FROM
             (SELECT rowid FROM search WHERE search MATCH ? ORDER BY rowid DESC LIMIT ?)"""
    return str(store.value(sql, f'"{term}"', limit)).split(",")


def terms_by_lesson(store: Store, numbers: Sequence[int]) -> dict[int, str]:
    return store.pairs(f"SELECT rowid, terms FROM search WHERE rowid {_LISTED}", json.dumps(numbers))
