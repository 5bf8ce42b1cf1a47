"""The callers and callees of some code."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from uptake.code.references import Reference, References
from uptake.code.symbol_diff import SymbolChange
from uptake.context.chunks import CODE, Chunk
from uptake.context.teach.enclosing import block_at, kind_at

_EACH = 2  # callers and callees of one symbol


def callers_of(finder: References, changes: Sequence[SymbolChange]) -> Iterator[Chunk]:
    for change in changes:
        verb = "calls" if change.symbol.kind in ("function", "method") else "uses"
        holders: dict[tuple[str, str], Reference] = {}
        for use in finder.to(change.path, change.symbol):
            if kind_at(use.path, finder.text(use.path), use.line) == CODE:
                holders.setdefault((use.path, use.symbol.name), use)
        for use in list(holders.values())[:_EACH]:
            yield block_at(
                use.path, finder.text(use.path), use.line, 0.8, f"{verb} {change.symbol.base_name}"
            )


def callees_of(finder: References, changes: Sequence[SymbolChange]) -> Iterator[Chunk]:
    """What the changed lines call, then what the others do, each in the order of the calls."""
    for change in changes:
        path, symbol = change.path, change.symbol
        # A decorator, above the line that names it, is not called by it.
        body = {number for number, _ in symbol.own_lines if number >= (symbol.name_line or 0)}
        used = finder.dependencies.of(path, symbol, body.intersection(number for number, _ in change.added))
        if symbol.kind in ("function", "method"):
            used += finder.dependencies.of(path, symbol, body)
        called = [each for each in dict.fromkeys(used) if each.symbol.kind in ("function", "method")]
        for home, callee in called[:_EACH]:
            line = callee.name_line or callee.start_line
            yield block_at(home, finder.text(home), line, 0.7, f"called by {symbol.base_name}")
