"""Find the symbols that a model has asked to see. It gets nothing that a request could not have held."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from uptake.code.modules import Dependency
from uptake.code.references import References
from uptake.code.symbol_diff import SymbolChange
from uptake.core.paths import FOLLOWED, may_read

_MOST = 2  # symbols that share one name, such as two implementations of an interface's method
_SCOPES = 8
_WITH_PATH = re.compile(r"(?:path: )?(.*[/.][^\s:|]*?) *(?::(?!:)|(?<!:)::|\| symbol:) *(\S+)")
_NAME = re.compile(r"<module>|[\w$#]+")


def look_up(
    names: Sequence[str], changes: Sequence[SymbolChange], references: References
) -> dict[str, list[Dependency]]:
    """By name as the model wrote it. One that is private looks the same as one that is missing."""
    return {name: _find(name.strip("` "), changes, references)[:_MOST] for name in names}


def _find(written: str, changes: Sequence[SymbolChange], references: References) -> list[Dependency]:
    placed = _WITH_PATH.fullmatch(written)
    chain = tuple(_NAME.findall(placed[2] if placed else written))
    if not chain:
        return []
    if placed and (found := _defined([placed[1].removeprefix("./")], chain, references)):
        return found
    # A model can only guess at the path of code that it has not seen.
    if changed := _fitting((Dependency(change.path, change.symbol) for change in changes), chain):
        return changed
    for change in changes[:_SCOPES]:
        if meant := references.dependencies.named(change.path, change.symbol, chain):
            return [meant]
    paths = references.files_defining(chain[-1], changes[0].path) if changes else []
    return _defined(paths, chain, references) or _defined(paths, chain[-1:], references)


def _defined(paths: Sequence[str], chain: tuple[str, ...], references: References) -> list[Dependency]:
    defined_in = references.dependencies.modules.defined_in
    readable = (path for path in paths if may_read(path, references.ignore, FOLLOWED))
    return _fitting(
        (Dependency(path, each) for path in readable for each in defined_in(path).values()), chain
    )


def _fitting(candidates: Iterable[Dependency], chain: tuple[str, ...]) -> list[Dependency]:
    name = ".".join(chain)
    found = [each for each in candidates if f".{each.symbol.base_name}".endswith(f".{name}")]
    return [each for each in found if each.symbol.base_name == name] or found
