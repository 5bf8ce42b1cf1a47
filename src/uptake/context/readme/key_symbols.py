"""The symbols of a file that a newcomer should meet first, and what their docs say."""

from __future__ import annotations

import re
import textwrap
from collections import Counter
from itertools import takewhile

from uptake.code.symbols import Symbol, symbols
from uptake.code.syntax import is_docstring, parts, text_of
from uptake.context.readme.facts import KeySymbol

_PER_FILE = 3
_DOC_CHARS = 180
_COMMENT = re.compile(r"\s*(?://[/!]?|/\*+|\*/|\*)(.*?)(?:\*/|\Z)")
_HASH_COMMENT = re.compile(r"\s*#+(.*)")
_NOT_PROSE = re.compile(
    r"\{?@(?!link|code|brief)|copyright|spdx|eslint|prettier|biome-|go:|nolint|todo|fixme|:nodoc"
    r"|<(?:param|typeparam|returns|remarks|inheritdoc)\b"
    r"|- |\.\. |:(?:param|returns?|raises?)\b|>>>|\W*$|.*[;{]$",
    re.IGNORECASE,
)
_MARKED_CODE = re.compile(
    r"\{@\w+ ([^{}]*)\}|<(?:code|tt|c)>([^<]+)</\w+>|<\w+ (?:cref|name|langword)=\"([^\"]+)\" ?/>"
    r"|:[\w:]+:`[~.!]*([^`]+?)(?: <[^`<>]+>)?`(?:\\+ ?(?=\w))?"  # a Sphinx role
    r"|\[`([^`]+)`\](?:\([^()]*\))?|``?([^`]+)``?"
)
_INTERNAL = re.compile(r"[_#]|tests?\.|.*\.[_#]")


def key_symbols(path: str, text: str, used: Counter[str], wanted: list[str]) -> list[KeySymbol]:
    """`used` counts the importing files that have each word, and `wanted` names what a task matched."""
    lines = text.split("\n")
    found = [each for each in symbols(path, text) if each.kind not in ("module", "constant")]
    found = [each for each in found if each.name not in ("__getattr__", "__dir__")]  # a module's own hooks
    docs = {each.name: _doc(each, lines) for each in found}
    telling = [
        each
        for each in found
        if each.base_name in wanted
        or (_is_public(each, lines) and (docs[each.name] or not _is_minor(each, found)))
    ]

    def rank(symbol: Symbol) -> tuple[bool, bool, float]:
        size: float = min(symbol.end_line - symbol.start_line + 1, 400) ** 0.5
        worth = (1 + used[symbol.short_name]) * size * (2 if docs[symbol.name] else 1)
        if symbol.node is not None and symbol.node.type == "type_alias_declaration":
            worth /= 4  # named by many, and does nothing
        return symbol.base_name not in wanted, symbol.kind == "method", -worth

    best: dict[str, Symbol] = {}
    for symbol in sorted(telling or found, key=rank):
        best.setdefault(symbol.base_name, symbol)
    return [
        KeySymbol(
            name,
            (symbol.name_line or symbol.start_line) - symbol.lines_above,
            docs[symbol.name],
            symbol.cell and symbol.cell.number,
        )
        for name, symbol in list(best.items())[:_PER_FILE]
    ]


def _is_public(symbol: Symbol, lines: list[str]) -> bool:
    heading = lines[(symbol.name_line or symbol.start_line) - 1].lstrip()
    is_marked = symbol.source is None or symbol.source.language.is_public(symbol.base_name, heading)
    return is_marked and not (_INTERNAL.match(symbol.name) or heading.startswith("private"))


def _is_minor(symbol: Symbol, found: list[Symbol]) -> bool:
    """A short method, or a Ruby module that only wraps others."""
    if symbol.node is not None and symbol.node.type == "module":
        return any(each.kind == "class" and each.name.startswith(f"{symbol.name}.") for each in found)
    return symbol.kind == "method" and symbol.end_line - symbol.start_line < 10


def _doc(symbol: Symbol, lines: list[str]) -> str:
    if symbol.node is None or symbol.source is None:
        return ""
    if symbol.source.language.has_docstrings:
        body = symbol.node.child_by_field_name("body")
        first = parts(body)[:1] if body else []
        if not first or not is_docstring(first[0], symbol.source.language):
            return ""
        return _first_sentence("".join(map(text_of, first[0].children[0].children[1:-1])).split("\n"))
    comment = _HASH_COMMENT if "#" in symbol.source.language.patterns.prose else _COMMENT
    above = takewhile(bool, map(comment.match, reversed(lines[: symbol.start_line - 1])))
    doc = _first_sentence([found[1] for found in above if found and not found[1].startswith(" =")][::-1])
    return doc if " " in doc else ""  # one word is a divider, or its name again


def _first_sentence(lines: list[str]) -> str:
    """A first line is often wrapped in the middle of a sentence."""
    text = "\n".join(line.strip() for line in lines).strip()
    stripped = re.sub(r"\A(?:\.\. version\w+::.*\n\s*\n)+", "", text).split("\n")
    paragraph = " ".join(takewhile(lambda line: not _NOT_PROSE.match(line), stripped))
    paragraph = re.sub(r"^@brief |</?(?:p|i|b|em|summary)>", "", paragraph).strip()
    paragraph = _MARKED_CODE.sub(lambda found: f"`{found[found.lastindex or 0]}`", paragraph)
    sentence = re.split(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!incl\.)(?<!\bvs\.)\s", paragraph, maxsplit=1)[0]
    return textwrap.shorten(sentence, _DOC_CHARS, placeholder="…")
