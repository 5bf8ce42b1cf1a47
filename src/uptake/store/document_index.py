"""The index of long lessons: how much each says of each stem.

A short lesson has a word or lacks it. A document has most words somewhere, so there it matters how often.
A row holds the distinct stems, then its subjects again behind a mark, and a byte of weight for each stem.
"""

from __future__ import annotations

import json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from uptake.store.database import Store

_HEAD = 2  # what a word in the title, symptoms, gist or cues adds, where one in the body adds 1
_USUAL_LENGTH = 800  # stems. Half of a body's counts are scaled to it, as in BM25
_STEPS = 4  # in a weight of 1
_SUBJECT, _MARK = 2 * _STEPS, "§"
_ALL = ""  # the stem under which the documents themselves are counted
_LISTED = "IN (SELECT value FROM json_each(?))"
_COUNT = "INSERT INTO search_document_term VALUES (?, ?) ON CONFLICT DO UPDATE SET lessons = lessons + ?2"

Row = tuple[list[str], bytes]


def row_of(head: Sequence[str], body: Sequence[str]) -> Row:
    from collections import Counter

    scale = _STEPS / (0.5 + 0.5 * len(body) / _USUAL_LENGTH)
    weights = {term: times * scale for term, times in Counter(body).items()}
    for term in head:
        weights[term] = weights.get(term, 0) + _HEAD * _STEPS
    return list(weights), bytes([min(255, round(weight) or 1) for weight in weights.values()])


def write(store: Store, rows: Mapping[int, Row]) -> None:
    from collections import Counter

    counts, values = Counter({_ALL: len(rows)}), []
    for n, (terms, weights) in sorted(rows.items()):
        counts.update(terms)
        subjects = [_MARK + term for term, weight in zip(terms, weights, strict=True) if weight >= _SUBJECT]
        values.append((n, " ".join(terms + subjects), weights))
    store.executemany("INSERT INTO search_document (rowid, terms, weights) VALUES (?, ?, ?)", values)
    store.executemany(_COUNT, counts.items())


def remove(store: Store, n: int) -> None:
    for weights in weights_by_lesson(store, [n]).values():
        terms = json.dumps([_ALL, *weights])
        store.run("DELETE FROM search_document WHERE rowid = ?", n)
        store.run(f"UPDATE search_document_term SET lessons = lessons - 1 WHERE stem {_LISTED}", terms)
        store.run(f"DELETE FROM search_document_term WHERE lessons = 0 AND stem {_LISTED}", terms)


def scrub(store: Store) -> None:
    store.run("INSERT INTO search_document (search_document) VALUES ('rebuild')")


def size(store: Store) -> int:
    return int(store.value("SELECT lessons FROM search_document_term WHERE stem = ?", _ALL) or 0)


def numbers(store: Store) -> set[int]:
    return set(store.column("SELECT rowid FROM search_document"))


def counts(store: Store, terms: Sequence[str]) -> dict[str, int]:
    return store.pairs(f"SELECT * FROM search_document_term WHERE stem {_LISTED}", json.dumps(terms))


def newest_with(store: Store, term: str, limit: int, as_subject: bool) -> list[str]:
    """The numbers of lessons, as text."""
    sql = """SELECT group_concat(rowid, ' ') FROM
             (SELECT rowid FROM search_document WHERE search_document MATCH ? ORDER BY rowid DESC LIMIT ?)"""
    return str(store.value(sql, f'"{_MARK}{term}"' if as_subject else f'"{term}"', limit) or "").split()


def weights_by_lesson(store: Store, numbers: Sequence[int]) -> dict[int, dict[str, int]]:
    """In steps, which `times` turns into occurrences."""
    sql = f"SELECT rowid, terms, weights FROM search_document WHERE rowid {_LISTED}"
    return {
        n: dict(zip(terms.split(" ", len(weights)), weights, strict=False))
        for n, terms, weights in store.rows(sql, json.dumps(numbers))
    }


def times(weight: int) -> float:
    return weight / _STEPS
