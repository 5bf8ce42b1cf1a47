"""Look at a symbol in its place: whether it is still as a record knew it, and what is round it."""

from __future__ import annotations

import re
from dataclasses import dataclass

from uptake.code.symbols import MODULE, Symbol, symbols, unnumbered, whole_file
from uptake.core.files import read_bytes, read_source, source_text
from uptake.core.ids import fingerprint

_NAME = re.compile(r"[A-Za-z_$][\w$]*")
_CONSTANTS, _CONSTANT_CHARS = 8, 300


@dataclass(frozen=True)
class Sighting:
    symbol: Symbol
    text: str  # of the file
    fingerprint: str  # of the very bytes that were parsed, which is all that a hook can compare


def sight(root: str, path: str, symbol: str, digest: str) -> Sighting | None:
    """The symbol in the work tree, if its logic is still the same."""
    data = read_bytes(root, path)
    text = source_text(data)
    if data is None or text is None:
        return None
    # A question may date from before the file's language had a grammar.
    for found in symbols(path, text) + (whole_file(text) if symbol == MODULE else []):
        if found.base_name == unnumbered(symbol) and found.digest == digest:
            return Sighting(found, text, fingerprint(data))
    return None


def is_named(root: str, path: str, symbol: str) -> bool:
    """Whether the file still has a symbol of that name, whatever its logic."""
    found = symbols(path, read_source(root, path) or "")
    return any(each.base_name == unnumbered(symbol) for each in found)


def constants_of(path: str, text: str, symbol: Symbol) -> list[Symbol]:
    """The short constants of its own file that a symbol names. What it does depends on them too."""
    names = set(_NAME.findall("\n".join(line for n, line in symbol.own_lines if n in symbol.code_lines)))
    constants = (s for s in symbols(path, text) if s.kind == "constant" and s.name != symbol.name)
    return [s for s in constants if s.short_name in names and len(s.text) <= _CONSTANT_CHARS][:_CONSTANTS]


def symbol_at(path: str, text: str, line: int) -> Symbol | None:
    """The innermost symbol that holds `line`."""
    holders = [s for s in symbols(path, text) if s.start_line <= line <= s.end_line]
    return min(holders, key=lambda s: (s.kind == "module", s.end_line - s.start_line), default=None)
