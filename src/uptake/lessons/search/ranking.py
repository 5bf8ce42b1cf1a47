"""Put lessons in order for a query: by their words, and with the `semantic` extra by meaning too."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from heapq import nlargest
from math import sqrt

from uptake.lessons.search import semantic, vocabulary
from uptake.lessons.search.documents import DocumentScorer
from uptake.lessons.search.scoring import Query, Scorer
from uptake.project import Project
from uptake.store import document_index, lessons
from uptake.store.database import Store
from uptake.store.lesson_queries import Filters, containing, passing
from uptake.store.lessons import Lesson, LessonStatus
from uptake.store.search_index import terms_of

_WORDS, _ENTRIES, _WEIGHED = 300, 40_000, 100
_TYPED_WORDS = 4  # a query of so few was typed as keywords, perhaps unfinished ones
_USUAL_LENGTH, _LENGTH_PENALTY = 20, 0.2
_VERBATIM, _VERBATIM_IN_DOCUMENT = 1.0, 0.2
_MEANING = 4.0  # the evidence that a cosine of 1 is worth
_MEANING_OF_OPENING = 1.0  # of a long lesson, the model reads no more
_CLOSE = 0.2  # the least cosine at which a lesson with no word in common is listed


@dataclass(frozen=True)
class Hit:
    lesson: Lesson
    score: float


def rank(project: Project, stores: Sequence[Store], query: str, filters: Filters, limit: int) -> list[Hit]:
    scored = []
    for store in stores:
        scores = _by_words(store, query, filters, max(limit, _WEIGHED))
        cosines = semantic.closeness(project, store, query, filters)
        long = document_index.numbers(store) if cosines else set()
        for n, cosine in cosines.items():
            if n in scores or cosine >= _CLOSE:
                scores[n] = scores.get(n, 0) + (_MEANING_OF_OPENING if n in long else _MEANING) * max(
                    0, cosine
                )
        scored += [Hit(lesson, round(scores[lesson.n], 4)) for lesson in _best(store, scores, limit)]
    return sorted(scored, key=lambda hit: (-hit.score, -hit.lesson.at))[:limit]


def related(project: Project, lesson: Lesson, limit: int) -> list[Hit]:
    """The active lessons most like this one, each with a similarity from 0 to 1."""
    active, own = Filters(statuses=[LessonStatus.ACTIVE]), _weighted(lesson)
    hits = []
    for store in project.stores:
        if close := semantic.closeness(project, store, lesson.content, active):
            found = [
                Hit(x, min(1, close[x.n])) for x in _best(store, close, limit + 1) if close[x.n] >= _CLOSE
            ]
        else:
            scores = _by_words(store, lesson.subject, active, _WEIGHED + limit)
            found = [Hit(x, _cosine(own, _weighted(x))) for x in _best(store, scores, 4 * limit + 1)]
        hits += [Hit(hit.lesson, round(hit.score, 4)) for hit in found if hit.lesson.id != lesson.id]
    return sorted((hit for hit in hits if hit.score >= 0.05), key=lambda hit: -hit.score)[:limit]


def _best(store: Store, scores: dict[int, float], limit: int) -> list[Lesson]:
    return lessons.numbered(store, nlargest(limit, scores, key=lambda n: (scores[n], n)))


def _by_words(store: Store, text: str, filters: Filters, limit: int) -> dict[int, float]:
    query = Query(text, _WORDS)
    is_typed = len(query.units) <= _TYPED_WORDS
    if is_typed:
        query.complete(store)
    scorer = Scorer(store, query)
    # A filter may leave only old lessons, and a long list needs them all.
    is_narrowed = limit > _WEIGHED or filters.where() != Filters(statuses=[LessonStatus.ACTIVE]).where()
    budget = 10**9 if is_narrowed else _ENTRIES + scorer.size
    numbers = passing(store, scorer.candidates(budget), filters, limit)
    scores = {
        overlap.n: overlap.evidence / (1 + overlap.length / _USUAL_LENGTH) ** _LENGTH_PENALTY
        for overlap in scorer.overlaps(numbers)
    }
    long: list[int] = []
    if size := document_index.size(store):
        documents = DocumentScorer(store, query, size)
        long = passing(store, documents.candidates(budget), filters, limit)
        scores |= {fit.n: fit.score for fit in documents.fits(long)}
        numbers += long
    if is_typed:
        # This also finds what the index leaves out: "?.", "to be", the middle of a word.
        among = filters.but(numbers=numbers) if numbers and query.units else filters
        for n in containing(store, text, among, limit):
            # Somewhere in a document, the very words say little.
            scores[n] = scores.get(n, 0) + (_VERBATIM_IN_DOCUMENT if n in long else _VERBATIM)
    return scores


def _weighted(lesson: Lesson) -> dict[str, float]:
    return vocabulary.weights(set(terms_of(lesson.subject)))


def _cosine(one: dict[str, float], other: dict[str, float]) -> float:
    shared = sum(one[term] for term in one.keys() & other.keys())
    return shared and shared / sqrt(sum(one.values()) * sum(other.values()))
