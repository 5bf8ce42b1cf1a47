"""What to look for in a packet's code: what its lines replaced, and the signs that its guides know."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby, product

from uptake.code.source_text import bare_lines
from uptake.code.symbol_diff import SymbolChange
from uptake.code.symbols import Line, Symbol
from uptake.context.markdown import code
from uptake.context.teach.diffs import DELETED, ChangedChunk
from uptake.context.teach.enclosing import kind_at
from uptake.context.teach.guides import Guide
from uptake.context.teach.packet import Packet
from uptake.core.notebooks import place

_CONTRASTS = 3
_ALIKE = 0.5
_QUOTED = 120  # characters
_LONGEST_LINE = 300


@dataclass(frozen=True)
class Point:
    path: str
    line: int
    code: str
    question: str
    key: str  # never shown: the point may become the closing question
    place: str


def points_in(packet: Packet, guides: Sequence[Guide]) -> list[Point]:
    """The most telling first, and one for a line."""
    contrasts = [point for change in packet.changes for point in _contrast(packet, change)]
    found: dict[tuple[str, int], Point] = {}
    for point in (*contrasts[:_CONTRASTS], *_signs(packet, guides)):
        found.setdefault((point.path, point.line), point)
    return list(found.values())


def _contrast(packet: Packet, change: SymbolChange) -> Iterator[Point]:
    """For code that was there before, the largest edit."""
    before, after, text = change.before, change.after, change.file.after or ""
    if not before or not after or kind_at(change.path, text, change.line) != "code":
        return
    if not any(chunk.path == change.path for chunk in packet.sources):
        return
    edits = _edits(change, before, after)
    if not edits:
        return
    old, new = max(edits, key=lambda edit: (all(edit), len(edit[0]) + len(edit[1])))
    key = (
        f"Before: {_listed(old)}. Now: {_listed(new)}. A good answer gives a concrete case and both outcomes."
    )
    runs = after.kind in ("function", "method")
    if not new:
        line, shown = change.line, _quoted(old[0])
        question = "This was removed. Which case did it handle, and what happens in that case now?"
    elif not old:
        line, shown = new[0][0], _quoted(new[0])
        question = "Which input reaches this new code" if runs else "What makes use of this new line"
        question += ", and what happened there before?"
    else:
        was, now = max(product(old[:20], new[:20]), key=lambda pair: _likeness(*pair))
        line, shown = now[0], _quoted(now)
        lead = "This was" if _likeness(was, now) >= _ALIKE else "This and the lines round it replace"
        question = f"{lead} {code(_quoted(was))}. " + (
            "Which callers have to change, and which can stay as they are?"
            if runs and line == after.name_line
            else "In which case does the outcome differ now, and how?"
        )
    if packet.shows(change.path, line):
        yield Point(change.path, line, shown, question, key, place(change.path, line, text))


def _edits(change: SymbolChange, before: Symbol, after: Symbol) -> list[tuple[list[Line], list[Line]]]:
    """Each run of old lines with the new ones in its place, without what only moved or was wrapped."""
    moved = {text.strip() for _, text in change.removed} & {text.strip() for _, text in change.added}

    def telling(lines: list[Line | None], symbol: Symbol) -> list[Line]:
        return [line for line in lines if line and line[0] in symbol.code_lines and _has_words(line)]

    edits = []
    for is_same, run in groupby(change.rows, all):
        rows = [] if is_same else list(run)
        old, new = telling([row[0] for row in rows], before), telling([row[1] for row in rows], after)
        if _squeezed(old) != _squeezed(new):
            old, new = ([line for line in side if line[1].strip() not in moved] for side in (old, new))
            edits.append((old, new))
    return [edit for edit in edits if any(edit)]


def _likeness(old: Line, new: Line) -> float:
    return SequenceMatcher(None, _quoted(old), _quoted(new)).ratio()


def _has_words(line: Line) -> bool:
    return any(letter.isalnum() for letter in line[1])


def _squeezed(lines: Sequence[Line]) -> str:
    return "".join("".join(text.split()) for _, text in lines)


def _quoted(line: Line) -> str:
    text = line[1].strip()
    return text if len(text) <= _QUOTED else f"{text[: _QUOTED - 1]}…"


def _listed(lines: Sequence[Line]) -> str:
    return " ".join(code(_quoted(line)) for line in lines[:6]) or "nothing"


def _signs(packet: Packet, guides: Sequence[Guide]) -> Iterator[Point]:
    """Each piece of advice once, at the first line that shows its sign. Of a change, only new lines count."""
    pending = [(guide, advice) for guide in guides for advice in guide.advice]
    for chunk in packet.sources:
        if DELETED in chunk.reasons:
            continue
        # A chunk alone may start inside a docstring.
        text = packet.texts.get(chunk.path) or "\n" * (chunk.start_line - 1) + chunk.content
        lines = enumerate(chunk.content.split("\n"), chunk.start_line)
        written = [
            (line, bare)
            for line, bare in zip(lines, bare_lines(chunk.path, text)[chunk.start_line - 1 :], strict=False)
            if not isinstance(chunk, ChangedChunk) or line[0] in chunk.added
        ]
        for guide, advice in [each for each in pending if each[0].suits(chunk.path)]:
            if line := next((at for at, bare in written if advice.sign.search(bare[:_LONGEST_LINE])), None):
                pending.remove((guide, advice))
                key = f"{advice.why} A good answer applies this to {code(_quoted(line))}.".strip()
                where = place(chunk.path, line[0], packet.texts.get(chunk.path))
                yield Point(chunk.path, line[0], _quoted(line), advice.question, key, where)
