"""The callers and callees of some code."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from uptake.code.languages import language_of
from uptake.code.references import Reference, References
from uptake.code.source_text import bare_lines
from uptake.code.symbol_diff import SymbolChange
from uptake.code.symbols import Symbol, symbols
from uptake.context.chunks import CODE, Chunk
from uptake.context.teach.enclosing import block_at, kind_at

_EACH = 2  # callers and callees of one symbol
_NAMES = 30
_FILES_READ = 12
_CALL = re.compile(r"(?:(\w*)(\.|::))?\b([A-Za-z_]\w{2,})\(", re.ASCII)
_DEFINES = r"(def|function|func|fn|class|const|let|var) (\([^)]*\) )?"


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
    calls = [_calls(change) for change in changes]
    names = list(dict.fromkeys(name for each in calls for _, name in each))[:_NAMES]
    others = finder.paths("code", [change.path for change in changes])
    defining = list(finder.search([_DEFINES + name for name in names], others))[:_FILES_READ]
    for change, called in zip(changes, calls, strict=True):
        found = dict.fromkeys(filter(None, (_callee(finder, change, defining, *call) for call in called)))
        for path, line in list(found)[:_EACH]:
            yield block_at(path, finder.text(path), line, 0.7, f"called by {change.symbol.base_name}")


def _calls(change: SymbolChange) -> list[tuple[str | None, str]]:
    """Each call's receiver, if it has one, and name."""
    bare = bare_lines(change.path, change.file.after or "")
    rest = change.symbol.own_lines if change.symbol.kind in ("function", "method") else []
    found = (
        (receiver if dot else None, name)
        for number, _ in (*change.added, *rest)
        for receiver, dot, name in _CALL.findall(bare[number - 1])
    )
    return [call for call in dict.fromkeys(found) if call[1] != change.symbol.short_name]


def _callee(
    finder: References, change: SymbolChange, defining: Sequence[str], receiver: str | None, name: str
) -> tuple[str, int] | None:
    """A name alone is weak evidence, so one with several possible owners gives nothing."""
    owner = change.symbol.base_name.rpartition(".")[0]

    def fits(path: str, symbol: Symbol) -> bool:
        its_owner = symbol.base_name.rpartition(".")[0]
        if symbol.kind != "method":
            place = PurePosixPath(path)
            return receiver in (None, place.stem, place.parent.name)
        language = language_of(path)
        on_itself = receiver in ("self", "this", "cls", "Self") or bool(language and language.names_receiver)
        return (its_owner == owner and on_itself) or (
            receiver is not None and its_owner in change.symbol.text
        )

    for paths in ([change.path], defining):
        owners = {
            (path, symbol.base_name): symbol.name_line or symbol.start_line
            for path in paths
            if name in finder.text(path)
            for symbol in symbols(path, finder.text(path))
            if symbol.short_name == name and fits(path, symbol)
        }
        if len(owners) == 1:
            [((path, _), line)] = owners.items()
            return path, line
    return None
