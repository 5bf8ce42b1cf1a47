"""Read what the person typed in reply to a question."""

from __future__ import annotations


def is_skip(text: str) -> bool:
    """The prompt shows the word in quotation marks, and some people type those too."""
    return text.strip().lower().strip(".!\"'`\u201c\u201d") == "skip"


def split_confidence(text: str) -> tuple[str, int | None]:
    """An answer may end in !1, !2 or !3."""
    words = text.rsplit(maxsplit=1)
    return (words[0], int(words[1][1])) if words[1:] and words[1] in ("!1", "!2", "!3") else (text, None)
