"""Whether one program, one edited path or some added text breaks a check. Nothing here reads a file."""

from __future__ import annotations

from uptake.checks import globs
from uptake.checks.check import ADDS, COMMAND, PATH, WITHOUT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from uptake.checks.check import Check
    from uptake.checks.words import Words


def runs(check: Check, words: Words) -> bool:
    """Whether this run of a program breaks a command check."""
    if check.kind not in (COMMAND, WITHOUT) or not any(map(words.are, check.commands)):
        return False
    return not (check.without and words.have(check.without))


def covers(check: Check, path: str) -> bool:
    """Whether an edit of this path, from the repository's root, breaks a path check."""
    return check.kind == PATH and globs.matches(check.path, path)


def watches(check: Check, path: str) -> bool:
    """Whether a text check applies to this path."""
    return check.kind == ADDS and (not check.within or globs.matches(check.within, path))


def added_lines(check: Check, path: str, before: str, after: str) -> list[int]:
    """The numbers, from 1, of the lines of `after` that break a text check.

    There are none unless the text is there more often than before, so it may be moved or its line edited.
    """
    texts = [text for text in check.texts if text in after]
    if not texts or not watches(check, path):
        return []
    return sorted({number for text in texts for number in _added_lines(text, before, after)})


def _added_lines(text: str, before: str, after: str) -> list[int]:
    old, new = _lines_with(text, before), _lines_with(text, after)
    if sum(times for _, _, times in new) <= sum(times for _, _, times in old):
        return []
    known: dict[str, int] = {}
    for _, line, _ in old:
        known[line] = known.get(line, 0) + 1
    added = []
    for number, line, _ in new:
        if known.get(line):
            known[line] -= 1
        else:
            added.append(number)
    return added


def occurrences(text: str, line: str) -> int:
    """Not as a part of a longer name: `print(` is not in `pprint(`."""
    starts_name, ends_name = _is_in_name(text[0]), _is_in_name(text[-1])
    times, at = 0, line.find(text)
    while at >= 0:
        end = at + len(text)
        is_part = (starts_name and _is_in_name(line[at - 1 : at])) or (
            ends_name and _is_in_name(line[end : end + 1])
        )
        times += not is_part
        at = line.find(text, at + 1 if is_part else end)
    return times


def _lines_with(text: str, whole: str) -> list[tuple[int, str, int]]:
    lines = enumerate(whole.split("\n"), 1)
    return [
        (n, line.strip(), times) for n, line in lines if text in line and (times := occurrences(text, line))
    ]


def _is_in_name(character: str) -> bool:
    return character == "_" or (character.isascii() and character.isalnum())
