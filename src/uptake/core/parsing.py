"""Parse JSON and TOML from outside. Nesting is bounded, so whatever walks the result may recurse."""

from __future__ import annotations

import json
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

MAX_DEPTH = 100
# The memory that `tomllib` takes for a dotted key grows with the square of its parts.
_DEEP_KEY = rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{MAX_DEPTH}}}"""
# A string or comment that is never closed takes the rest, so that the search does not start over inside it.
_STRING_OR_COMMENT = r'(?s)"(?:\\.|[^"\\])*+"?|(//[^\r\n]*|/\*.*?\*/)|/\*.*'


class TooDeep(ValueError):
    def __init__(self) -> None:
        super().__init__(f"it is nested more than {MAX_DEPTH} levels deep")


def parse_json(text: str | bytes) -> Any:
    """Raises ValueError."""
    return shallow(lambda: json.loads(text))


def blanked(text: str) -> str:
    """JSON with spaces for its comments, so that everything else keeps its place."""
    return re.sub(
        _STRING_OR_COMMENT, lambda found: re.sub(r"[^\r\n]", " ", found[1]) if found[1] else found[0], text
    )


def parse_toml(text: str) -> dict[str, Any]:
    """Raises ValueError."""
    import tomllib

    if re.search(_DEEP_KEY, text):
        raise TooDeep
    table: dict[str, Any] = shallow(lambda: tomllib.loads(text))
    return table


def shallow(parse: Callable[[], Any]) -> Any:
    """What `parse` gives. Raises `TooDeep`."""
    try:
        document = parse()
    except RecursionError:
        raise TooDeep from None
    level = [[document]]
    for _ in range(MAX_DEPTH + 1):
        members = (each.values() if isinstance(each, dict) else each for each in level)
        if not (level := [item for each in members for item in each if type(item) in (dict, list)]):
            return document
    raise TooDeep
