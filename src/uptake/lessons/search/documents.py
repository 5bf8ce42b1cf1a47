"""Weigh how much a long lesson is about a text: BM25, with the title, symptoms and gist above the body."""

from __future__ import annotations

from math import log

from uptake.core.record import Record
from uptake.store import document_index

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from uptake.lessons.search.scoring import Query
    from uptake.store.database import Store

_HALF = 2.5  # occurrences that give a word half of its worth
_NAME = 2  # a name of several words, found whole, says as much as two words
_TELLING = 4  # a word in one document of so many still tells what a text is about
_PASSING = 0.3  # when candidates are picked, of a word that is in a document but is not its subject
_ALWAYS_ASKED, _ALWAYS_READ = 6, 30  # the rarest words, and the newest documents of each, budget or not
_FEW = 3  # documents: so rare a word is looked up even in passing


class Fit(Record):
    n: int
    score: float  # orders the documents: up to 1 for each word that no other has
    evidence: float  # the same, but it asks only that a word be uncommon. Compare it with the `mass`
    terms: list[str]  # most telling first


class DocumentScorer:
    """A query against the long lessons of one store."""

    def __init__(self, store: Store, query: Query, size: int) -> None:
        self.store, self.query, self.size = store, query, size
        others = [other for each in query.others.values() for other in each]
        self.counts = document_index.counts(store, [*query.weights, *others])
        # For each stem of the store: the query's words that it answers, by their place, and how well.
        self.answers: dict[str, list[tuple[int, float]]] = {}
        for place, unit in enumerate(query.units):
            for term in unit:
                for own, worth in (query.others.get(term, {}) | {term: 1.0}).items():
                    if own in self.counts:
                        is_name = own == unit[0] and len(unit) > 2
                        worth *= query.weights[term] * (_NAME if is_name else 1)
                        self.answers.setdefault(own, []).append((place, worth))
        self.rarities = {term: self._rarity(term) for term in self.answers}
        # What a word that every document has adds to neither side.
        self.mass = sum(max(query.weights[term] * self._telling(term) for term in u) for u in query.units)

    def _rarity(self, term: str) -> float:
        """BM25's, scaled to 1. A small store says little about which words are common."""
        size = self.size + _TELLING
        return log(size / (self.counts[term] + 0.5)) / log(size / 1.5)

    def _telling(self, term: str) -> float:
        return min(1, log((self.size + _TELLING) / self.counts.get(term, 1)) / log(_TELLING))

    def candidates(self, budget: int) -> list[int]:
        """Documents with any of the words, likeliest first, from about `budget` entries of the index."""
        worths = {term: self.rarities[term] * max(w for _, w in each) for term, each in self.answers.items()}
        totals: dict[str, float] = {}
        rarest = sorted(worths, key=lambda term: (self.counts[term] / worths[term] ** 2, term))
        for as_subject, share in ((True, 1 - _PASSING), (False, _PASSING)):
            for place, term in enumerate(rarest):
                if as_subject:
                    is_read = budget > 0 or place < _ALWAYS_ASKED
                else:
                    is_read = self.counts[term] <= max(budget, _FEW)
                if is_read:
                    limit, worth, total = max(budget, _ALWAYS_READ), worths[term] * share, totals.get
                    numbers = document_index.newest_with(self.store, term, limit, as_subject)
                    budget -= len(numbers)
                    totals.update({n: total(n, 0) + worth for n in numbers})
        # Words that nearly every document has in passing may be all that there is to go by.
        if rarest and not totals:
            return list(map(int, document_index.newest_with(self.store, rarest[0], budget, False)))
        return list(map(int, sorted(totals, key=totals.__getitem__, reverse=True)))

    def fits(self, numbers: Sequence[int]) -> list[Fit]:
        """Best first."""
        found = [self._fit(*each) for each in document_index.weights_by_lesson(self.store, numbers).items()]
        return sorted(found, key=lambda fit: (-fit.score, -fit.n))

    def _fit(self, n: int, weights: dict[str, int]) -> Fit:
        offers = []
        for own in weights.keys() & self.answers.keys():
            times = document_index.times(weights[own])
            share = times / (times + _HALF)
            offers += [
                (w * share * self.rarities[own], w * share, place, own) for place, w in self.answers[own]
            ]
        # Each word of the query counts once for the evidence, and so does each of the document's.
        score = evidence = 0.0
        answered: set[int] = set()
        used: list[str] = []
        for rare, worth, place, own in sorted(offers, reverse=True):
            if place not in answered and own not in used:
                answered.add(place)
                used.append(own)
                score += rare
                evidence += worth * self._telling(own)
        return Fit(n=n, score=score, evidence=evidence, terms=used)
