"""Markdown with YAML front matter, as people and models write it."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

import yaml

from uptake.core.parsing import TooDeep, shallow

_FRONT = re.compile(r"\A\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$\n?", re.DOTALL | re.MULTILINE)
# Prose that was not quoted: YAML would refuse its colon or backtick, or cut it at its "#".
_PROSE = re.compile(
    r"""^((?:title|context|topic)[ \t]*:[ \t]+)([^\s"'|>](?:.*[^ \t\n])?)[ \t]*$(?!\n+[ \t])""",
    re.I | re.MULTILINE,
)
_NAMED = re.compile(r"(\w[\w -]{0,60}):(?: |$)")
_MAX_CHARS = 60_000


def text_of(data: bytes) -> str:
    """Raises ValueError."""
    try:
        return data.decode(json.detect_encoding(data)).replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeError:
        raise ValueError("It is not UTF-8 text.") from None


def split(text: str) -> tuple[dict[str, Any], str]:
    """The fields, with lower-case names and every value as text, and the body. Raises ValueError."""
    found = _FRONT.match(text)
    if found is None:
        if re.match(r"\s*---[ \t]*\n", text):
            raise ValueError("Its front matter has no closing ---.")
        return {}, text
    if len(found[1]) > _MAX_CHARS:
        raise ValueError(f"Its front matter is over {_MAX_CHARS:,} characters.")
    quoted = _PROSE.sub(lambda line: line[1] + json.dumps(line[2], ensure_ascii=False), found[1])
    try:
        # The other loaders would read `no` as false and `1.10` as 1.1.
        fields = shallow(lambda: _within_limit(yaml.load(quoted, yaml.BaseLoader))) or {}
    except TooDeep as error:
        raise ValueError(f"Its front matter cannot be read: {error}.") from None
    except _Expands:
        raise ValueError(f"Its front matter is over {_MAX_CHARS:,} characters with its aliases.") from None
    except (yaml.YAMLError, ValueError, OverflowError) as error:  # the last two: an escape past Unicode
        mark = getattr(error, "problem_mark", None)
        raise ValueError(
            f"Its front matter is not valid YAML{f', at line {mark.line + 2}' if mark else ''}."
        ) from None
    if not isinstance(fields, dict):
        raise ValueError("Its front matter is not a list of `name: value` lines.")
    return {name.strip().lower(): value for name, value in fields.items()}, text[found.end() :]


def split_loosely(text: str) -> tuple[dict[str, Any], str]:
    """For front matter that `split` refuses: each `name:` with the text up to the next, and no word lost."""
    found = _FRONT.match(text)
    if found is None:
        return {}, text
    fields: dict[str, list[str]] = {}
    name = ""
    for line in found[1].splitlines():
        if named := _NAMED.match(line):
            name, line = named[1].strip().lower(), line[named.end() :]
        if line := line.strip().removeprefix("- "):
            is_wrapped = line[0] + line[-1] in ('""', "''", "[]")
            fields.setdefault(name, []).append(line[1:-1] if is_wrapped else line)
    return dict(fields), text[found.end() :]


def lines_of(text: str) -> list[str]:
    """Those of its front matter, as they were typed."""
    found = _FRONT.match(text)
    return found[1].splitlines() if found else []


def render(header: Mapping[str, object], *, inline_lists: bool = False) -> str:
    """Both fences and the fields between them. `inline_lists` writes a list of texts as `[a, b]`."""
    if not header:
        return ""
    dumper = _InlineDumper if inline_lists else _Dumper
    fields = yaml.dump(dict(header), Dumper=dumper, sort_keys=False, allow_unicode=True, width=1e9)
    return f"---\n{fields}---\n"


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        # PyYAML writes U+0085 as it is unless it is in double quotes, and reads that back as a space.
        return self.represent_scalar("tag:yaml.org,2002:str", data, style='"' if "\x85" in data else None)


class _InlineDumper(_Dumper):
    def represent_list(self, data: Any) -> yaml.SequenceNode:
        are_texts = all(isinstance(each, str) for each in data)
        return self.represent_sequence("tag:yaml.org,2002:seq", data, flow_style=are_texts)


_Dumper.add_representer(str, _Dumper.represent_str)
_InlineDumper.add_representer(list, _InlineDumper.represent_list)


class _Expands(Exception):
    pass


def _within_limit(fields: Any) -> Any:
    """A few lines of aliases can stand for gigabytes, and whoever reads the values would pay for that."""
    room, waiting = _MAX_CHARS, [fields or ""]
    while waiting:
        value = waiting.pop()
        if (room := room - len(value)) < 0:
            raise _Expands
        if not isinstance(value, str):
            waiting += [*value, *value.values()] if isinstance(value, dict) else value
    return fields
