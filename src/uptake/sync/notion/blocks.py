"""Text as Notion's blocks, and the mark by which uptake knows its own."""

from __future__ import annotations

import hashlib
import re
from typing import Any, NamedTuple

from uptake.core.plain_text import clean, inert, one_line

Block = dict[str, Any]
Span = dict[str, Any]

MAX_ITEMS = 100  # in any list
MAX_UNITS = 2000  # of UTF-16, in a span's text or link
_MARK = re.compile(r"uptake ([^\n]*) (note|[0-9a-f]{12})\.([0-9a-f]{12})\.([0-9a-f]{8})\s*\Z")


class Mark(NamedTuple):
    """The last line of a block."""

    project: str
    id: str  # the end of a lesson's id, or "note"
    key: str  # of a lesson's content or a note's title, which is the same in every clone
    digest: str  # of all that was published

    def span(self) -> list[Span]:
        return spans(f"\nuptake {self.project} {self.id}.{self.key}.{self.digest}", color="gray")


def label_of(project: str) -> str:
    return inert(one_line(clean(project)))[:100]


def mark_of(block: Block) -> Mark | None:
    found = _MARK.fullmatch(text_of(block).rstrip().rpartition("\n")[2])
    return Mark(*found.groups()) if found else None


def digest(text: str, length: int) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:length]


def spans(text: str, link: str | None = None, **annotations: object) -> list[Span]:
    """Notion shows these as they are: nothing in them is markup or a mention."""
    text, made = inert(text), []
    # A character beyond the basic plane counts twice.
    size = MAX_UNITS if max(text, default="") <= "\uffff" else MAX_UNITS // 2
    for start in range(0, len(text), size):
        content: Span = {"content": text[start : start + size]} | ({"link": {"url": link}} if link else {})
        made.append({"type": "text", "text": content} | ({"annotations": annotations} if annotations else {}))
    return made


def block(kind: str, rich_text: list[Span], **fields: object) -> Block:
    return {"type": kind, kind: {"rich_text": rich_text, **fields}}


def children_of(block: Block) -> list[Block]:
    children: list[Block] = block[block["type"]].get("children", [])
    return children


def text_of(block: Block) -> str:
    """Of one of ours, or of any that Notion lists."""
    rich_text = (block.get(block.get("type", "")) or {}).get("rich_text", [])
    return "".join(span.get("plain_text") or span.get("text", {}).get("content", "") for span in rich_text)
