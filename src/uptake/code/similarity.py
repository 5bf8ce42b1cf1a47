"""What tells one symbol's code from another's, so that an edit is told from a rewrite."""

from __future__ import annotations

import re
from typing import NamedTuple
from zlib import crc32

from uptake.code.symbols import Symbol

_TOKEN = re.compile(r"\w+|[<>=!&|+*/%-]+|[^\w\s'\",;]")
_WORD = re.compile(r"\w+")
# A line of nothing else turns up in any rewrite.
_COMMONPLACE = (
    "return|else|try|finally|pass|break|continue|end|do|if|err|nil|null|none|true|false|self|this|default|0|1"
)
_TELLING_WORD = re.compile(rf"\b(?!(?:{_COMMONPLACE})\b)\w", re.IGNORECASE)
_PHRASE = 3  # tokens
_KEPT = 0.3  # the share of phrases that an edit keeps
_ALIKE = 0.5  # git's own bar for a rename


def telling_lines(symbol: Symbol) -> dict[int, str]:
    """Its own code by line number, without its heading and lines like `else:`, unless that is all it has."""
    code = {n: text for n, text in symbol.own_lines if n in symbol.code_lines and _WORD.search(text)}
    body = {n: text for n, text in code.items() if n != symbol.name_line or symbol.kind == "constant"}
    telling = {n: text for n, text in body.items() if _TELLING_WORD.search(text)}
    return telling or body or code


class Similarity(NamedTuple):
    """Hashes of a symbol's telling lines, and of the runs of tokens in them."""

    lines: frozenset[int]
    phrases: frozenset[int]

    @classmethod
    def of(cls, symbol: Symbol) -> Similarity:
        lines = [_TOKEN.findall(text) for text in telling_lines(symbol).values()]
        phrases = (line[at : at + _PHRASE] for line in lines for at in range(max(1, len(line) - _PHRASE + 1)))
        return cls(frozenset(map(_mark, lines)), frozenset(map(_mark, phrases)))

    def without(self, other: Similarity) -> Similarity:
        return Similarity(self.lines - other.lines, self.phrases - other.phrases)

    def survives_in(self, other: Similarity) -> bool:
        return bool(self.lines & other.lines) or len(self.phrases & other.phrases) >= _KEPT * len(
            self.phrases
        )

    def resembles(self, other: Similarity) -> bool:
        return len(self.phrases & other.phrases) >= _ALIKE * max(1, len(self.phrases))


def _mark(tokens: list[str]) -> int:
    return crc32(" ".join(tokens).encode(errors="replace"))
