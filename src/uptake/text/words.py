"""Cut text into the words that are indexed and searched for."""

from __future__ import annotations

import _thread
import re
import sqlite3

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

STOP = frozenset(
    """a about above after all also am an and any are aren as at be because been before being below between
    both but by can could couldn d did didn do does doesn doing don down during each for from had has hasn
    have haven having he her here him his how i if in into is isn it its itself just ll m me might my no nor
    not of off on only onto or other our out over please re s same she should shouldn so some such t than that
    the their them then there these they this those to under until up us ve very was wasn we were what when
    where which while who why will with won would you your""".split()
)

_LONGEST = 60
_CHUNK = re.compile(r"\w+(?:[-.]\w+)*")
# Compiled when first needed, which for most prompts is never.
_PART = r"[A-Z]{2,}s(?![a-z])|[A-Z]+\d*(?![a-z])|[A-Z]?[^\W_A-Z]+"
# Scripts that are written without spaces: Thai, kana, Chinese characters and Hangul.
_UNSPACED = ((0x0E00, 0x0E7F), (0x3040, 0x30FF), (0x3400, 0x9FFF), (0xAC00, 0xD7AF), (0x20000, 0x323AF))
_ACCENTS = dict.fromkeys(range(0x300, 0x370))


def units(text: str) -> list[list[str]]:
    """Each word as typed, in lower case. An identifier is its whole, followed by its parts."""
    if not text.isascii():
        text = _plain(text)
    for name, spelt in (("++", "pp"), ("#", "sharp")):
        text = text.replace(f"C{name}", f"c{spelt} ").replace(f"c{name}", f"c{spelt} ")
    found = []
    for chunk in _CHUNK.findall(text):
        if chunk.isalnum() and (chunk.islower() or chunk[1:].islower() or chunk.isupper() or chunk.isdigit()):
            found.append([chunk.casefold()[:_LONGEST]])
            continue
        # The pieces between dots are names in their own right, as in `functools.lru_cache`.
        for name in [chunk] if chunk[0].isdigit() else chunk.split("."):
            if parts := [part.casefold()[:_LONGEST] for part in _parts(name)]:
                found.append(["".join(parts)[:_LONGEST], *parts] if len(parts) > 1 else parts)
    return found


def _parts(name: str) -> list[str]:
    if name.islower() or name.isdigit():
        return name.replace("_", " ").replace("-", " ").replace(".", " ").split()
    return re.findall(_PART, name)


def is_unspaced(letter: str) -> bool:
    return letter >= "\u0e00" and any(low <= ord(letter) <= high for low, high in _UNSPACED)


def _plain(text: str) -> str:
    """Without accents, and with each run of an unspaced script as overlapping pairs of letters."""
    from itertools import groupby
    from unicodedata import normalize

    # Normalising sorts each run of combining marks, in quadratic time. No word has so long a run.
    text = re.sub(r"[^\w\s]{30,}", " ", text)
    text = normalize("NFC", normalize("NFKD", text).translate(_ACCENTS))
    pieces = []
    for unspaced, letters in groupby(text, is_unspaced):
        run = "".join(letters)
        pieces += [run[at : at + 2] for at in range(max(1, len(run) - 1))] if unspaced else [run]
    return " ".join(pieces)


class _Stems(dict[str, str]):
    """SQLite's Porter stemmer, which can only be reached through a table."""

    _REMEMBERED = 200_000

    def __init__(self) -> None:
        self._lock = _thread.allocate_lock()
        self._table = sqlite3.connect(":memory:", check_same_thread=False)
        self._table.executescript(
            """BEGIN;
               CREATE VIRTUAL TABLE t USING fts5 (w, tokenize='porter ascii', content='', columnsize=0);
               CREATE VIRTUAL TABLE stem USING fts5vocab (t, instance); COMMIT"""
        )

    def __call__(self, words: Iterable[str]) -> list[str]:
        words = list(words)
        with self._lock:
            if len(self) > self._REMEMBERED:
                self.clear()
            if new := [w for w in set(words) if w not in self and w.isascii() and w.isalpha() and w != "ios"]:
                self._table.execute("INSERT INTO t (rowid, w) VALUES (1, ?)", (" ".join(new),))
                self.update(
                    (new[at], stem) for stem, at in self._table.execute("SELECT term, offset FROM stem")
                )
                self._table.rollback()
            return [self.get(word, word) for word in words]

    def __del__(self) -> None:
        self._table.close()


stems = _Stems()


def words_of(text: str) -> list[str]:
    """Those worth indexing, in order."""
    return [word for unit in units(text) for word in unit if word not in STOP]
