"""Choose the lessons to hand over unasked. Silence beats a wrong one."""

from __future__ import annotations

from math import log

from uptake.core.record import Record
from uptake.lessons.search.scoring import Query, Scorer
from uptake.lessons.search.vocabulary import SLIGHT
from uptake.store import document_index, lessons
from uptake.store.lesson_queries import Filters, passing
from uptake.store.lessons import LessonStatus
from uptake.store.search_index import text_of
from uptake.text.words import stems, words_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Sequence

    from uptake.lessons.search.scoring import Overlap
    from uptake.store.database import Store
    from uptake.store.lessons import Lesson

    Found = tuple[float, int, list[str]]  # how well a lesson fits, its number, and its stems that match

# Bounds on a hook's work.
_END_CHARS, _WORDS, _ENTRIES, _WEIGHED, _MATCHES = 3000, 80, 1500, 24, 10
_WEIGHED_DOCUMENTS = 16

_ENOUGH = 1.4  # evidence, for a prompt and a lesson of the usual lengths
_USUAL_MASS, _USUAL_LENGTH = 5, 20
_GROWTH, _CHANCE = 0.2, 0.02  # longer texts share more words by chance, and very long ones in proportion
_UNLIKELY = 4.5  # chance should give such a match in one store of e**this
_MOST = 0.7  # of a prompt: a lesson that has so much of it is on its subject
_LARGE = 200  # lessons in a store, or words in a lesson: enough for chance to matter
_FEW = 10  # lessons in a store: too few for chance to matter
_LEAST = 0.8  # the mass of the shortest prompt that has a subject, such as "run the tests"
_CHORE = 1.6  # times the evidence
_NEAR_BEST = 0.7  # weaker matches than this are left out beside a strong one

# For long lessons.
_ABOUT = 0.77  # evidence, for a prompt with a mass of 1
_SHARE = 0.7  # it grows by this power of the mass, so a long prompt must be mostly on the subject
_LEAST_MASS = 2.5  # one word in common is never enough
_MANY, _CROWDING = 100, 0.1  # among more documents than this, the best of the unrelated ones fits better
_DOCUMENTS = 3

_ACTIVE = Filters(statuses=[LessonStatus.ACTIVE])


class LessonMatch(Record):
    lesson: Lesson
    reason: str  # completes "the prompt has …"


def match(
    stores: Sequence[Store], text: str, passed_over: Callable[[Store], Collection[int]] = lambda _: ()
) -> list[LessonMatch]:
    """Active lessons that bear on a prompt or an error, best first. Those `passed_over` take no place."""
    if not stores:
        return []
    if len(text) > 2 * _END_CHARS:
        text = f"{text[:_END_CHARS]}\n{text[-_END_CHARS:]}"
    query = Query(text, _WORDS)
    if query.mass < _LEAST:
        return []
    short = _best([(*each, store) for store in stores for each in _short_lessons(store, query, passed_over)])
    long = _best([(*each, store) for store in stores for each in _documents(store, query)])
    # The two kinds are judged apart, so that importing documents takes no short lesson's place.
    return [
        LessonMatch(lesson=lesson, reason=_reason(lesson, terms))
        for _, n, terms, store in (short + long)[:_MATCHES]
        for lesson in lessons.numbered(store, [n])
    ]


def _best(found: list[tuple[float, int, list[str], Store]]) -> list[tuple[float, int, list[str], Store]]:
    found.sort(key=lambda each: (-each[0], -each[1]))
    return [each for each in found if each[0] >= _NEAR_BEST * found[0][0]]


def _short_lessons(
    store: Store, query: Query, passed_over: Callable[[Store], Collection[int]]
) -> list[Found]:
    scorer = Scorer(store, query)
    candidates = scorer.candidates(_ENTRIES + scorer.size // 5)
    if candidates and (unwanted := passed_over(store)):
        candidates = [n for n in candidates if n not in unwanted]
    return [
        (strength, overlap.n, overlap.terms)
        for overlap in scorer.overlaps(passing(store, candidates, _ACTIVE, _WEIGHED))
        if (strength := _strength(query, overlap, scorer.size))
    ]


def _documents(store: Store, query: Query) -> list[Found]:
    if not (size := document_index.size(store)):
        return []
    from uptake.lessons.search.documents import DocumentScorer

    scorer = DocumentScorer(store, query, size)
    fits = scorer.fits(passing(store, scorer.candidates(_ENTRIES), _ACTIVE, _WEIGHED_DOCUMENTS))
    enough = _ABOUT * max(_LEAST_MASS, scorer.mass) ** _SHARE * max(1, size / _MANY) ** _CROWDING
    return [(fit.evidence / enough, fit.n, fit.terms) for fit in fits[:_DOCUMENTS] if fit.evidence >= enough]


def _strength(query: Query, overlap: Overlap, size: int) -> float:
    """How well the lesson fits, or 0 if not well enough."""
    chances = max(0.5, query.mass / _USUAL_MASS) * max(1, overlap.length / _USUAL_LENGTH)
    strength: float = overlap.evidence / (_ENOUGH * chances**_GROWTH + _CHANCE * (chances - 1))
    # A request to reword or document something shares its subject with lessons that are no help.
    if query.chores and query.chores.isdisjoint(overlap.terms):
        strength /= _CHORE
    # Among a few lessons, one telling word will do if it is most of what the prompt says.
    elif size <= _FEW and _has_subject(query, overlap):
        return strength
    # Among thousands of lessons, some share a few words with any prompt.
    stands_out = size < _LARGE or overlap.surprise - log(size * chances) >= _UNLIKELY
    # Words that hundreds of lessons share weigh little, and yet they may be just what the prompt is about.
    is_crowded = overlap.evidence < _MOST * overlap.plain
    covers = overlap.plain >= max(1.5 if is_crowded else 2, _MOST * query.mass) and overlap.length < _LARGE
    if overlap.has_rare_name and query.mass <= _USUAL_MASS and not query.chores:
        return max(1, strength)
    return strength if (strength >= 1 and stands_out) or covers else 0


def _has_subject(query: Query, overlap: Overlap) -> bool:
    is_telling = any(query.weights.get(term, 0) > SLIGHT for term in overlap.terms)
    return is_telling and overlap.length < _LARGE and overlap.plain >= max(_LEAST, _MOST * query.mass)


def _reason(lesson: Lesson, terms: list[str]) -> str:
    """It is stored, so it is made of the lesson's words and none of the prompt's."""
    words = words_of(text_of(lesson))[::-1]
    spelt = dict(zip(stems(words), words, strict=True))
    return "words that match " + ", ".join(f'"{spelt.get(term, term)}"' for term in terms[:4])
