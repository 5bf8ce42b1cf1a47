"""JSON, changed in place so that its comments and its layout stay."""

from __future__ import annotations

import json
import re
from typing import Any, NamedTuple

from uptake.core.parsing import blanked

_GAP = re.compile(r"[\s,:]*")
_decode = json.JSONDecoder().raw_decode


class _Member(NamedTuple):
    key: str | None  # None in a list
    value: Any
    start: int
    value_start: int
    end: int


def changed(text: str, document: dict[str, Any], indent: str) -> str:
    """`text` made to hold `document`, by removing members and by adding others after those that stay."""
    if not blanked(text).strip():
        text = f"{text.rstrip()}\n{{}}\n".lstrip("\n")
    while (edited := _edit(text, blanked(text), blanked(text).index("{"), document, indent, 1)) is not None:
        text = edited
    return text


def _members(plain: str, opening: int) -> tuple[list[_Member], int]:
    """And where the closing bracket is."""

    def next_from(offset: int) -> int:
        gap = _GAP.match(plain, offset)
        return gap.end() if gap else offset

    members, start = [], next_from(opening + 1)
    while plain[start] not in "]}":
        key, key_end = _decode(plain, start) if plain[opening] == "{" else (None, start)
        value, end = _decode(plain, next_from(key_end))
        members.append(_Member(key, value, start, next_from(key_end), end))
        start = next_from(end)
    return members, start


def _edit(text: str, plain: str, opening: int, wanted: Any, indent: str, depth: int) -> str | None:
    """The text after one more change to this object or list. None if it needs no more."""
    members, closing = _members(plain, opening)
    missing = list(wanted.items()) if isinstance(wanted, dict) else [(None, item) for item in wanted]
    for number, member in enumerate(members):
        if member.key is None:
            place = 0 if missing else None
        else:
            if any(later.key == member.key for later in members[number + 1 :]):
                continue  # the last of two counts
            place = next((index for index, (key, _) in enumerate(missing) if key == member.key), None)
        if place is None:
            return _without(text, plain, members, number)
        value = missing.pop(place)[1]
        if json.dumps(value, sort_keys=True) == json.dumps(member.value, sort_keys=True):
            continue
        if member.key is None or type(value) is not type(member.value) or not isinstance(value, dict | list):
            return _without(text, plain, members, number)
        if (edited := _edit(text, plain, member.value_start, value, indent, depth + 1)) is not None:
            return edited
    if not missing:
        return None
    (key, value), margin = missing[0], "\n" + indent * depth
    label = "" if key is None else f"{json.dumps(key)}: "
    if members and "\n" not in text[opening:closing]:  # it stays on one line
        last = members[-1].end
        return f"{text[:last]},{label}{json.dumps(value, ensure_ascii=False)}{text[last:]}"
    new = label + json.dumps(value, indent=indent, ensure_ascii=False)
    last, end = members[-1].end if members else opening + 1, len(text[:closing].rstrip())
    tail = text[end:] if "\n" in text[end:closing] else "\n" + indent * (depth - 1) + text[closing:]
    comma = "," if members else ""
    return text[:last] + comma + text[last:end] + margin + new.replace("\n", margin) + tail


def _without(text: str, plain: str, members: list[_Member], number: int) -> str:
    member = members[number]
    cuts = [(member.start, member.end)]
    if not (before := text[: member.start].rpartition("\n"))[2].strip():
        # Its line goes too, unless what follows would then join a comment on the line before.
        alone = not plain[member.end :].partition("\n")[0].strip(" \t,")
        cuts = (
            [(len(before[0]), member.end)]
            if alone and "/*" not in text[member.end :].partition("\n")[0]
            else cuts
        )
    if len(members) > 1:
        comma = plain.index(",", members[min(number, len(members) - 2)].end)
        cuts.append((comma, comma + 1))
    for start, end in sorted(cuts, reverse=True):
        text = text[:start] + text[end:]
    return text
