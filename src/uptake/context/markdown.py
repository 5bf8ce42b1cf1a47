"""Other people's text, as text in Markdown."""

from __future__ import annotations

import re

from uptake.core.plain_text import inert, one_line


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
