"""Read a lesson's text into what two lessons are compared by."""

from __future__ import annotations

import re
import sys
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from uptake.lessons.curation.word_lists import (
    CLAUSE_BREAKS,
    CONDITIONS,
    FILLERS,
    NEGATIONS,
    NUMBER_WORDS,
    OPENERS,
    term_of,
)
from uptake.text.words import stems

_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_TOKEN = re.compile(
    rf"[^\W\d{_CJK}][^\W{_CJK}]*|(?:(?<![\w-])-)?\d+(?:\.\d+)*|[,;:.](?!\S)|[<>!=]=|(?<![-=])[<>=]"
    rf"|(?=([{_CJK}]{{2}}))."
)
_DENIAL = re.compile(
    r"\b(?:can'?t|cannot|won't|dont|instead of|rather than|no longer|out of|stop(?= \w+ing\b))\b|n't\b"
    r"|不要|不能|不可以|禁止|没有|[不没勿]|ない|ません"
)
_NOISE = re.compile(
    r"'(?:s|re|ve|ll|d)\b|\bv(?=\d)|(?<=\d),(?=\d{3}\b)|\b(?:don't|never) forget\b|[\u0300-\u036f]"
    r"|\b(?:nothing|nobody|nowhere) else\b"
)
_NAME = re.compile(r"(?<=[\w,] )[A-Z]\w+|\b[A-Za-z][a-z]*[A-Z_\d]\w*")

_LABEL = re.compile(
    r"\A(?:note|remember|important|tip|reminder|lesson|learning|fyi|nb): +(?=\w)", re.IGNORECASE
)
_FULL_STOP = re.compile(r"(?<=[\w)`\"'])[.\u3002]\Z")
_SPACING_MATTERS = re.compile(r"[`\"\t]|(?<!\w)'|\n ")
_CONTRACTION = re.compile(r"\b([Dd]o|[Dd]oes|[Dd]id|is|are|should|must)n['\u2019]t\b")


class Wording(NamedTuple):
    tokens: tuple[str, ...]  # in order: terms, fillers and punctuation, without the negations
    terms: tuple[str, ...]  # each once: stems and numbers
    numbers: tuple[str, ...]
    denied: tuple[str, ...]  # terms that are only ever negated, or given as their opposites
    mixed: tuple[str, ...]  # terms that are both denied and affirmed
    names: tuple[str, ...]  # terms with a capital that does not start a sentence, and identifiers
    negated: tuple[str, ...]  # the term after each negation; empty for a negation that ends its clause
    shaded: tuple[str, ...]  # terms further on in a negated clause, which the negation may be about
    supposed: tuple[str, ...]  # terms that are negated in a condition


def foresee(texts: Iterable[str]) -> None:
    """Stem the words of texts that are about to be read, which is far quicker in one go."""
    stems(set(re.findall("[a-z]+", " ".join(texts).lower())))


def read(text: str) -> Wording:
    names = tuple(term_of(name.casefold())[0] for name in _NAME.findall(text))
    text = text.casefold().replace("\u2019", "'")
    if not text.isascii():
        text = unicodedata.normalize("NFKD", text).replace("\u2212", "-")
    text = unicodedata.normalize("NFC", _DENIAL.sub(" not ", _NOISE.sub("", text)))
    tokens, numbers, negated, shaded, supposed = [], [], [], [], []
    senses: dict[str, int] = {}  # 1 if affirmed, 2 if denied, 3 if both
    negating = in_denial = in_condition = False
    for match in _TOKEN.finditer(text):
        word = match[1] or match[0]
        if word in NEGATIONS:
            negating, in_denial = not negating, not in_denial
        elif word in CLAUSE_BREAKS:
            if negating:
                negated.append("")
            negating, in_denial, in_condition = False, False, word in CONDITIONS
            tokens.append(sys.intern(word))
        elif word in FILLERS or word == "=":
            tokens.append(sys.intern(word))
        else:
            term, opposite = term_of(NUMBER_WORDS.get(word, word))
            term = sys.intern(term)
            if term[0].isdigit() or term[0] == "-":
                numbers.append(term)
            if negating:
                negated.append(term)
                if in_condition:
                    supposed.append(term)
            elif in_denial:
                shaded.append(term)
            senses[term] = senses.get(term, 0) | (2 if opposite != negating else 1)
            tokens.append(term)
            negating = False
    denied = tuple(term for term, sense in senses.items() if sense == 2)
    mixed = tuple(term for term, sense in senses.items() if sense == 3)
    if negating:
        negated.append("")
    return Wording(
        *(tuple(tokens), tuple(senses), tuple(numbers), denied, mixed, names),
        *(tuple(negated), tuple(shaded), tuple(supposed)),
    )


def essence(text: str | None) -> str:
    """Two texts with one essence say the same beyond doubt.

    Code is everywhere in lessons, so letter case, signs, punctuation and order all count.
    """
    text = _FULL_STOP.sub("", _LABEL.sub("", unicodedata.normalize("NFC", text or "").strip()))
    if not _SPACING_MATTERS.search(text):
        text = _CONTRACTION.sub(r"\1 not", " ".join(text.split()))
    first, space, rest = text.partition(" ")
    return first.lower() + space + rest if first.istitle() and first.lower() in OPENERS else text
