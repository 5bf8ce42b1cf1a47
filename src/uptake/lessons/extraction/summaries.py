"""Find lessons in Markdown: the bullets of a summary's two sections, and HTML comments."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from uptake.core.plain_text import one_line
from uptake.lessons.extraction.markers import Passage, passages

SECTIONS = ("challenges encountered", "learnings captured")
EXTENSIONS = (".md", ".markdown", ".mdx")

_LISTS = ("bullet_list", "ordered_list")
_LABEL = 7  # a line in bold, or one that ends in a colon, ranks below any heading
_COMMENT = re.compile(r"<!--(.*?)(?:-->|\Z)", re.DOTALL)
_PREFIX = re.compile(r"^(?:\[[ xX]\]\s+)?(?:LEARNING:\s*)?")


def parse(text: str) -> list[Token]:
    return MarkdownIt().parse(text)


def tree_of(tokens: list[Token]) -> SyntaxTreeNode:
    """Blocks only. The parser bounds their nesting, but not that of emphasis."""
    return SyntaxTreeNode([token.copy(children=None) if token.children else token for token in tokens])


def in_sections(tokens: list[Token]) -> Iterator[Passage]:
    within = 0  # the rank of the section's heading
    for node in tree_of(tokens).children:
        if node.type in ("heading", "paragraph"):
            title = node.children[0].content if node.children else ""
            is_label = title.endswith(("**", "__", ":"))
            rank = int(node.tag[1]) if node.type == "heading" else _LABEL
            if " ".join(re.findall(r"[a-z]+", title.lower())) in SECTIONS:
                within = rank
            elif rank <= within and (node.type == "heading" or is_label):
                within = 0
        elif within and node.type in _LISTS:
            for item in node.children:
                start, end = item.map or (0, 1)
                last = max(
                    (node.map[1] for node in item.walk() if node.type == "inline" and node.map), default=end
                )
                yield Passage(_PREFIX.sub("", _text_of(item)), start + 1, last)


def in_html_comments(tokens: list[Token]) -> Iterator[Passage]:
    for block in tokens:
        for token in (block, *(block.children or ())):
            line, counted = (block.map[0] if block.map else 0) + 1, 0
            for comment in _COMMENT.finditer(token.content if token.type.startswith("html_") else ""):
                line, counted = line + token.content.count("\n", counted, comment.start()), comment.start()
                for passage in passages(comment[1].split("\n"), line):
                    # Within a paragraph the parser does not say on which line a comment is.
                    yield (
                        passage
                        if token is block or not block.map
                        else replace(passage, last_line=block.map[1])
                    )


def _text_of(item: SyntaxTreeNode) -> str:
    """A bullet with the bullets under it, which make no sense alone."""
    parts = []
    for child in item.children:
        if child.type in _LISTS:
            parts += [f"- {_text_of(below)}" for below in child.children]
        elif child.type == "paragraph":
            parts.append(one_line(child.children[0].content))
    return "\n".join(parts)
