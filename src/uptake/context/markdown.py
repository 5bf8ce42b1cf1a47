"""Other people's text, as text in Markdown."""

from __future__ import annotations

import re

from uptake.core.plain_text import inert, one_line

_WORD = re.compile(r"(?:`[^`]+`|\S)+")
# What a code host turns into a notification or a link, even after a backslash.
_LIVE = re.compile(r"@|[#!%&~]\d|://|www\.|\bGH-\d", re.IGNORECASE)


def plain(text: str) -> str:
    """Its own code spans stay as they are."""
    escaped = re.sub(
        r"((?<!`)`[^`]+`(?!`))|([\\`*\[\]<>|]|(?<!\w)_|^[#+-]|&(?=#?\w+;)|~(?=~))",
        lambda found: found[1] or f"\\{found[2]}",
        one_line(inert(text)),
    )
    return re.sub(r"^(\d+)([.)] )", r"\1\\\2", escaped)  # or it would begin a list


def code(text: str) -> str:
    text = one_line(inert(text))
    ticks = "`" * (1 + max(map(len, re.findall(r"`+", text)), default=0))
    return f"{ticks}{text}{ticks}" if len(ticks) == 1 else f"{ticks} {text} {ticks}"


def hosted(text: str) -> str:
    """As `plain`, for a page on a code host: it mentions nobody, and refers to no issue or address."""

    def word(found: re.Match[str]) -> str:
        if not _LIVE.search(found[0]):
            return plain(found[0])
        bare = found[0].rstrip(".,;:?")
        return code(bare.replace("`", "")) + found[0][len(bare) :]

    return _WORD.sub(word, one_line(inert(text)))


def fenced(text: str, language: str = "") -> str:
    """A block that none of its own lines can close."""
    fence = "`" * max(3, 1 + max(map(len, re.findall(r"`+", text)), default=0))
    return f"{fence}{language}\n{inert(text)}\n{fence}"
