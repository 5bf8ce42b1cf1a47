"""Fill a budget with the best chunks, and say why each of the others was left."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from uptake.context.chunks import Chunk, Limits, Selection
from uptake.text.terms import words_in

FINDING = "security://"  # how the source of a finding starts

_SAME = 0.85  # share of words


def pack(candidates: Iterable[Chunk], limits: Limits) -> Selection:
    selection, room = Selection(), limits.budget
    seen: list[set[str]] = []
    for chunk in _in_order(candidates):
        if chunk.score < limits.min_score:
            reason = "low_score"
        elif is_among(words := _wording(chunk), seen):
            reason = "near_duplicate"
        elif len(selection.chunks) >= limits.max_chunks:
            reason = "max_chunks"
        elif chunk.tokens > room:
            reason = "over_budget"
        else:
            selection.chunks.append(chunk)
            seen.append(words)
            room -= chunk.tokens
            continue
        selection.dropped.append((chunk.heading, reason))
    return selection


def is_among(words: set[str], seen: list[set[str]]) -> bool:
    return any(len(words & other) > _SAME * len(words | other) for other in seen)


def _in_order(candidates: Iterable[Chunk]) -> list[Chunk]:
    ranked, repeats = sorted(candidates, key=lambda chunk: -chunk.score), Counter[str]()
    for chunk in ranked:
        if chunk.path.startswith(FINDING):  # a check that fails everywhere leaves room for the others
            chunk.score *= 0.5 + 0.5 * 0.95 ** repeats[chunk.path]
            repeats[chunk.path] += 1
        chunk.score = round(chunk.score, 4)
    return sorted(ranked, key=lambda chunk: -chunk.score)


def _wording(chunk: Chunk) -> set[str]:
    """Findings of one check differ by a few words, and those words are the point: only a copy is alike."""
    return {chunk.path + chunk.content} if chunk.path.startswith(FINDING) else set(words_in(chunk.content))
