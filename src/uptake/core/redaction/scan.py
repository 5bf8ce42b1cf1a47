"""What the finders share: the text, cheap searches for leads in it, and lazily compiled patterns."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re
    from collections.abc import Iterator

# Start, end and kind. A span never holds a line break; one with no kind continues the secret
# before it and is removed without a marker.
Span = tuple[int, int, str]

MARKER = "[REDACTED:"
DIGITS = "0123456789"
LOWER = "abcdefghijklmnopqrstuvwxyz"
UPPER = LOWER.upper()
ALNUM = LOWER + UPPER + DIGITS
QUOTES = "\"'`"


def table(classes: dict[str, str]) -> bytes:
    """A `bytes.translate` table that maps each group of characters to its letter, and the rest to a space."""
    result = bytearray(b" " * 256)
    for characters, letter in classes.items():
        for code in characters.encode():
            result[code] = ord(letter)
    return bytes(result)


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


SHORTEST_RUN = 16
RUN = table({ALNUM + "_-+/": "r"})
CASES = table({LOWER: "a", UPPER: "A", DIGITS: "0"})
_NAME = table({ALNUM + "_-": "n"})
_MAX_NAME = 80
_NAME_LEADS = (b"pass", b"pw", b"psk", b"secret", b"token", b"key", b"credential", b"masterauth", b"mnemonic")
_IDIOM_LEADS = (
    b"@", b" -p", b" -u", b"--user", b" -a ", b"auth", b"identified ", b"securestring ", b"login(",
    b"credential",
)  # fmt: skip
_TWO_WORD_NAMES = (b"api key", b"secret key", b"access key", b"license key", b"api token", b"access token")
_COMMON_NAMES = word_set("key keys keyword keywords KeyError passed passes passing tokens")


class Text:
    """The text, with ASCII copies that have the same offsets. `str.lower` can change the length."""

    def __init__(self, raw: str) -> None:
        self.raw = raw
        self.ascii = raw.encode("ascii", "replace")
        self.lower = self.ascii.lower()

    def hits(self, needle: bytes) -> Iterator[int]:
        """Each place where the lower-case `needle` occurs, in any case."""
        find = self.lower.find
        at = find(needle)
        while at >= 0:
            yield at
            at = find(needle, at + len(needle))

    def before(self, at: int, reach: int) -> str:
        """What precedes `at` on its line, up to `reach` characters."""
        return self.raw[max(at - reach, 0) : at].rpartition("\n")[2]

    def has_private_tag(self) -> bool:
        """Whether it may have one."""
        joined = self.lower.translate(None, b" \t\r\n/\\") if b"private" in self.lower else b""
        return b"<private" in joined or b"&lt;private" in joined

    def odd_runs(self) -> list[tuple[int, int]]:
        """Long runs of token characters, without the many that are plainly identifiers or paths."""
        mask = self.ascii.translate(RUN) + b" "
        long_run = b"r" * SHORTEST_RUN
        runs = []
        end = 0
        while (start := mask.find(long_run, end)) >= 0:
            end = mask.find(b" ", start)
            cases = self.ascii[start:end].translate(CASES)
            humps = cases.count(b"aA") * (12 if b"0" in cases else 7)
            is_odd = b"0a" in cases or b"0A" in cases or b"0" * 10 in cases or b"A" * 16 in cases
            if is_odd or humps > end - start:
                runs.append((start, end))
        return runs

    def telling_names(self) -> list[tuple[int, int]]:
        """Names that hold a word such as "password" or "key"."""
        hits = sorted(at for lead in _NAME_LEADS for at in self.hits(lead))
        mask = self.ascii.translate(_NAME) + b" " if hits else b""
        names = []
        end = 0
        for at in hits:
            if at < end:
                continue
            start = mask.rfind(b" ", 0, at) + 1
            end = mask.find(b" ", at)
            if self.lower.endswith(_TWO_WORD_NAMES, 0, end) and mask[start - 1] == ord(" "):
                start = mask.rfind(b" ", 0, start - 1) + 1
            name = self.raw[start:end]
            is_statement = name == "pass" and self.raw[end : end + 1] in "\r\n"
            if len(name) <= _MAX_NAME and name not in _COMMON_NAMES and not is_statement:
                names.append((start, end))
        return names

    def idiom_leads(self) -> set[bytes]:
        """Which of the fragments that idioms need are present."""
        leads = {lead for lead in _IDIOM_LEADS if lead in self.lower}
        if b"@" in leads and b"://" not in self.lower and b"@tcp(" not in self.lower:
            leads.remove(b"@")
        return leads


class Pattern:
    """A regular expression beside an example that it must match.

    In the example, `«»` surrounds what the group named `value` must capture.
    """

    def __init__(self, source: str, example: str) -> None:
        self.source = source
        self.example = example
        self._compiled: re.Pattern[str] | None = None

    @property
    def regex(self) -> re.Pattern[str]:
        if self._compiled is None:
            import re

            self._compiled = re.compile(self.source, re.ASCII)
        return self._compiled
