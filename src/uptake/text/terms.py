"""The terms of code and prose: each identifier whole, and its parts stemmed."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import chain

from uptake.text.words import STOP, stems, units

_WORD = re.compile(r"[^\W\d]\w+|(?<![\w#.])[1-9]\d\d\b(?!\.\d)")  # or a status or error code
_UNTELLING = STOP.union(
    "self def return const let var func fn pub import elif else none null true false".split()
)
_REMEMBERED = 150_000
_known: dict[str, tuple[str, ...]] = {}


def words_in(text: str) -> list[str]:
    return _WORD.findall(text)


def terms_of(text: str) -> list[str]:
    return terms_of_each([text])[0]


def terms_of_each(texts: Iterable[str]) -> list[list[str]]:
    found = list(map(words_in, texts))
    _learn(set().union(*found))
    return [list(chain.from_iterable(map(_known.__getitem__, words))) for words in found]


def _learn(words: set[str]) -> None:
    """Stem new words together, which is far quicker than one at a time."""
    if len(_known) > _REMEMBERED:
        _known.clear()
    parts = {
        word: [part for unit in units(word) for part in unit if len(part) > 1 and part not in _UNTELLING]
        for word in words.difference(_known)
    }
    flat = list(set(chain.from_iterable(parts.values())))
    stemmed = dict(zip(flat, stems(flat), strict=True))
    _known.update((word, tuple(map(stemmed.__getitem__, found))) for word, found in parts.items())
