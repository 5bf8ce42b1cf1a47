"""The words that tell what a sentence is about."""

from __future__ import annotations

from uptake.text.words import STOP, stems, words_of

# Beside the usual stop words, those with which any rule, guess or complaint is made.
EMPTY = STOP.union(
    """again still must always never use using used every let now probably likely possibly may maybe perhaps
    suspect guess think believe cause caused culprit problem issue bug due real actual root turns turned found
    fault blame check error fails failed failure passed hypothesis wish hate annoying frustrating tired time
    keep keeps instead ever repo project stop""".split()
)


def telling_words(text: str) -> dict[str, str]:
    """Each stem -> the word as it was written."""
    words = [word for word in words_of(text) if word not in EMPTY]
    return dict(zip(stems(words), words, strict=True))
