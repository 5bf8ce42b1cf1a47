"""Parse the work tree's files into the rows that the symbol index keeps."""

from __future__ import annotations

import re
from collections.abc import Generator, Iterable, Iterator, Mapping
from functools import partial
from hashlib import blake2b
from typing import NamedTuple

from uptake.code.complexity import branches_in, has_behaviour
from uptake.code.pool import process_pool
from uptake.code.similarity import telling_lines
from uptake.code.symbols import Symbol, symbols
from uptake.code.syntax import first_line
from uptake.core.batching import batched
from uptake.core.files import read_bytes, source_text
from uptake.core.ids import fingerprint
from uptake.core.paths import looks_generated

_CALL = re.compile(r"([A-Za-z_$][\w$]{2,60})\(")
_BATCH = 20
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
    telling: str  # those that say who wrote it, in the same form
    wording: str  # for a function, a hash of all that the rest is worked out from


class Parsed(NamedTuple):
    content: str  # a fingerprint of the file
    calls: str  # the names that it calls
    symbols: list[Located]


def _spans(lines: Iterable[int]) -> str:
    numbers = set(lines)
    firsts, lasts = (sorted(n for n in numbers if n + step not in numbers) for step in (-1, 1))
    return " ".join(map("{}-{}".format, firsts, lasts))


def lines_in(spans: str) -> Iterator[int]:
    for span in spans.split():
        first, _, last = span.partition("-")
        yield from range(int(first), int(last) + 1)


def row_of(path: str, symbol: Symbol) -> Located:
    place = path, symbol.name, symbol.kind, symbol.start_line, symbol.end_line
    lines = _spans(number for number, _ in symbol.own_lines), _spans(telling_lines(symbol))
    size = len(symbol.code_lines)
    return Located(
        *place, size, branches_in(symbol), symbol.digest, symbol.body_digest, *lines, _wording(symbol)
    )


def _wording(symbol: Symbol) -> str:
    """Empty for a symbol whose row also depends on what is round it."""
    code = symbol.definition.code if symbol.definition else ()
    if symbol.kind not in ("function", "method") or symbol.cell or any(node.has_error for node in code):
        return ""
    nodes = [(node.type, first_line(node) - symbol.start_line, node.text) for node in code]
    return blake2b(ascii([symbol.name, symbol.kind, symbol.text, nodes]).encode(), digest_size=10).hexdigest()


def _row(path: str, symbol: Symbol, former: Mapping[str, Located]) -> Located:
    """Most of a file's functions outlast an edit, and working out their rows is most of the parsing."""
    known = former.get(_wording(symbol)) if former else None
    if known is None:
        return row_of(path, symbol)
    shift = symbol.start_line - known.start_line
    spans, telling = (
        _spans(line + shift for line in lines_in(each)) for each in (known.spans, known.telling)
    )
    return known._replace(
        start_line=symbol.start_line, end_line=symbol.end_line, spans=spans, telling=telling
    )


def _parse(root: str, path: str, former: Iterable[Located]) -> Parsed:
    data = read_bytes(root, path)
    content, text = "" if data is None else fingerprint(data), source_text(data)
    if not text or looks_generated(text):
        return Parsed(content, "", [])
    found = symbols(path, text)
    known = {each.wording: each for each in former if each.wording}
    rows = [_row(path, symbol, known) for symbol in found if has_behaviour(path, symbol)]
    return Parsed(content, " ".join(set(_CALL.findall(text)).difference(s.short_name for s in found)), rows)


def _parse_batch(root: str, files: Iterable[tuple[str, list[Located]]]) -> list[tuple[str, Parsed]]:
    return [(path, _parse(root, path, former)) for path, former in files]


def parse_files(
    root: str, files: Mapping[str, list[Located]]
) -> Generator[list[tuple[str, Parsed]], None, None]:
    """Each path comes with the symbols that it last had. In short batches: close it to stop the work."""
    parse, batches = partial(_parse_batch, root), batched(files.items(), _BATCH)
    if len(files) <= _WORTH_CORES:
        yield from map(parse, batches)
        return
    with process_pool() as pool:
        yield from pool.map(parse, batches)
