"""How much there is to get wrong in a symbol."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable

from uptake.code.cells import is_cell
from uptake.code.magics import sets_up
from uptake.code.symbols import Line, Symbol, is_inline_test

_BRANCH = r"\b(?:if|elif|elsif|unless|for|foreach|while|case|when|except|catch|rescue|and|or)\b|&&|\|\||\?\?"
_OVERLOAD = re.compile(r"\s*@(\w+\.)?overload\b")
_WRAPPER = re.compile(r"(#\[.*\]|((pub |unsafe |inline )*(impl|mod|namespace)\b[^{}]*)?[{};]*)( *//.*)?")


def has_behaviour(path: str, symbol: Symbol) -> bool:
    """Not a test kept beside the code, a declaration of types alone, or the braces round other symbols."""
    if symbol.kind == "module" and all(
        _WRAPPER.fullmatch(text.strip()) or (is_cell(symbol.name) and sets_up(text))
        for number, text in symbol.own_lines
        if number in symbol.code_lines
    ):
        return False
    is_stub = symbol.source is not None and path.endswith(symbol.source.language.stub_endings)
    return not (is_stub or _OVERLOAD.match(symbol.text) or is_inline_test(path, symbol))


def branches_in(symbol: Symbol, lines: Iterable[Line] | None = None) -> int:
    """`lines` stand in for its own."""
    marks = symbol.source and symbol.source.language.branch_marks
    branch = re.compile(f"{_BRANCH}|{marks}" if marks else _BRANCH)
    counted = symbol.own_lines if lines is None else lines
    code = symbol.code_lines
    return len(branch.findall("\n".join(text for number, text in counted if number in code)))


def risk(branches: int, changes: int, callers: int) -> float:
    """1 for simple code that nothing calls. It grows slowly with each, so that none decides alone."""
    return round(
        1 + 0.3 * math.log1p(branches) + 0.3 * math.log(max(1, changes)) + 0.2 * math.log1p(callers), 2
    )
