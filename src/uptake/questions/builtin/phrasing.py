"""Put code into sentences."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from uptake.code.symbols import place_of
from uptake.code.syntax import COMMENTS, text_of
from uptake.questions.builtin.dialects import STRINGS

if TYPE_CHECKING:
    from tree_sitter import Node

    from uptake.code.references import Reference

_WITH_TEMPLATE = 240  # characters. A template literal holds code, so a quotation may run on to keep it


def _template(depth: int) -> str:
    """The pattern of a template literal with others inside it."""
    inner = f"{_template(depth - 1)}|" if depth else ""
    return rf"`(?:\\.|\$\{{(?:{inner}\{{[^`{{}}]*+\}}|[^`}}])*+\}}|[^`])*+`"


_PIECE = re.compile(rf""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|{_template(3)}|[\w+/=.-]+|\s+|.""", re.DOTALL)


def one_line(node: Node) -> str:
    """A node's code on one line, without comments."""
    source, start = node.text or b"", node.start_byte
    out: list[bytes] = []
    end = 0
    stack = [node]
    while stack:
        current = stack.pop()
        if current.type in COMMENTS:
            continue
        if current.child_count and current.type not in STRINGS:
            stack.extend(reversed(current.children))
            continue
        piece, gap = current.text or b"", source[end : current.start_byte - start]
        hugs = b"\n" in gap and (piece in (b")", b"]", b".", b"->") or out[-1:] in ([b"("], [b"["]))
        if hugs and piece in b")]" and out[-1:] == [b","]:
            out.pop()
        elif gap and not hugs:
            out.append(b" ")
        out.append(piece)
        end = current.end_byte - start
    return re.sub(r"\s*\n\s*", " ", b"".join(out).decode(errors="replace")).strip().rstrip(";")


def quote(code: Node | str, limit: int = 140) -> str:
    """Code in backticks. No string or word is cut, since half a secret could slip past redaction."""
    text = code.strip().rstrip(";") if isinstance(code, str) else one_line(code)
    if "${" in text and "`" in text:
        limit = max(limit, _WITH_TEMPLATE)
    if len(text) > limit:
        text = _PIECE.sub(lambda m: '"…"' if m[0][0] in "\"'`" and len(m[0]) > limit // 2 else m[0], text)
    if len(text) > limit:
        kept = ""
        for match in _PIECE.finditer(text):
            if len(kept) + len(match[0]) >= limit:
                break
            kept += match[0]
        text = kept.rstrip() + "…"
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def heading(node: Node, limit: int = 90) -> str:
    """A simple statement, or the first line of one that holds others."""
    if not node.child_by_field_name("body") and not node.child_by_field_name("consequence"):
        return quote(node, limit)
    first, _, rest = text_of(node).strip().partition("\n")
    return quote(first.rstrip(" {:") + (" …" if rest else ""), limit)


def listing(items: Iterable[str], most: int = 3) -> str:
    """ "a, b and c", counting any beyond `most`."""
    shown = list(dict.fromkeys(items))
    if len(shown) > most + 1:
        shown[most:] = [f"{len(shown) - most} more"]
    return " and ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))


def contrast(now: str, before: str) -> str:
    """Two verb phrases as "will now ...; before, it would ...", without quoting the same code twice."""
    (verb, _, code), (old_verb, _, old_code) = now.partition(" "), before.partition(" ")
    if code == old_code:
        return f"will now {verb} {code}, which it used to {old_verb}"
    return f"will now {now}; before, it would {before}"


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def sightings(references: Sequence[Reference]) -> str:
    """Where a name turns up. A search by name cannot prove that each is the same thing."""
    if not references:
        return ""
    ordered = sorted(references, key=lambda reference: reference.is_test)
    places = (
        f"{quote(found.text, 90)} ({place_of(found.path, found.symbol, found.line)})" for found in ordered
    )
    return f" A search for the name finds {listing(places, 2)}."
