"""The test or function round a line, as a chunk."""

from __future__ import annotations

from uptake.code.sighting import symbol_at
from uptake.code.source_text import cases_in, lines_of
from uptake.code.symbols import is_inline_test
from uptake.context.chunks import CODE, TEST, Chunk, place_of
from uptake.core.paths import role_of

_WHOLE_LINES = 60
_AROUND = 10  # lines, in a block too long to show whole


def kind_at(path: str, text: str, line: int) -> str:
    symbol = symbol_at(path, text, line)
    return TEST if role_of(path) == "test" or (symbol and is_inline_test(path, symbol)) else CODE


def block_at(path: str, text: str, line: int, score: float, reason: str) -> Chunk:
    """The test or function that holds `line`, or the lines round it if that is long."""
    lines, symbol = lines_of(text), symbol_at(path, text, line)
    blocks = [case for case in cases_in(path, text) if case[0] <= line <= case[1]]
    if symbol and (symbol.kind != "module" or symbol.cell):
        blocks.append((symbol.start_line, symbol.end_line, symbol.base_name))
    start, end, name = blocks[0] if blocks else (1, len(lines), "")
    if end - start > _WHOLE_LINES:
        start, end = max(start, line - _AROUND), min(end, line + _AROUND)
    content, place = "\n".join(lines[start - 1 : end]), place_of(path, start, end, text)
    return Chunk(path, start, end, kind_at(path, text, line), content, name, score, [reason], place)
