"""Weigh what a text and a lesson have in common."""

from __future__ import annotations

import re
from itertools import pairwise
from math import log

from uptake.core.record import Record
from uptake.lessons.search import vocabulary
from uptake.store import search_index
from uptake.text.words import STOP, stems, units

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from uptake.store.database import Store

_NAME = re.compile(r"\b(?=\w{1,40}[^\W_]_[^\W_]|[a-z]{2,20}[A-Z]|[A-Z][a-z]+[A-Z][a-z]+[A-Z])\w+")
_FURTHER_PART = 0.4  # the parts of one identifier are not separate evidence
_PHRASE = 0.4  # for two words that are side by side in both texts
_IDENTIFIER = 1.3
_COMPLETION = 0.5
_RARE = 100  # a word in one lesson of so many has its full weight
_FEW = 3
_ALWAYS_READ = 30  # of the newest lessons with a word, however common it is


class Query:
    """The words of a text, and the words that a lesson might have in their place."""

    def __init__(self, text: str, most_words: int) -> None:
        every = units(text)
        kept = [kept for unit in every if (kept := [word for word in unit if word not in STOP])]
        distinct = list(dict.fromkeys(map(tuple, kept)))
        if len(distinct) > most_words:  # a request or an error is at one end of what was pasted
            distinct = distinct[: most_words // 2] + distinct[-most_words // 2 :]
        # "time zone" may be "timezone" in a lesson.
        neighbours = [(one[0], two[0]) for one, two in pairwise(every[:most_words])]
        joined = {one + two: one if one not in STOP else two for one, two in neighbours if len(one) > 1}
        stems([*joined, *(word for unit in distinct for word in unit)])  # in one go, for speed
        self.units = [stems(unit) for unit in distinct]
        own = {term for unit in self.units for term in unit}
        compounds = dict(zip(stems(joined), stems(joined.values()), strict=True))
        compounds = {whole: part for whole, part in compounds.items() if part in own and whole not in own}
        self.others = vocabulary.alternatives({*own, *compounds})
        for whole, part in compounds.items():
            self.others[part] = self.others.pop(whole, {}) | {whole: 1.0} | self.others.get(part, {})
        self.weights = vocabulary.weights(own)
        for unit in self.units:
            if len(unit) > 2 and self.weights[unit[0]] == 1:
                self.weights[unit[0]] = _IDENTIFIER
        order = stems(unit[0] for unit in kept[: 2 * most_words])
        self.phrases = {pair for pair in pairwise(order) if own.issuperset(pair)}
        # As code or an error spells them: SQLITE_BUSY, getUser. Words with hyphens are mostly prose.
        typed = {word.replace("_", "").casefold() for word in _NAME.findall(text)}
        self.names = own.intersection(stems(typed))
        self.chores = vocabulary.chores({unit[0] for unit in self.units})
        self.mass = sum(max(self.weights[term] for term in unit) for unit in self.units)

    def complete(self, store: Store) -> None:
        """Let each word stand for longer ones that begin with it."""
        for term in [term for term, weight in self.weights.items() if len(term) > 2 and weight >= 1]:
            longer = dict.fromkeys(search_index.completions(store, term), _COMPLETION)
            self.others[term] = longer | self.others.get(term, {})


class Overlap(Record):
    n: int
    evidence: float  # about 1 for each telling word in common
    surprise: float  # minus the log of the chance that a lesson of this store has these words
    plain: float  # the part of the query's mass that the lesson has word for word
    terms: list[str]  # the lesson's, most telling first
    length: int
    has_rare_name: bool  # an identifier of the query's, which hardly another lesson has


class Scorer:
    """A query against one store."""

    def __init__(self, store: Store, query: Query) -> None:
        self.store, self.query = store, query
        self.size = search_index.size(store)
        wanted = [*query.weights, *(other for others in query.others.values() for other in others)]
        self.counts = search_index.counts(store, wanted)
        weights = vocabulary.weights(self.counts.keys() - query.weights.keys()) | query.weights
        # For each stem of the store: the query's stems that it answers, and how well.
        self.answers: dict[str, list[tuple[str, float]]] = {}
        for term, weight in query.weights.items():
            for other, worth in (query.others.get(term, {}) | {term: 1.0}).items():
                if other in self.counts:
                    worth *= (weight + weights[other]) / 2 * self._rarity(other)
                    self.answers.setdefault(other, []).append((term, worth))

    def _rarity(self, term: str) -> float:
        """From 1 down towards 0. A small store says little about which words are common."""
        return min(1, log((self.size + _RARE) / self.counts[term]) / log(_RARE))

    def _surprise(self, own: str, term: str) -> float:
        return log(self.size / self.counts[own]) * (1 if own == term else vocabulary.SYNONYM)

    def candidates(self, budget: int) -> list[int]:
        """Lessons with any of the words, likeliest first, from about `budget` entries of the index."""
        worths = {term: max(worth for _, worth in answers) for term, answers in self.answers.items()}
        totals: dict[str, float] = {}
        for term in sorted(worths, key=lambda term: (self.counts[term] / worths[term] ** 2, term)):
            worth, total = worths[term], totals.get
            if budget > 0 or term in self.query.weights:
                numbers = search_index.newest_with(self.store, term, max(budget, _ALWAYS_READ))
                budget -= len(numbers)
                totals.update({n: total(n, 0) + worth for n in numbers})
        return list(map(int, sorted(totals, key=totals.__getitem__, reverse=True)))

    def overlaps(self, numbers: Sequence[int]) -> list[Overlap]:
        return [self._overlap(*each) for each in search_index.terms_by_lesson(self.store, numbers).items()]

    def _overlap(self, n: int, text: str) -> Overlap:
        query, present = self.query, set(text.split())
        offers = [(w, term, own) for own in present & self.answers.keys() for term, w in self.answers[own]]
        # Each of the lesson's words counts once.
        worths: dict[str, float] = {}
        used: dict[str, str] = {}
        surprises: dict[str, float] = {}
        evidence = surprise = plain = 0.0
        for worth, term, own in sorted(offers, reverse=True):
            if own not in used and term not in worths:
                worths[term], used[own], surprises[term] = worth, term, self._surprise(own, term)
        left = dict(worths)
        for unit in query.units:
            if found := sorted([(left.pop(term), term) for term in unit if term in left], reverse=True):
                (best, term), *rest = found
                evidence += best
                if unit[0] not in present:  # a name that is there whole says no more for having parts
                    evidence += _FURTHER_PART * sum(worth for worth, _ in rest)
                surprise += surprises[term]
                if term in present:
                    plain += query.weights[term]
        text = f" {text} "
        for one, two in query.phrases:
            if one in worths and two in worths and f" {one} {two} " in text:
                evidence += _PHRASE * (worths[one] + worths[two]) / 2
        return Overlap(
            n=n,
            evidence=evidence,
            surprise=surprise,
            plain=plain,
            terms=list(used),
            length=len(present),
            has_rare_name=any(self.counts[name] <= _FEW for name in query.names & present),
        )
