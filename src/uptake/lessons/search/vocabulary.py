"""What is known of words before there is any lesson: how much each says, and what else may be meant."""

from __future__ import annotations

import os

from uptake.text.words import is_unspaced, stems

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator

SYNONYM = 0.6  # of the worth of the word itself
SLIGHT, _PAIR = 0.25, 0.55


def _read(name: str) -> str:
    with open(os.path.join(os.path.dirname(__file__), name), encoding="utf-8") as file:
        return "".join(f"\n {line.strip()} " for line in file if line[0] != "#") + "\n"


_COMMON, _VOCABULARY, _CHORES = map(_read, ("common.txt", "vocabulary.txt", "chores.txt"))


def weights(terms: Collection[str]) -> dict[str, float]:
    """From 0 to 1, for each stem."""
    found = {term: _by_shape(term) for term in terms}
    for term, line in _mentions(_COMMON, terms):
        found[term] = min(found[term], float(line[:5]))
    return found


def alternatives(terms: Collection[str]) -> dict[str, dict[str, float]]:
    """For those stems that have any, the stems that a lesson might have instead, each with its worth."""
    listed = [(term, word) for term, line in _mentions(_VOCABULARY, terms) for word in line.split()]
    found: dict[str, dict[str, float]] = {}
    for (term, _), other in zip(listed, stems(word for _, word in listed), strict=True):
        if other != term:
            found.setdefault(term, {})[other] = SYNONYM
    return found


def chores(terms: Collection[str]) -> set[str]:
    return {term for term, _ in _mentions(_CHORES, terms)}


def _by_shape(term: str) -> float:
    if len(term) == 1 or (term.isdigit() and len(term) < 3):
        return SLIGHT
    if is_unspaced(term[0]):
        # A pair of hiragana is mostly grammar.
        return SLIGHT / 2 if any("\u3040" <= letter <= "\u309f" for letter in term) else _PAIR
    return _PAIR if term.isdigit() else 1


def _mentions(text: str, terms: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each stem with a line that has it. A hook has no time to stem a whole list."""
    places = []
    for term in terms:
        start = f" {term[:-1] if len(term) > 2 and term[-1] in 'eil' else term}"
        if len(term) < 2:
            start += " "
        at = text.find(start)
        while at >= 0:
            places.append((term, text[at + 1 : text.index(" ", at + 1)], at))
            at = text.find(start, at + 1)
    for (term, _, at), stem in zip(places, stems(word for _, word, _ in places), strict=True):
        if stem == term:
            yield term, text[text.rindex("\n", 0, at) + 1 : text.index("\n", at)]
