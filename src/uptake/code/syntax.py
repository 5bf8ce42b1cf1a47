"""Flatten a syntax tree into tokens that no formatter changes and every change of logic does."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator, Sequence
from typing import TYPE_CHECKING

from uptake.code.languages import Language, all_languages, types

if TYPE_CHECKING:
    from tree_sitter import Node

COMMENTS = types("line_continuation empty_statement").union(*(each.comments for each in all_languages()))
PARENTHESES = types("parenthesized_expression parenthesized_statements parenthesized_type condition_clause")

# The punctuation that has a meaning of its own inside these nodes.
_PUNCTUATED = {
    "token_tree": "(){},;",
    "token_tree_pattern": "(){},;",
    "array": ",",
    "array_pattern": ",",
    "array_expression": ";",
    "for_statement": ";",
    "for_clause": ";",
    "subscript": ",",
    "expression_statement": ",",
}
_TRANSPARENT = PARENTHESES | types("formal_parameters required_parameter inferred_parameters")
_ALIASES = {"expression_list": "tuple", "pattern_list": "tuple_pattern", "do_block": "block"}
_STRINGS = types("string encapsed_string")
_STRING_PARTS = types("string_start string_end string_content string_fragment escape_sequence")
# Part of their text is in no child.
_ATOMS = types("string_content format_specifier raw_string_literal")
_NUMBERS = types("integer float number number_literal")
_RESPELT = _NUMBERS | types("jsx_text preproc_arg string_start string_end string_content")  # by `_leaf`
_JUMPS = types("return_expression break_expression continue_expression")
_QUOTED = re.compile(rb"""([A-Za-z]*)('''|\"\"\"|'|")(.*)\2""", re.DOTALL)
_ESCAPE = re.compile(rb"""\\(['"])|(\\.)""", re.DOTALL)
_MACRO_TOKEN = re.compile(rb""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|//.*|\w+|[-+&|<>=#]+|[^\s\\]""")


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node is not None else ""


def parts(node: Node) -> list[Node]:
    """The named children that are code."""
    return [child for child in node.named_children if child.type not in COMMENTS]


def is_docstring(node: Node, language: Language) -> bool:
    if not language.has_docstrings or node.type != "expression_statement":
        return False
    inner = node.children[0]
    return inner.type == "string" and node.child_count == 1 and _is_plain(inner)


def first_line(node: Node) -> int:
    return node.start_point[0] + 1


def last_line(node: Node) -> int:
    row, column = node.end_point
    # A preprocessor line includes its newline.
    return max(row + 1 if column else row, first_line(node))


def tokens(
    roots: Sequence[Node], language: Language, holes: Container[int] = ()
) -> Iterator[tuple[bytes, Node | None]]:
    """Yield each token with its leaf, or with None if it marks structure. `holes` are node ids to skip."""
    stack: list[Node | None] = [
        r for r in reversed(roots) if r.is_named or r.type not in language.punctuation
    ]
    atoms = _ATOMS | language.atoms
    while stack:
        node = stack.pop()
        if node is None:
            yield b")", None
            continue
        kind = node.type
        if not node.child_count or kind in atoms:
            if token := _leaf(node, kind) if kind in _RESPELT else node.text:
                yield token, node
        elif kind in _STRINGS and node.is_named and _is_plain(node):
            yield _string(node, language), node
        else:
            children = _children(node, kind, language, holes)
            if not _is_layout(kind, children, language):
                yield b"(" + _ALIASES.get(kind, kind).encode(), None
                stack.append(None)
            if language.skips_text and (skipped := _skipped(node)):
                yield skipped, node
            stack.extend(reversed(children))


def _skipped(node: Node) -> bytes:
    """The code of a node that is in none of its children."""
    text, start, pieces = node.text or b"", 0, []
    for child in node.children:
        pieces.append(text[start : child.start_byte - node.start_byte])
        start = child.end_byte - node.start_byte
    return b"".join([*pieces, text[start:]]).translate(None, b" \t\n;")


def _children(node: Node, kind: str, language: Language, holes: Container[int]) -> list[Node]:
    kept = _PUNCTUATED.get(kind, "")
    children = []
    for child in node.children:
        name = child.type
        if child.is_named:
            if name in COMMENTS or child.id in holes:
                continue
            if name == "expression_statement" and is_docstring(child, language):
                continue
        elif name in language.punctuation and name not in kept:
            continue
        children.append(child)
    if len(children) < 2:
        return children
    if kept and children[-2].type == ",":
        # A trailing comma is layout, but for `x[1,]`, `[1,,]` and `(1,)`.
        makes_tuple = len(children) == 4 + (kind == "subscript") and kind in ("subscript", "token_tree")
        if not children[-1].is_named and not makes_tuple and children[-3].type not in ",[":
            del children[-2]
    elif kind == "union_type" and children[0].type == "|":
        del children[0]
    elif kind in ("new_expression", "object_creation_expression", "class_definition"):
        return [c for c in children if c.type not in ("arguments", "argument_list") or c.named_child_count]
    return children


def _is_layout(kind: str, children: list[Node], language: Language) -> bool:
    if kind in language.blocks or kind in ("union_type", "parenthesized_statements"):
        return len(children) <= 1
    if kind == "expression_statement":  # rustfmt ends a `return` with a semicolon
        return len(children) == 1 and children[0].type in _JUMPS
    return kind in _TRANSPARENT


def _leaf(node: Node, kind: str) -> bytes:
    text = node.text or b""
    if kind in _NUMBERS:
        return text.lower()
    if kind == "jsx_text":
        return b" ".join(text.split())
    if kind == "preproc_arg":
        return b" ".join(word for word in _MACRO_TOKEN.findall(text) if not word.startswith(b"//"))
    if kind in ("string_start", "string_end"):
        return text.rstrip(b"'\"").lower()
    if kind == "string_content":
        return b'"' + _unescape_quotes(text)
    return text


def _is_plain(string: Node) -> bool:
    return all(child.type in _STRING_PARTS for child in string.named_children)


def _unescape_quotes(text: bytes) -> bytes:
    return _ESCAPE.sub(lambda match: match[1] or match[2], text) if b"\\" in text else text


def _string(node: Node, language: Language) -> bytes:
    text = node.text or b""
    match = _QUOTED.fullmatch(text)
    if not match:
        return text
    prefix = bytes(sorted(match[1].lower().replace(b"u", b"")))
    content = match[3] if b"r" in prefix else _unescape_quotes(match[3])
    quote = match[2] if language.quotes_decide_escapes and b"\\" in content else b'"'
    return prefix + quote + content
