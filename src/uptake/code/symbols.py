"""Split a file into named symbols, each with a digest that ignores layout and comments."""

from __future__ import annotations

import hashlib
import os
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from uptake.code import cells
from uptake.code.languages import Language, language_of
from uptake.code.outline import Definition, Outline, outline
from uptake.code.syntax import first_line, last_line, tokens
from uptake.core.notebooks import is_notebook, place_in_cell

if TYPE_CHECKING:
    from tree_sitter import Node

MODULE = "<module>"

Line = tuple[int, str]

_PARSER = """
    languages/*.py outline.py syntax.py symbols.py source_text.py complexity.py cells.py magics.py
    similarity.py index_rows.py ../core/notebooks.py
"""
_SUFFIX = re.compile(r"#\d+$")


@dataclass(frozen=True, eq=False)
class FileText:
    """What the symbols of one file share."""

    language: Language
    lines: list[str]
    holes: frozenset[int]  # ids of the nodes that are an import or a symbol of their own
    claimed: list[tuple[int, int]]  # their first and last lines


@dataclass(frozen=True)
class Symbol:
    name: str  # qualified and unique within the file: "parse", "Client.send", "Client.send#2"
    kind: str  # function | method | class | constant | module
    start_line: int  # 1-based and inclusive, with decorators, attributes and `export`
    end_line: int
    text: str = field(repr=False)
    # Both are None in a file that has no grammar.
    source: FileText | None = field(default=None, compare=False, repr=False)
    definition: Definition | None = field(default=None, compare=False, repr=False)
    cell: cells.Cell | None = field(default=None, compare=False)  # in a notebook

    @property
    def lines_above(self) -> int:
        """What to take from a line's number to show it: a person counts from the top of a cell."""
        return self.cell.first - 1 if self.cell else 0

    @property
    def base_name(self) -> str:
        """The qualified name that overloads share."""
        return unnumbered(self.name)

    @property
    def short_name(self) -> str:
        """The name as a caller writes it."""
        return self.base_name.rpartition(".")[2]

    @property
    def is_called(self) -> bool:
        """Whether a use of it has brackets."""
        if self.kind not in ("function", "method") or self.source is None or self.node is None:
            return False
        return self.source.language.calls_need_brackets and self.node.type in self.source.language.functions

    @property
    def node(self) -> Node | None:
        return self.definition.node if self.definition else None

    @cached_property
    def digest(self) -> str:
        """A hash of its syntax, without layout, comments or member symbols."""
        return _hash([token for token, _ in self._tokens()])

    @cached_property
    def body_digest(self) -> str:
        """The same without its own name, to follow renames and moves."""
        name_node = self.definition.name_node if self.definition else None
        if name_node is None:
            return self.digest
        name, start, end = self.short_name.encode(), name_node.start_byte, name_node.end_byte
        kept, owner, previous = [], b"", b""
        for token, leaf in self._tokens():
            if leaf is not None:
                # A recursive call is renamed with the function; `other.name` is something else.
                is_own = token == name and (
                    previous not in (b".", b"->", b"::") or owner in (b"self", b"this")
                )
                owner, previous = previous, token
                if is_own or start <= leaf.start_byte < end:
                    token = b""
            kept.append(token)
        return _hash(kept)

    @property
    def name_line(self) -> int | None:
        """The line that names it, below any decorators."""
        node = self.definition.name_node if self.definition else None
        return first_line(node) if node else None

    @cached_property
    def code_lines(self) -> frozenset[int]:
        """The numbers of its lines that are more than comment, docstring or space."""
        if self.source is None:
            return frozenset(range(self.start_line, self.end_line + 1))
        lines = set()
        for _, leaf in self._tokens():
            if leaf is not None:
                lines.add(row := leaf.start_point[0] + 1)
                if leaf.end_point[0] >= row:
                    lines.update(range(row, last_line(leaf) + 1))
        return frozenset(lines)

    @cached_property
    def own_lines(self) -> list[Line]:
        """Its numbered lines, without those of member symbols and imports."""
        lines = list(enumerate(self.text.split("\n"), self.start_line))
        if self.source is None or self.kind in ("function", "method"):
            return lines
        code = self.code_lines
        foreign: set[int] = set()
        for first, last in self.source.claimed:
            if self.start_line <= first <= last <= self.end_line and (
                self.kind == "module" or (first, last) != (self.start_line, self.end_line)
            ):
                foreign.update(range(first, last + 1))
        own: list[Line] = []
        gap: list[Line] = []
        for line in lines:
            gap.append(line)
            if line[0] in code or line[0] == self.end_line:
                # The comments and blank lines round a member go with it.
                if not any(number in foreign for number, _ in gap):
                    own += gap
                elif line[0] in code:
                    own.append(line)
                gap = []
        return own

    def _tokens(self) -> list[tuple[bytes, Node | None]]:
        if self.source is None or self.definition is None:
            return [("".join(self.text.split()).encode(errors="replace"), None)]
        walked, node = _walk(self.definition.code, self.source), self.definition.node
        return [*walked, *_implied_value(node, self.source.language)] if node.type == "const_spec" else walked


def symbols(path: str, text: str) -> list[Symbol]:
    """The symbols of a file in source order. MODULE is first, if any code but imports is left over."""
    return list(_symbols(language_of(path, text), text, is_notebook(path)))


@cache
def parser_version() -> str:
    """What a cache of parsed code is keyed on, to notice a new language or grammar. It loads none."""
    sources = (path for pattern in _PARSER.split() for path in sorted(Path(__file__).parent.glob(pattern)))
    parser = find_spec("tree_sitter")
    installed = os.listdir(Path(parser.origin).parent.parent) if parser and parser.origin else []
    grammars = sorted(name for name in installed if name.startswith("tree_sitter"))  # with their versions
    return f"{zlib.crc32(b''.join([*map(Path.read_bytes, sources), *map(os.fsencode, grammars)])):08x}"


def whole_file(text: str) -> list[Symbol]:
    """The symbols of a file with no grammar. A record may have them from before its language got one."""
    return list(_symbols(None, text))


def unnumbered(name: str) -> str:
    """A symbol's name without an overload's "#2". In JavaScript a "#" also begins a private name."""
    return _SUFFIX.sub("", name)


def place_of(path: str, symbol: Symbol, line: int) -> str:
    """Where a person finds one of its lines."""
    return place_in_cell(path, symbol.cell and symbol.cell.number, line - symbol.lines_above)


def is_inline_test(path: str, symbol: Symbol) -> bool:
    """Whether it is a test that is kept in the file that it tests, as in Rust."""
    language = language_of(path)
    return bool(language and language.inline_tests and re.search(language.inline_tests, symbol.name))


@lru_cache(maxsize=64)
def _symbols(language: Language | None, text: str, has_cells: bool = False) -> tuple[Symbol, ...]:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    if not text.strip():
        return ()
    lines = text.removesuffix("\n").split("\n")
    if has_cells:
        return _numbered(_of_cells(language and cells.in_notebook(language), lines))
    if language is None:
        return (Symbol(MODULE, "module", 1, len(lines), "\n".join(lines)),)
    # Some grammars want the last line ended.
    root = language.parse((text.removesuffix("\n") + "\n").encode(errors="replace"))
    return _numbered(_of_tree(root, outline(root, language), language, lines, 1, len(lines)))


def _of_tree(
    root: Node, found: Outline, language: Language, lines: list[str], top: int, bottom: int
) -> Iterator[Symbol]:
    """`top` and `bottom` are the first and last lines of what was parsed."""
    spans = [definition.span for definition in found.definitions] + [(node,) for node in found.imports]
    claimed = [(min(map(first_line, span)), min(max(map(last_line, span)), bottom)) for span in spans]
    source = FileText(language, lines, frozenset(node.id for span in spans for node in span), claimed)
    if found.has_loose_code:
        module = Definition(MODULE, "module", root, None, (root,), (root,))
        yield Symbol(MODULE, "module", top, bottom, "\n".join(lines[top - 1 : bottom]), source, module)
    for definition, (first, last) in zip(found.definitions, claimed, strict=False):
        own_text = "\n".join(lines[first - 1 : last])
        yield Symbol(definition.name, definition.kind, first, last, own_text, source, definition)


def _of_cells(language: Language | None, lines: list[str]) -> Iterator[Symbol]:
    """What is left over in a cell is a symbol of its own, as MODULE is in a file."""
    for cell, root in cells.parsed(lines, language):
        top, bottom = cell.first, cell.last
        if language and root:
            found = _of_tree(root, outline(root, language, is_cell=True), language, lines, top, bottom)
        else:
            found = iter([Symbol(MODULE, "module", top, bottom, "\n".join(lines[top - 1 : bottom]))])
        for symbol in found:
            name = symbol.name
            if symbol.kind == "module":
                name = cells.name_of(lines[number - 1] for number in sorted(symbol.code_lines))
            yield replace(symbol, name=name, cell=cell)


def _numbered(found: Iterable[Symbol]) -> tuple[Symbol, ...]:
    result = []
    seen: Counter[str] = Counter()
    for symbol in found:
        seen[symbol.name] += 1
        count = seen[symbol.name]
        result.append(symbol if count == 1 else replace(symbol, name=f"{symbol.name}#{count}"))
    return tuple(result)


@lru_cache(maxsize=1)
def _walk(code: tuple[Node, ...], source: FileText) -> list[tuple[bytes, Node | None]]:
    """A symbol's digests and lines are mostly wanted together, and the walk is most of their cost."""
    return list(tokens(code, source.language, source.holes))


def _implied_value(spec: Node, language: Language) -> Iterator[tuple[bytes, Node | None]]:
    """A Go constant may repeat the expression above it, and `iota` is its position."""
    value = spec.child_by_field_name("value")
    if spec.parent is None or (value is not None and b"iota" not in (value.text or b"")):
        return
    group = [node for node in spec.parent.named_children if node.type == spec.type]
    position = group.index(spec)
    yield str(position).encode(), None
    above = (node.child_by_field_name("value") for node in group[position::-1])
    if repeated := next(filter(None, above), None):
        yield from ((token, None) for token, _ in tokens([repeated], language))


def _hash(pieces: Iterable[bytes]) -> str:
    return hashlib.blake2b(b"\0".join(pieces), digest_size=10).hexdigest()
