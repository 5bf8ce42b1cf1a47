"""Choose the pieces of the best files for a task."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from heapq import nlargest

from uptake.context.chunks import CODE, CONFIG, DOC, TEST, Chunk, Limits, Selection, place_of
from uptake.context.select import changed as changes
from uptake.context.select.features import PieceMatch
from uptake.context.select.indexing import Index
from uptake.context.select.noise import faint_among, is_withdrawn, why_unwanted
from uptake.context.select.packing import is_among, pack
from uptake.context.select.pieces import has_clear_winner, is_named, piece_evidence
from uptake.context.select.ranking import FULL, Ranked, rank
from uptake.context.select.task import Task, read_task
from uptake.core.notebooks import is_marker
from uptake.core.repo import is_sparse
from uptake.store.workspace_index import FileRow, PieceRow
from uptake.text.terms import terms_of, words_in

_FILES = {CODE: 6, TEST: 3, CONFIG: 1, DOC: 2}  # of each kind, at most
_PIECES = 4  # of one file, besides those that changed
_TEST_BESIDE_CODE = 0.99
_LEADING_CODE = 3  # chunks that come before any test
_FAR_BEHIND = 0.42  # of the best code or test: its tokens are better spent on more of the best
# How far a chunk may fall behind the best of its kind, in points of evidence. Each point is a factor of e.
_FILE_GAP = {CODE: 5.0, TEST: 4.0, CONFIG: 0.5, DOC: 0.5}  # for a file's first chunk
_PIECE_GAP = {CODE: 2.0, TEST: 0.7, CONFIG: 0.7, DOC: 0.7}  # for its others
_LONG_LINES = 40  # beside a clear winner, a longer chunk is seldom worth reading
_UNCOMMITTED = 1.35
_EDITED_PIECE = 1.0  # points
_NEXT_PIECE = 0.5  # points off each further piece of a file, which leaves the budget room for other files
_TELLING = 0.6  # a feature's value that is worth giving as a reason
_SCRAP_CHARS, _NEIGHBOUR_CHARS = 120, 3000
# Scores above any that a ranking gives, so that each changed file shows before any shows twice.
_CHANGED, _ITS_TEST, _CHANGED_TOO, _RANKED = 1.0, 0.97, 0.94, 0.9


def select(
    index: Index, focus: str, changed: Sequence[str], limits: Limits, lessons: Sequence[Chunk] = ()
) -> Selection:
    """`changed` files and their tests come first, whatever the task says."""
    if (project := index.workspace.project) and is_sparse(project.root):
        from uptake.core.git_files import warn_if_sparse

        warn_if_sparse(project.root, index.workspace.root)
    chooser = _Chooser(index, read_task(focus))
    chooser.note_changed(changed)
    selection = pack([*_code_first(list(chooser.candidates()), chooser.task), *lessons], limits)
    selection.dropped += chooser.dropped
    return selection


@dataclass
class _Chooser:
    """Chooses the pieces of each ranked file, and accounts for those that it leaves."""

    index: Index
    task: Task
    dropped: list[tuple[str, str]] = field(default_factory=list)
    given: dict[int, list[PieceRow]] = field(default_factory=dict)  # a changed file -> what changed in it
    tests: dict[int, tuple[str, list[str]]] = field(default_factory=dict)  # -> that file, and terms of those
    best: dict[str, float] = field(default_factory=dict)  # the score of each kind's best file
    has_winner: bool = False
    _lines: dict[str, list[str]] = field(default_factory=dict)

    def lines(self, file: FileRow) -> list[str]:
        if file.path not in self._lines:
            self._lines[file.path] = self.index.text(file).split("\n")
        return self._lines[file.path]

    def note_changed(self, paths: Sequence[str]) -> None:
        by_path = {file.path: file for file in self.index.files.values()} if paths else {}
        for path in dict.fromkeys(paths):
            file = by_path.get(path)
            if file is None or not file.size:
                self.dropped.append((path, (file.skipped or "empty") if file else "not_found"))
                continue
            pieces = self.given[file.n] = changes.changed_pieces(self.index, file, self.lines(file))
            names = [piece.name for piece in pieces]
            for test in changes.tests_of(self.index, file, names):
                self.tests.setdefault(by_path[test].n, (path, changes.terms_for(names)))

    def candidates(self) -> Iterator[Chunk]:
        first = self.given.keys() | self.tests.keys()
        ranked = list(self._wanted(rank(self.index, self.task, first), first))
        dirty = changes.uncommitted(
            self.index, [each.file.path for each in ranked if each.file.n not in first]
        )
        # Taken first, so that favouring a file does not leave the others far behind.
        self.best = {kind: _best(ranked, kind) for kind in _FILES}
        for each in ranked:
            if each.file.path in dirty:
                each.prior *= _UNCOMMITTED
                each.features["recent"] = 1
        self.has_winner = has_clear_winner(ranked, self.task)
        places = dict(_FILES)
        faint = faint_among(ranked)
        shown: list[set[str]] = []
        for each in sorted(ranked, key=lambda each: (each.file.n not in first, -each.score)):
            file = each.file
            if file.n in first:
                yield from self._chunks(each, self.given.get(file.n, []))
            elif not places[file.kind] or file.path in faint or self._is_far_behind(each):
                self.dropped.append((file.path, "low_rank"))
            else:
                is_dirty = file.path in dirty
                edited = changes.changed_pieces(self.index, file, self.lines(file)) if is_dirty else []
                chunks = list(self._chunks(each, edited))
                # A copy takes no place from a file that has something new to show.
                if chunks and not is_among(words := set(words_in(chunks[0].content)), shown):
                    shown.append(words)
                    places[file.kind] -= 1
                yield from chunks

    def _is_far_behind(self, each: Ranked) -> bool:
        kind = each.file.kind
        if each.score < self.best[kind] - _FILE_GAP[kind] / FULL:
            return True
        if kind in (CODE, TEST):
            return each.score < _FAR_BEHIND * self.best[kind]
        # Docs and configuration are judged on their evidence, before the discount for their kind.
        return each.score / each.prior < _FAR_BEHIND * max(self.best.values())

    def _is_too_long(self, each: Ranked, piece: PieceRow, order: int) -> bool:
        """The best of each kind, and whatever the task names, is shown at any length."""
        if not self.has_winner or is_named(each, piece, self.task):
            return False
        if not order and (each.score >= self.best[each.file.kind] or "mentioned" in each.features):
            return False
        return piece.end - piece.start >= _LONG_LINES

    def _wanted(self, ranked: list[Ranked], first: set[int]) -> Iterator[Ranked]:
        for each in ranked:
            if each.file.n in first:
                yield each
            elif reason := why_unwanted(each, ranked, self.task):
                self.dropped.append((each.file.path, reason))
            elif each.file.kind == DOC and is_withdrawn(self.lines(each.file)):
                self.dropped.append((each.file.path, "stale"))
            else:
                yield each

    def _chunks(self, each: Ranked, edited: list[PieceRow]) -> Iterator[Chunk]:
        file, lines = each.file, self.lines(each.file)
        is_given, (tested, used) = file.n in self.given, self.tests.get(file.n, ("", []))
        starts = {piece.start for piece in edited}
        # Imports are worth showing only when they are all that changed.
        shows_imports = is_given and bool(edited) and all(piece.boilerplate for piece in edited)
        evidence = piece_evidence(each, self.task)

        def worth(match: PieceMatch) -> tuple[bool, float]:
            start = match.piece.start
            leads = (is_given and start in starts) or any(term in match.piece.terms.split() for term in used)
            return leads, evidence[start] + (_EDITED_PIECE if start in starts else 0)

        # Of pieces that match alike, as when only the path does, the longest says most about the file.
        ordered = sorted(each.matches, key=lambda match: (worth(match), len(match.piece.terms)), reverse=True)
        top = max((worth(match)[1] for match in ordered if not match.piece.boilerplate), default=0)
        least = self.best[file.kind] - _PIECE_GAP[file.kind] / FULL
        taken: set[int] = set()
        order = 0
        for match in ordered:
            piece, (leads, score) = match.piece, worth(match)
            if piece.start in taken or (order and not leads and not match.terms):
                continue
            is_changed = is_given and piece.start in starts
            if piece.boilerplate and not (shows_imports and is_changed):
                if match.terms:
                    self.dropped.append((f"{file.path}:{piece.start}-{piece.end}", "boilerplate"))
                continue
            share = each.score - (top - score + order * _NEXT_PIECE) / FULL
            if order and not is_changed and (order >= _PIECES or (share < least and not leads)):
                self.dropped.append((f"the rest of {file.path}", "low_rank"))
                return
            if not (is_given or tested or piece.start in starts) and self._is_too_long(each, piece, order):
                self.dropped.append((f"{file.path}:{piece.start}-{piece.end}", "low_rank"))
                if not order:
                    return
                order += 1
                continue
            if (is_given or tested) and not order:
                share = _CHANGED if is_given else _ITS_TEST
            elif is_changed:
                share = _CHANGED_TOO
            else:
                share = max(0, min(_RANKED, share))
            whole = _grown(piece, [other.piece for other in each.matches], taken, lines)
            if order and not is_changed and whole.end - whole.start < 2:
                self.dropped.append((f"{file.path}:{whole.start}-{whole.end}", "scrap"))
                continue
            reasons = {
                "changed file": is_given,
                "changed here" if is_given else "has uncommitted changes": piece.start in starts,
                f"tests {tested or each.tests}": tested or each.tests,
            }
            content = "\n".join(lines[whole.start - 1 : whole.end])
            chunk = Chunk(file.path, whole.start, whole.end, file.kind, content, whole.name, round(share, 3))
            place = place_of(file.path, whole.start, whole.end, "\n".join(lines))
            yield replace(chunk, reasons=_reasons(self.task, each, match, reasons), place=place)
            order += 1


def _best(ranked: list[Ranked], kind: str) -> float:
    return max((each.score for each in ranked if each.file.kind == kind), default=0)


def _code_first(chunks: list[Chunk], task: Task) -> list[Chunk]:
    """Tests repeat a task's words more than code does, but follow the best code unless they are the task."""
    ranked = [chunk for chunk in chunks if chunk.score <= _RANKED]
    code = nlargest(_LEADING_CODE, (chunk.score for chunk in ranked if chunk.kind == CODE))
    tests = [chunk for chunk in ranked if chunk.kind == TEST]
    best = max((chunk.score for chunk in tests), default=0)
    if code and code[0] > best / 2 and "test" not in task.title:
        scale = min(1, _TEST_BESIDE_CODE * code[-1] / best) if best else 1
        for chunk in tests:
            chunk.score *= scale
    return chunks


def _grown(piece: PieceRow, pieces: list[PieceRow], taken: set[int], lines: list[str]) -> PieceRow:
    """A scrap, such as a class's first line or a heading, is shown with its neighbours, which are `taken`."""

    def size(part: PieceRow) -> int:
        return sum(map(len, lines[part.start - 1 : part.end]))

    at = pieces.index(piece)
    taken.add(piece.start)
    for neighbours in (pieces[at + 1 :], reversed(pieces[:at])):
        for other in neighbours:
            is_scrap = size(piece) < _SCRAP_CHARS
            if not is_scrap or other.boilerplate or other.start in taken or size(other) > _NEIGHBOUR_CHARS:
                break
            if any(map(is_marker, lines[min(piece.end, other.end) : max(piece.start, other.start)])):
                break  # another cell
            taken.add(other.start)
            piece = piece._replace(start=min(piece.start, other.start), end=max(piece.end, other.end))
    return piece


def _reasons(task: Task, each: Ranked, match: PieceMatch, first: dict[str, object]) -> list[str]:
    names = each.names.get(match.piece.start, [])
    words = [word for term, word in task.words.items() if term in match.terms]
    partly = [word for word in task.words.values() if not (words or match.terms.isdisjoint(terms_of(word)))]
    reasons = first | {
        "the task names this file": "mentioned" in each.features,
        f"defines {', '.join(dict.fromkeys(names))}": names,
        f"matches {', '.join(words[:5])}": words,
        f"matches part of {', '.join(partly[:3])}": partly,
        "its file has a rare phrase of the task": each.features.get("phrase", 0) >= 0.5,
        "its path matches": "path" in each.features,
        "commits like the task changed its file": each.features.get("similar", 0) >= _TELLING,
        "its file changed lately": each.features.get("recent", 0) >= _TELLING,
    }
    return [reason for reason, holds in reasons.items() if holds] or [
        "shares words with the task" if "words" in each.features else "commits like the task changed its file"
    ]
