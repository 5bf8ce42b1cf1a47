"""Parse the work tree's files into the rows that the symbol index keeps."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from uptake.code.complexity import branches_in, has_behaviour
from uptake.code.pool import process_pool
from uptake.code.symbols import Symbol, symbols
from uptake.core.batching import batched
from uptake.core.files import read_source
from uptake.core.paths import looks_generated

_CALL = re.compile(r"([A-Za-z_$][\w$]{2,60})\(")
_BATCH = 200
_WORTH_CORES = 300  # files


class Located(NamedTuple):
    path: str
    name: str
    kind: str
    start_line: int
    end_line: int
    size: int  # lines of code
    branches: int
    digest: str
    body_digest: str
    spans: str  # its own lines, without members and imports: "1-4 9-12"


def _spans(symbol: Symbol) -> str:
    numbers = {number for number, _ in symbol.own_lines}
    firsts, lasts = (sorted(n for n in numbers if n + step not in numbers) for step in (-1, 1))
    return " ".join(map("{}-{}".format, firsts, lasts))


def row_of(path: str, symbol: Symbol) -> Located:
    place = path, symbol.name, symbol.kind, symbol.start_line, symbol.end_line
    size = len(symbol.code_lines)
    return Located(*place, size, branches_in(symbol), symbol.digest, symbol.body_digest, _spans(symbol))


def _parse(root: str, path: str) -> tuple[str, list[Located]]:
    text = read_source(root, path)
    if not text or looks_generated(text):
        return "", []
    found = symbols(path, text)
    rows = [row_of(path, symbol) for symbol in found if has_behaviour(path, symbol)]
    return " ".join(set(_CALL.findall(text)).difference(s.short_name for s in found)), rows


def parse_files(root: str, paths: Sequence[str]) -> Iterator[list[tuple[str, tuple[str, list[Located]]]]]:
    """In batches: each path, with the names that it calls and its symbols."""
    parse = partial(_parse, root)
    if len(paths) <= _WORTH_CORES:
        yield [(path, parse(path)) for path in paths]
        return
    with process_pool() as pool:
        for batch in batched(paths, _BATCH):
            yield list(zip(batch, pool.map(parse, batch, chunksize=10), strict=True))
