"""A Markdown note as one toggle, which is known by its title."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from uptake.core.errors import UptakeError
from uptake.lessons import drafts
from uptake.project import Project
from uptake.sync.notion.blocks import (
    MAX_ITEMS,
    MAX_UNITS,
    Block,
    Mark,
    Span,
    block,
    children_of,
    digest,
    label_of,
    mark_of,
    spans,
    text_of,
)
from uptake.sync.notion.publish import ADDED, REMOVED, UNCHANGED, UPDATED, Change
from uptake.text import front_matter

MAX_BYTES = 500_000
_UNFINISHED = "0" * 8
_MAX_BLOCK_BYTES = 200_000
_STYLES = {"strong": "bold", "em": "italic", "s": "strikethrough"}
_ITEMS = {"bullet_list": "bulleted_list_item", "ordered_list": "numbered_list_item"}
_LINK = re.compile(r"https?://[\w-]+(?:\.[\w-]+)+(?::\d+)?(?:[/?#][!-~]*)?", re.ASCII)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)


class MarkdownNote(NamedTuple):
    title: str
    body: list[Block]


def read(file: Path | None, title: str | None) -> MarkdownNote:
    """No file means stdin."""
    with file.open("rb") if file else sys.stdin.buffer as stream:
        data = stream.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise UptakeError("too_large", f"The note is over {MAX_BYTES:,} bytes.", "Split it in two.")
    try:
        text = drafts.without_secrets(front_matter.text_of(data))
    except ValueError:
        raise UptakeError("bad_input", "The note is not UTF-8 text.", "Save it as UTF-8.") from None
    tokens, lines = MarkdownIt().enable(["table", "strikethrough"]).parse(text), text.split("\n")
    try:
        body = [each for node in SyntaxTreeNode(tokens).children for each in _blocks(node, lines)]
    except RecursionError:
        raise UptakeError(
            "too_large", "The note's emphasis is nested too deeply.", "Escape its `*`."
        ) from None
    if not body:
        raise UptakeError("empty", "The note is empty.", "Give --note a Markdown file.")
    if not (title or "").strip() and body[0]["type"].startswith("heading"):
        title = text_of(body.pop(0))
    if not (name := drafts.checked("title", title) or drafts.checked("title", file.stem if file else None)):
        raise UptakeError("empty", "The note has no title.", "Add --title, or open it with a heading.")
    return MarkdownNote(name, body)


def plan(project: Project, note: MarkdownNote, blocks: Sequence[Block]) -> list[Change]:
    key, published = digest(note.title.casefold(), 12), digest(json.dumps(note), 8)
    mark = Mark(label_of(project.name), "note", key, published)
    found = {old["id"]: its for old in blocks if (its := mark_of(old)) and (its.id, its.key) == ("note", key)}
    # There are several after a run that was cut short, or two at once.
    first, *rest = sorted(found, key=lambda id: found[id].digest != published) or [None]
    removals = [Change(REMOVED, note.title, "An earlier copy.", old=id) for id in rest]
    if first and found[first].digest == published:
        return [Change(UNCHANGED, note.title), *removals]
    finished, unfinished = (
        block("toggle", spans(note.title, bold=True) + each.span())
        for each in (mark, mark._replace(digest=_UNFINISHED))
    )
    text = "\n".join(text_of(each) for top in note.body for each in (top, *children_of(top)))
    outcome = UPDATED if first else ADDED
    return [Change(outcome, note.title, text, finished, first, note.body, unfinished), *removals]


def _blocks(node: SyntaxTreeNode, lines: list[str], kind: str = "paragraph") -> Iterator[Block]:
    if node.type in ("paragraph", "heading"):
        kind = f"heading_{min(int(node.tag[1]), 3)}" if node.type == "heading" else kind
        yield from _fitted(kind, list(_spans(node, {})))
    elif node.type in _ITEMS:
        for item in node.children:
            yield from _item(item, _ITEMS[node.type], lines)
    elif node.type == "blockquote":
        for child in node.children:
            yield from _blocks(child, lines, "quote")
    elif node.type == "hr":
        yield {"type": "divider", "divider": {}}
    elif node.type == "html_block":
        yield from _fitted(kind, spans(_COMMENT.sub("", node.content).strip()))
    else:
        text = "\n".join(lines[slice(*node.map)]) if node.type == "table" and node.map else node.content
        yield from _fitted("code", spans(text.rstrip("\n")), language="plain text")


def _item(item: SyntaxTreeNode, kind: str, lines: list[str]) -> list[Block]:
    """A request can nest only so deep, so all that is below an item becomes one level."""
    made = [
        each
        for place, child in enumerate(item.children)
        for each in _blocks(child, lines, "paragraph" if place else kind)
    ]
    if len(made) < 2 or made[0]["type"] != kind:
        return made
    below = []
    for each in made[1:]:
        below += [each, *each[each["type"]].pop("children", [])]
    if len(below) > MAX_ITEMS or len(json.dumps([made[0], below])) > _MAX_BLOCK_BYTES:
        return [made[0], *below]
    return [block(kind, made[0][kind]["rich_text"], children=below)]


def _spans(node: SyntaxTreeNode, style: dict[str, Any]) -> Iterator[Span]:
    for child in node.children:
        if child.type in ("link", "image"):
            url = str(child.attrs.get("href") or child.attrs.get("src") or "")
            is_link = len(url) <= MAX_UNITS and _LINK.fullmatch(url)
            yield from _spans(child, style | ({"link": url} if is_link else {}))
        elif child.type == "inline" or child.type in _STYLES:
            yield from _spans(child, style | ({_STYLES[child.type]: True} if child.type in _STYLES else {}))
        elif child.type == "code_inline":
            yield from spans(child.content, **style, code=True)
        elif not (child.type == "html_inline" and child.content.startswith("<!--")):
            yield from spans({"softbreak": " ", "hardbreak": "\n"}.get(child.type, child.content), **style)


def _fitted(kind: str, rich_text: list[Span], **fields: object) -> Iterator[Block]:
    """As many blocks as the text needs."""
    start = size = 0
    for place, span in enumerate(rich_text):
        its_size = len(json.dumps(span))
        if place - start == MAX_ITEMS or size + its_size > _MAX_BLOCK_BYTES:
            yield block(kind, rich_text[start:place], **fields)
            start, size = place, 0
        size += its_size
    if rich_text:
        yield block(kind, rich_text[start:], **fields)
