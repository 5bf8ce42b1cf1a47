"""The few lines of code that stand beside a question in a conversation. Hooks import this."""

from __future__ import annotations

import re

from uptake.core.plain_text import clip

TYPE_CHECKING = False
if TYPE_CHECKING:
    from uptake.store.questions import Question

MAX_LINES = 12
_MAX_LINE_CHARS = 100
_ROW = r" *(?:(\d+) ?([ +]?)|(-)) ?(.*)"  # as `code_listing` writes one
_GAP = (None, " ", "…")


def excerpt(question: Question, line: int | None = None) -> list[str]:
    """The rows round the question's line, numbered as they now are if that has moved to `line`."""
    rows = _own_rows(question)
    changed = next((i for i, row in enumerate(rows) if row[1] != " "), 0)
    centre = max((i for i, row in enumerate(rows) if row[0] == question.listed_line), default=changed)
    first = max(0, min(centre - MAX_LINES // 2, len(rows) - MAX_LINES))
    rows = rows[first : first + MAX_LINES]
    shift = 0 if question.cell else (line or question.line) - question.line
    width = len(str(max((number + shift for number, _, _ in rows if number), default=0)))
    indent = min((len(row[2]) - len(row[2].lstrip()) for row in rows if row != _GAP), default=0)
    shown = []
    for row in rows:
        number, mark, text = row
        code = text if row == _GAP else clip(text[indent:], _MAX_LINE_CHARS)
        # The bar keeps the indentation in a client that trims its messages' lines.
        shown.append(f"│ {number + shift if number else '':>{width}} {mark} {code}")
    return shown


def _own_rows(question: Question) -> list[tuple[int | None, str, str]]:
    """Number, mark and text, without blank lines and the constants that are listed above the symbol."""
    rows: list[tuple[int | None, str, str]] = []
    for listed in question.code.split("\n"):
        found = re.fullmatch(_ROW, listed)
        if not found:
            if not any(number and number >= question.start_line for number, _, _ in rows):
                rows.clear()
            elif rows[-1] != _GAP:
                rows.append(_GAP)
        elif found[4].strip():
            number = int(found[1]) if found[1] else None
            rows.append((number, found[2] or found[3] or " ", found[4].expandtabs(4)))
    return rows
