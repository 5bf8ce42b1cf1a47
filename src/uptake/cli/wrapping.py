"""Fit prose to a terminal, which would break it inside words. A pipe gets whole lines."""

from __future__ import annotations

import os
import re
from typing import TextIO

WIDEST = 110
_NARROWEST = 28  # the least that is worth having to the right of a label
_LEAD = r" *(?:- )?"
# A command stays on one line, so that it can be copied.
_COMMAND = r"`[^`]{1,60}`|(?<=: )(?:/uptake:|git |uptake [a-z-]+ (?:--|[lqs]-)).*"
_KEPT_SPACE = "\0"  # which `inert` text never has


def wrapped(text: str, stream: TextIO, column: int = 0) -> str:
    """`column` is where its first line starts. What follows a label or an indent stays to the right of it."""
    width = min(os.get_terminal_size(stream.fileno()).columns, WIDEST) if stream.isatty() else 0
    if not width:
        return text
    first, *others = text.split("\n")
    return "\n".join([_line(first, width, column), *(_line(line, width, 0) for line in others)])


def _line(line: str, width: int, column: int) -> str:
    if column + len(line) <= width:
        return line
    import textwrap

    indent = column + len(re.findall(_LEAD, line)[0])
    wrapper = textwrap.TextWrapper(
        width,
        initial_indent=_KEPT_SPACE * column,
        subsequent_indent=" " * (indent if width - indent >= _NARROWEST else 4),
        break_long_words=False,
        break_on_hyphens=False,
    )
    joined = re.sub(_COMMAND, lambda found: found[0].replace(" ", _KEPT_SPACE), line)
    return wrapper.fill(joined)[column:].replace(_KEPT_SPACE, " ")
