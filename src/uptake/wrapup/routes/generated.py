"""Whether a Markdown file says that a tool writes it, and would overwrite what we add."""

from __future__ import annotations

import re

from uptake.core.plain_text import clip, one_line

_TOP_LINES = 20
_SUBJECT = r"(?:th(?:is|ese) (?:[\w.]+ )?(?:files?|document|page)|[\w.]+\.md|this)"
_BREAK = r"[.!:;,|()\u2013\u2014-]"
_END = rf"\s*(?:$|{_BREAK})"
# Each is about the file itself. "Never edit generated files" is a rule, and says nothing of this one.
_CLAIMS = (
    rf"(?:{_SUBJECT} (?:is|are|was|has been) (?:an? )?|file )?(?:(?:auto|automatically|machine|code)[- ]?)?"
    rf"generated(?: automatically)?(?: (?:by|from|with|using|via)\b|(?: file)?{_END})",
    rf"{_SUBJECT} is (?:managed|maintained|synced|compiled|built) (?:automatically|from|by ruler)",
    r"(?:please )?(?:do not|don't|never) (?:manually |hand-)?(?:edit|modify)(?: this (?:file|document))?"
    rf"(?: (?:directly|manually|by hand))?{_END}",
    r"(?:any )?(?:manual |local |your )?(?:changes|edits)(?: made)?(?: here| to this file)? "
    r"(?:will be|are|get) (?:overwritten|lost)",
    r"source: \.ruler/",
)
_CLAIM = re.compile(rf"(?:^|[.!:;|\u2013\u2014]\s*|\s-\s)(?:{'|'.join(_CLAIMS)})", re.IGNORECASE)
_OPENS_SECTION = re.compile(r"(?i)<!--.*\b(?:begin|start)\b")
_BODY = re.compile(r"#{2,} |[-*+] |\d+\. |```")


def header_of(text: str) -> str | None:
    """The line that says so. The search ends where the body, or a part with marks of its own, begins."""
    for line in text.lstrip("\ufeff").splitlines()[:_TOP_LINES]:
        if _OPENS_SECTION.match(line) or (_BODY.match(line) and not _is_in_comment(text, line)):
            break
        words = re.sub(r"^\W+|[*_`]|\s*-->\s*$", "", line[:500]).strip()
        if _CLAIM.search(words):
            return clip(one_line(words), 100)
    return None


def _is_in_comment(text: str, line: str) -> bool:
    """Or in front matter."""
    above = text[: text.index(line)]
    return above.count("<!--") > above.count("-->") or (above.startswith("---") and above.count("---") == 1)
