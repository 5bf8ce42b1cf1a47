"""Tell a comment that was edited from one that is new."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

_SIMILAR = 0.6
_MAX_PAIRS = 20_000


@dataclass(frozen=True)
class Version:
    """A comment as it was or is. The text of one whose lesson was erased is not known."""

    key: str
    path: str
    symbol: str
    branch: str
    text: str


def pair_up(gone: Sequence[Version], new: Sequence[Version]) -> dict[str, Version]:
    """The key of each new comment that replaces one that is gone, with the latter."""
    across_files = len(gone) * len(new) <= _MAX_PAIRS
    scored = [
        (SequenceMatcher(None, old.text.lower().split(), now.text.lower().split()).ratio(), old, now)
        for old in gone
        for now in new
        if across_files or (old.path, old.symbol) == (now.path, now.symbol)
    ]
    pairs: dict[str, Version] = {}
    for score, old, now in sorted(scored, key=lambda each: -each[0]):
        if score >= _SIMILAR and now.key not in pairs and old not in pairs.values():
            pairs[now.key] = old
    # One that was rewritten shares few words, but is alone in taking the place of another.
    places: dict[tuple[str, str, str], tuple[list[Version], list[Version]]] = {}
    settled = {*pairs, *(old.key for old in pairs.values())}
    for side, versions in enumerate((gone, new)):
        for each in (each for each in versions if each.key not in settled):
            places.setdefault((each.path, each.symbol, each.branch), ([], []))[side].append(each)
    return pairs | {
        after[0].key: before[0] for before, after in places.values() if len(before) == len(after) == 1
    }
