"""A change as chunks: each changed function whole, with its diff."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from uptake.code.moves import renamed_files
from uptake.code.source_text import cases_in, lines_of
from uptake.code.symbol_diff import FileChange, align
from uptake.context.chunks import CODE, CONFIG, DOC, TEST, Chunk, place_of
from uptake.context.select.cutting import cut
from uptake.context.teach.enclosing import kind_at
from uptake.core.paths import role_of
from uptake.text.tokens import tokens

DELETED = "deleted"
_KINDS = {"code": CODE, "test": TEST, "doc": DOC}
_CONTEXT = 2  # lines, when a whole function is not shown


@dataclass
class ChangedChunk(Chunk):
    added: set[int] = field(default_factory=set)
    removed: dict[int, list[str]] = field(default_factory=dict)  # by the line before which they stood
    whole_text: str = field(default="", repr=False)  # of its file

    @property
    def diff(self) -> str:
        if DELETED in self.reasons:
            return "\n".join(f"-{line}" for line in self.content.split("\n"))
        marked = []
        for number, line in enumerate(self.content.split("\n"), self.start_line):
            marked += [f"-{gone}" for gone in self.removed.get(number, ())]
            marked.append(f"{'+' if number in self.added else ' '}{line}")
        return "\n".join([*marked, *(f"-{gone}" for gone in self.removed.get(self.end_line + 1, ()))])

    @property
    def tokens(self) -> int:
        return tokens(self.diff) + tokens(self.heading) + 8

    def narrowed(self, context: int = _CONTEXT) -> list[ChangedChunk]:
        """Only the changed lines, and a few round them."""
        runs: list[tuple[int, int]] = []
        for number in sorted({min(at, self.end_line) for at in (*self.added, *self.removed)}):
            start, end = max(self.start_line, number - context), min(self.end_line, number + context)
            if runs and start <= runs[-1][1] + 3:  # a heading costs more than the gap
                start = runs.pop()[0]
            runs.append((start, end))
        return [self.part(start, end) for start, end in runs] or [self]

    def part(self, start: int, end: int) -> ChangedChunk:
        lines = self.content.split("\n")[start - self.start_line : end - self.start_line + 1]
        last = end + (end == self.end_line)
        return replace(
            self,
            start_line=start,
            end_line=end,
            content="\n".join(lines),
            place=place_of(self.path, start, end, self.whole_text),
            added={number for number in self.added if start <= number <= end},
            removed={at: gone for at, gone in self.removed.items() if start <= at <= last},
        )


def follow_moves(files: Sequence[FileChange]) -> tuple[list[FileChange], dict[str, str]]:
    """Compare each moved file with its old self. Also returns the old path of each new one."""
    gone = {file.path: file.before for file in files if file.after is None and file.before}
    added = {file.path: file.after for file in files if file.before is None and file.after}
    moved = {new: old for old, new in renamed_files(gone, added).items()}
    kept = (file for file in files if file.path not in moved.values())
    return [replace(f, before=gone[moved[f.path]]) if f.path in moved else f for f in kept], moved


def chunks_of(file: FileChange) -> Iterator[ChangedChunk]:
    """A deleted file's chunks have its old lines."""
    text, before, after = file.after or file.before or "", lines_of(file.before), lines_of(file.after)
    kind, lines = _KINDS.get(role_of(file.path), CONFIG), after or before
    reason = DELETED if not after else "new file" if file.before is None else "changed"
    whole = ChangedChunk(file.path, 1, len(lines), kind, "\n".join(lines), score=1, reasons=[reason])
    whole.whole_text = text
    if after:
        _mark(whole, before, after)
    for (start, name), (following, _) in pairwise([*_starts(file.path, text), (len(lines) + 1, "")]):
        part = replace(whole.part(start, following - 1), symbol=name) if lines else whole
        if after and not part.removed and not any(after[number - 1].strip() for number in part.added):
            continue
        filled = [number for number in range(start, following) if lines[number - 1].strip()]
        if kind == CODE and filled:
            part.kind = kind_at(file.path, text, filled[-1])
        if filled and max(part.removed, default=0) <= filled[-1]:
            part = part.part(start, filled[-1])
        if filled or part.removed:
            yield from [part] if name and kind in (CODE, TEST) else part.narrowed()


def _mark(whole: ChangedChunk, before: list[str], after: list[str]) -> None:
    for step, old_start, old_end, start, end in align(before, after):
        if step != "equal":
            whole.added.update(range(start + 1, end + 1))
            if old_end > old_start:
                whole.removed[start + 1] = before[old_start:old_end]


def _starts(path: str, text: str) -> list[tuple[int, str]]:
    """Where each piece starts, and its name. A piece runs on to the next, so no line is lost between two."""
    starts = {1: ""} | {piece.start: piece.name for piece in cut(path, text)}
    for first, last, title in cases_in(path, text):
        starts = {line: name for line, name in starts.items() if not first <= line <= last}
        starts = {last + 1: ""} | starts | {first: title}
    return sorted(item for item in starts.items() if item[0] <= len(lines_of(text)))


def fitted(chunks: Sequence[ChangedChunk], budget: int) -> list[ChangedChunk]:
    """Any changed line matters more than an unchanged one, so the last chunks are narrowed until all fit."""
    groups = [[chunk] for chunk in chunks]
    spent = sum(chunk.tokens for chunk in chunks)
    for context, room in ((_CONTEXT, budget * 0.75), (0, budget)):  # the rest is for tests and callers
        for chunk, group in reversed(list(zip(chunks, groups, strict=True))):
            if spent > room:
                narrowed = chunk.narrowed(context)
                if (saved := sum(c.tokens for c in group) - sum(c.tokens for c in narrowed)) > 0:
                    group[:], spent = narrowed, spent - saved
    return [chunk for group in groups for chunk in group]
