"""Read `LEARNING:` out of running text: a commit message, or the lines of a comment."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from uptake.core.plain_text import one_line

MARKS = ("learning:", "learnings:")

_BULLET = re.compile(r"(?:[-*+•]|\d{1,3}[.)])\s+")
# It opens its line or a sentence, so that text about markers, or MACHINE LEARNING, is no lesson.
_MARKER = re.compile(
    rf"^(?P<bullet>{_BULLET.pattern})?(?:\*\*)?(?i:learnings?):(?:\*\*)?"
    r"|(?:[.;!] |\s(?:--?|#|//) )LEARNING:"
)
_SOMETHING_ELSE = re.compile(
    r"""(?:[A-Z][A-Za-z]*(?:-[A-Za-z]+)+|(?i:[a-z-]+-by)|BREAKING\ CHANGE):\s
    | (?:Cc|Link|Bug|Issue|Ticket|See|Refs?):\s
    | (?i:fix(?:es|ed)?|close[sd]?|resolve[sd]?|refs?)(?::\s|\s+[\w/-]*\#\d)
    | \(cherry\ picked | (?:TODO|FIXME|XXX|HACK|NOTE|SAFETY)\b | @\w+(?:\s|$) | :(?:param|returns?|raises)\b
    | (?:Args|Returns|Raises):$ | (?:type|pylint|pragma|fmt|ruff|mypy|go|rubocop):\s?[a-z]
    | noqa\b | nolint\b | eslint- | prettier-ignore | @ts- | shellcheck\ disable""",
    re.VERBOSE,
)
_NEXT_SENTENCE = re.compile(r"(?<=[.;!]) LEARNING: ?")
_FENCES = ("```", "~~~")
_PLACEHOLDER = re.compile(
    r"""(?:none|nothing|no\ (?:\w+\ )?(?:challenges?|issues?|learnings?|problems?|blockers?))
        (?:\ (?:were|was|yet|so\ far|new|major|significant|notable|of\ note|to\ report|encountered|captured
            |recorded|identified|found|(?:in\ |for\ |during\ )?this\ session|today))*
    | n\ a | na | nil | tbd | tba | todo | to\ be\ (?:determined|added|filled\ in) | not\ applicable |""",
    re.VERBOSE,
)
_BLANK_TO_FILL = re.compile(r"\[[^\]]*\]|<[^>]*>|\{\{?[^}]*\}\}?")


@dataclass(frozen=True)
class Passage:
    text: str
    line: int
    last_line: int = field(default=0, compare=False)


def passages(lines: Sequence[str], first_line: int = 1) -> Iterator[Passage]:
    """Each runs to a blank line, the next marker, or a trailer or directive."""
    lines, fenced = [line.strip() for line in lines], False
    for at, line in enumerate(lines):
        fenced ^= line.startswith(_FENCES)
        if fenced or not (marker := _marker(line, lines[at - 1] if at else "")):
            continue
        parts, last = [[line[marker.end() :]]], at
        # Under a bare marker, each item of a list is a lesson.
        heads_list = not parts[0][0] and any(map(_BULLET.match, lines[at + 1 : at + 2]))
        for below in range(at + 1, len(lines)):
            item = _BULLET.match(lines[below])
            if _ends(lines[below], lines[below - 1]) or (item and marker["bullet"] and not heads_list):
                break
            last = below
            if item and heads_list:
                parts.append([lines[below][item.end() :]])
            else:
                parts[-1].append(lines[below])
        for part in parts[heads_list:]:
            for text in _NEXT_SENTENCE.split(one_line(" ".join(part))):
                yield Passage(text, first_line + at, first_line + last)


def is_placeholder(text: str) -> bool:
    words = " ".join(re.findall(r"[^\W_]+", text.casefold()))
    return bool(_PLACEHOLDER.fullmatch(words) or _BLANK_TO_FILL.fullmatch(text.strip("*_. ")))


def _marker(line: str, previous: str) -> re.Match[str] | None:
    marker = _MARKER.search(line)
    is_wrapped_prose = marker and marker[0] in MARKS and previous[-1:].isalpha()
    return None if is_wrapped_prose else marker


def _ends(line: str, previous: str) -> bool:
    is_blank = not any(map(str.isalnum, line))
    return bool(
        is_blank or line.startswith(_FENCES) or _SOMETHING_ELSE.match(line) or _marker(line, previous)
    )
