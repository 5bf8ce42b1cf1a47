"""What a lesson records about the symbol that it cites, to know it again and to see it change."""

from __future__ import annotations

from uptake.code.cells import is_cell
from uptake.code.sighting import constants_of
from uptake.code.symbols import MODULE, Symbol, symbols, unnumbered
from uptake.core.anchor import Anchor

_SHORT = 8  # characters of a digest, where there may be many


def cite(path: str, text: str, symbol: Symbol) -> Anchor:
    others = symbols(path, text)
    anchor = Anchor(path=path, symbol=symbol.name, digest=symbol.digest, body_digest=symbol.body_digest)
    if members := _members(symbol, others):
        anchor["members"] = " ".join(sorted(members))
    if constants := constants_of(path, text, symbol):
        anchor["constants"] = " ".join(f"{c.name}={c.body_digest[:_SHORT]}" for c in constants)
    # Look-alikes that were there already are not this symbol under a new name.
    if twins := [s.base_name for s in others if s.base_name != symbol.base_name and _is_like(s, symbol)]:
        anchor["twins"] = "\n".join(twins)
    if clue := _clue(symbol):
        anchor["clue"] = clue
    return anchor


def _is_like(one: Symbol, other: Symbol) -> bool:
    return one.kind == other.kind and one.body_digest == other.body_digest


def base_name(anchor: Anchor) -> str:
    return unnumbered(anchor["symbol"])


def short_name(anchor: Anchor) -> str:
    return base_name(anchor).rpartition(".")[2]


def has_logic(anchor: Anchor, symbol: Symbol, others: list[Symbol]) -> bool:
    """Whether `symbol`, under any name, still does what was cited. A class may have gained members."""
    if symbol.body_digest != anchor["body_digest"]:
        return False
    if not set(anchor.get("members", "").split()) <= _members(symbol, others):
        return False
    cited = dict(pair.rpartition("=")[::2] for pair in anchor.get("constants", "").split())
    return all(s.body_digest.startswith(cited[s.name]) for s in others if s.name in cited)


def could_be(anchor: Anchor, path: str, symbol: Symbol, others: list[Symbol]) -> bool:
    """False if the anchor rules out that `symbol` is the cited one, moved or renamed."""
    if symbol.name == MODULE or symbol.base_name in anchor.get("twins", "").split("\n"):
        return False
    if symbol.base_name == base_name(anchor):
        return True
    # A class's digest leaves out its members, so most classes share one.
    cited = set(anchor.get("members", "").split())
    if 2 * len(cited & _members(symbol, others)) < len(cited):
        return False
    # Equal values and empty classes are too common to be followed far under another name.
    return (
        symbol.short_name == short_name(anchor) or path == anchor["path"] or "clue" in anchor or bool(cited)
    )


def is_in(anchor: Anchor, path: str, text: str | None) -> bool:
    """Whether this version of a file has the symbol as it was cited."""
    found = symbols(path, text or "")
    return any(s.short_name == short_name(anchor) and has_logic(anchor, s, found) for s in found)


def _members(symbol: Symbol, others: list[Symbol]) -> set[str]:
    """The rest of what its name stands for: a class's members, and overloads."""
    if is_cell(symbol.name):  # cells that share a name have nothing else in common
        return set()
    inside = f"{symbol.base_name}."
    return {
        s.body_digest[:_SHORT]
        for s in others
        if (s.base_name == symbol.base_name and s.name != symbol.name)
        or (symbol.kind == "class" and s.name.startswith(inside))
    }


def _clue(symbol: Symbol) -> str:
    """Its longest identifier. A file without it cannot hold the symbol, and need not be parsed."""
    words, waiting = set(), [symbol.node] if symbol.node and symbol.kind != "class" else []
    while waiting:
        node = waiting.pop()
        waiting += node.children
        if node.type.endswith("identifier") and not node.children:
            words.add((node.text or b"").decode(errors="replace"))
    return max(sorted(words - {symbol.short_name, "REDACTED"}), key=len, default="")
