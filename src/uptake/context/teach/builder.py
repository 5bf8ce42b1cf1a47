"""Decide what a packet is about, and fill it."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from uptake.code import history
from uptake.code.history import Span
from uptake.code.references import References
from uptake.code.repo_view import RepoView
from uptake.code.symbol_diff import FileChange, SymbolChange, symbol_changes
from uptake.code.symbols import is_inline_test, symbols
from uptake.context.chunks import CODE, TEST, Chunk, Limits, Selection
from uptake.context.teach import diffs
from uptake.context.teach.neighbours import callees_of, callers_of
from uptake.context.teach.packet import Packet
from uptake.context.teach.shown_tests import tests_of
from uptake.context.workspace import Workspace
from uptake.core.errors import UptakeError
from uptake.core.git_refs import commit_named
from uptake.core.paths import FOLLOWED, is_private, may_read, role_of
from uptake.core.plain_text import clean, inert, storable
from uptake.questions.prompt_context import weight

_SURROUNDED = 5  # symbols whose tests, callers and callees are looked for
_NEIGHBOURS = 3  # callers, and as many callees
_TASK_SHARE = 0.75  # of the budget, for what `select` finds
_TASK_CHUNKS = 8  # more is no longer a short lesson
_TELLING = 3  # a task is about uncommitted work if one of its first few files has any


@dataclass(frozen=True)
class Wish:
    """What the person asked to be taught."""

    revision: str | None = None
    task: str = ""
    objective: str = ""
    files: Sequence[str] = ()  # from the workspace's root
    max_chunks: int | None = None  # by default only the budget limits a change
    is_given: bool = False  # the chunks come from a file, and not from the workspace

    @property
    def words(self) -> str:
        return f"{self.task}\n{self.objective}".strip()


@dataclass
class Builder:
    """In a repository a packet's paths are from its root, even if the workspace is a folder in it."""

    workspace: Workspace
    wish: Wish
    limits: Limits
    select: Callable[[Limits], Selection]  # for the wish's words and files

    def build(self) -> Packet:
        wish, project = self.wish, self.workspace.project
        if project is None or wish.is_given:
            if wish.revision:
                message = "A revision needs a git repository, and no --input."
                raise UptakeError("no_repository", message, "Use --task.")
            return self._of_selection(self._selection(self.limits))
        if wish.revision:
            return self._of_change(history.resolve(project.root, wish.revision))
        head = commit_named(project.root, "HEAD")
        work = self._of_change(Span(head, None))
        if wish.task or wish.files:
            return self._of_task_or(work, head)
        if work.chunks or work.changes or work.notes:
            return work
        folder = self._in_repository(".")
        view = RepoView(project.root, project.settings["privacy.ignore"])
        latest = view.log(head, paths=(folder,), limit=1, merges=False) if head else []
        if latest or view.gaps:  # without its history, the packet is the last commit's title and a warning
            return self._of_change(history.resolve(project.root, latest[0].id if latest else "HEAD"))
        return self._of_selection(self._selection(self.limits))

    def _of_task_or(self, work: Packet, head: str | None) -> Packet:
        """Uncommitted work is the subject only if it is what the person named."""
        edited = {chunk.path for chunk in work.chunks} | {change.path for change in work.changes}
        if self.wish.files and edited:
            same = [file for file in self._files if not any(_is_within(path, [file]) for path in edited)]
            if same:
                work.notes.append(f"No change to show in {', '.join(same)}.")
            return work
        most = self.wish.max_chunks or min(_TASK_CHUNKS, self.limits.max_chunks)
        found = self._selection(Limits(int(self.limits.budget * _TASK_SHARE), most, self.limits.min_score))
        found.chunks = [replace(chunk, path=self._in_repository(chunk.path)) for chunk in found.chunks]
        files = list(dict.fromkeys(chunk.path for chunk in found.chunks if chunk.kind == CODE))
        if edited.intersection(files[:_TELLING]):
            return work
        packet, finder = self._of_selection(found), self._finder(None)
        packet.changes = [change for chunk in packet.sources[:3] for change in _as_new(finder, chunk)]
        self._surround(packet, finder, files[:1], packet.changes[:2], head)
        if edited:
            packet.notes.append("Your uncommitted work is left out, as it does not match the task.")
        return packet

    def _selection(self, limits: Limits) -> Selection:
        if not self.wish.words and not self.wish.files:
            hint = 'Name a task: --task "…".'
            raise UptakeError("nothing_to_teach", "There is no change here to teach from.", hint)
        for file in () if self.wish.is_given else self.wish.files:
            if not os.path.lexists(os.path.join(self.workspace.root, file)):
                hint = "Give --changed-files from the workspace's root."
                raise UptakeError("not_found", f"There is no file {file}.", hint)
        return self.select(limits)

    def _of_selection(self, selection: Selection) -> Packet:
        words = clean(self.wish.words)
        title = words.partition("\n")[0][:200] or ", ".join(self.wish.files)
        packet = Packet(
            title, self.limits.budget, self.wish.max_chunks or self.limits.max_chunks, words=words
        )
        packet.dropped += selection.dropped
        for chunk in selection.chunks:
            packet.add({CODE: packet.code, TEST: packet.tests}.get(chunk.kind, packet.support), [chunk])
        packet.test_files = list(dict.fromkeys(chunk.path for chunk in packet.tests))
        if not self.wish.is_given:
            root = self.workspace.project.root if self.workspace.project else self.workspace.root
            view = RepoView(root, self.workspace.settings["privacy.ignore"])
            packet.texts = view.texts(chunk.path for chunk in packet.code)
        return packet

    def _of_change(self, span: Span) -> Packet:
        budget, finder = self.limits.budget, self._finder(span.new)
        message = span.title.split(" ", 2)[-1] if span.title.startswith("commit ") else ""
        words = clean(f"{self.wish.words}\n{message}".strip())
        packet = Packet(span.title, budget, self.wish.max_chunks or budget, True, span.new, words)
        files, moved = diffs.follow_moves(_changed_files(finder, span, self._files, packet))
        packet.notes += [f"{old} was moved to {new}." for new, old in moved.items()]
        packet.texts = {file.path: file.after or "" for file in files}
        followed = [file for file in files if may_read(file.path, finder.ignore, FOLLOWED)]
        packet.changes = sorted(symbol_changes(followed), key=weight, reverse=True)
        chunks = [chunk for file in files for chunk in diffs.chunks_of(file)]
        deleted = [chunk for chunk in chunks if diffs.DELETED in chunk.reasons]
        kept = _in_order([chunk for chunk in chunks if diffs.DELETED not in chunk.reasons], packet.changes)
        for chunk in diffs.fitted(kept, budget):
            packet.add(packet.tests if chunk.kind == TEST else packet.code, [chunk])
        packet.test_files = list(dict.fromkeys(chunk.path for chunk in kept if chunk.kind == TEST))
        sources = [change for change in packet.changes if _is_source(change)]
        paths = list(dict.fromkeys(chunk.path for chunk in (*kept, *deleted) if chunk.kind == CODE))
        self._surround(packet, finder, paths[:_SURROUNDED], sources[:_SURROUNDED], span.old)
        packet.add(packet.code, deleted)
        return packet

    def _surround(
        self,
        packet: Packet,
        finder: References,
        paths: list[str],
        changes: list[SymbolChange],
        since: str | None,
    ) -> None:
        if not paths:
            return
        # Tests that changed with the code say the most. Those inside a source file may not be all there are.
        if sum(role_of(chunk.path) == "test" for chunk in packet.tests) < 2:
            tests = tests_of(finder, paths, changes, packet.words, since)
            if packet.tests:
                tests = [chunk for chunk in tests if chunk.path not in packet.test_files][:1]
            packet.test_files = list(dict.fromkeys([*packet.test_files, *(chunk.path for chunk in tests)]))
            packet.add_unseen(packet.tests, tests, len(tests))
        docs = len(packet.support)
        packet.add_unseen(packet.support, callers_of(finder, changes), _NEIGHBOURS)
        packet.add_unseen(packet.support, callees_of(finder, [c for c in changes if c.after]), _NEIGHBOURS)
        packet.support = packet.support[docs:] + packet.support[:docs]

    def _finder(self, commit: str | None) -> References:
        workspace, folder = self.workspace, self._in_repository(".")
        assert workspace.project is not None

        def allows(path: str) -> bool:
            return _is_within(path, [folder]) and workspace.allows(path.removeprefix(f"{folder}/"))

        return References(workspace.project.root, commit, workspace.settings["privacy.ignore"], allows)

    @property
    def _files(self) -> list[str]:
        return list(map(self._in_repository, self.wish.files))

    def _in_repository(self, path: str) -> str:
        assert self.workspace.project is not None
        full = os.path.join(self.workspace.root, path)
        return os.path.relpath(full, self.workspace.project.root).replace(os.sep, "/")


def _is_within(path: str, places: Sequence[str]) -> bool:
    return any(place in (".", path) or path.startswith(f"{place}/") for place in places)


def _is_source(change: SymbolChange) -> bool:
    return role_of(change.path) == "code" and not is_inline_test(change.path, change.symbol)


def _changed_files(finder: References, span: Span, only: Sequence[str], packet: Packet) -> list[FileChange]:
    """Docs too, unlike the changes that are asked about. The packet is told what is left out."""
    listed = history.paths_in(finder.view, span)
    paths: list[str] = []
    for path in sorted(set(listed), key=lambda path: (role_of(path) != "code", path)):
        if not finder.allows(path) or (only and not _is_within(path, only)):
            continue
        faults = {
            "odd_name": inert(storable(path)) != path or "\n" in path,
            "sensitive": is_private(path, finder.ignore),
            "generated": role_of(path) in ("generated", "lock"),
            "too_many_files": len(paths) >= history.MAX_CHANGED_FILES,
        }
        if fault := next((name for name, holds in faults.items() if holds), None):
            packet.dropped.append((storable(path), fault))
        else:
            paths.append(path)
    before, after = history.both_sides(finder.view, span, paths)
    files = history.pair_up(finder.root, before, after)
    kept = {file.path for file in files}
    for path in paths:
        if None in (before.get(path, ""), after.get(path, "")):
            packet.dropped.append((path, "not_text"))
        elif path not in kept and before.get(path) != after.get(path):
            packet.dropped.append((path, "generated"))
    return files


def _in_order(chunks: list[diffs.ChangedChunk], changes: list[SymbolChange]) -> list[diffs.ChangedChunk]:
    """Code by weight, then tests, then the rest. A change of comments or layout is shown narrowly."""

    def rank(chunk: Chunk) -> int:
        overlapping = (
            at
            for at, change in enumerate(changes)
            if change.path == chunk.path
            and (change.symbol.base_name == chunk.symbol or chunk.start_line <= change.line <= chunk.end_line)
        )
        return next(overlapping, len(changes)) if chunk.kind == CODE else 0

    ordered = []
    for chunk in sorted(chunks, key=lambda chunk: (chunk.kind != CODE, chunk.kind != TEST, rank(chunk))):
        ordered += chunk.narrowed() if chunk.kind == CODE and rank(chunk) == len(changes) else [chunk]
    return ordered


def _as_new(finder: References, chunk: Chunk) -> list[SymbolChange]:
    """A task has no change, so its code is taken as if it had just been written."""
    file = FileChange(chunk.path, None, finder.text(chunk.path))
    found = (SymbolChange(file, None, symbol) for symbol in symbols(file.path, file.after or ""))
    return [
        change
        for change in found
        if change.symbol.kind in ("function", "method")
        and chunk.start_line <= change.symbol.start_line <= chunk.end_line
        and _is_source(change)
    ]
