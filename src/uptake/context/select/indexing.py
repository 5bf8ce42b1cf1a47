"""Keep a workspace's index up to date. Only files that changed are read."""

from __future__ import annotations

import json
import os
import sqlite3
import time
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple, TypeVar

from uptake.code.pool import Progress, process_pool
from uptake.context.chunks import CODE, TEST
from uptake.context.select.history import read_past
from uptake.context.select.scanning import Policy, Scanned, Statistics, scan, statistics_of
from uptake.context.workspace import Workspace
from uptake.core.ids import fingerprint
from uptake.core.passed_over import BINARY, ENCODING, INVALID_NOTEBOOK, TOO_LARGE, PassedOver, passed_over
from uptake.core.paths import role_of
from uptake.core.plain_text import storable
from uptake.store import lifecycle, workspace_index
from uptake.store.database import Store, is_busy
from uptake.store.history_index import PastCommit
from uptake.store.workspace_index import FileRow, Indexed, PieceRow
from uptake.text.terms import terms_of_each

T = TypeVar("T")

_PACKAGE = str(Path(__file__).parents[2])
_TICK = 2_000_000_000  # nanoseconds, on the coarsest file systems
_BATCH = 32  # files; few enough that progress shows within a second
_PASSED_OVER = (TOO_LARGE, ENCODING, BINARY, INVALID_NOTEBOOK)
_WORTH_CORES = 200  # files
_MOST_CORES = 4  # the one writer keeps up with no more


@dataclass
class Index:
    workspace: Workspace
    policy: Policy
    store: Store
    files: dict[int, FileRow]
    past: list[PastCommit]  # newest first

    def statistics(self) -> Statistics:
        return statistics_of(self.files.values(), len(self.past))

    def passed_over(self) -> list[PassedOver]:
        """Code and tests that have no text for uptake. Large data and the like are only counted."""
        paths = sorted(file.path for file in self.files.values() if file.skipped in _PASSED_OVER)
        found = (passed_over(self.workspace.root, path) for path in paths if role_of(path) in (CODE, TEST))
        return list(filter(None, found))

    def text(self, file: FileRow) -> str:
        """The scan's slow checks have nothing to find in an unchanged file that held no secret."""
        if not file.redactions:
            plain = scan(
                self.workspace.root, file.path, self.policy._replace(redact=False, skip_generated=False)
            )
            if _digest(plain) == file.digest:
                return plain.text
        return scan(self.workspace.root, file.path, self.policy).text


class _Unread(NamedTuple):
    path: str
    stamp: str
    digest: str | None  # when it was last read


def with_index(workspace: Workspace, use: Callable[[Index], T], progress: Progress | None = None) -> T:
    """Damage may show at any read, so the whole use is tried again on a new index."""
    file = workspace.index_file
    for folder in (file.parent.parent, file.parent):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = file.with_suffix(".lock")
    if lock.exists() and lock.stat().st_size:  # only damage puts anything in it
        os.truncate(lock, 0)
    with lifecycle.locked(lock):
        try:
            return _use(workspace, use, progress, afresh=False)
        # SQLite keeps no checksums, so damage can also arrive as a value that makes no sense.
        except (sqlite3.DatabaseError, ValueError, TypeError, LookupError) as error:
            if isinstance(error, sqlite3.DatabaseError) and is_busy(error):
                raise
        return _use(workspace, use, progress, afresh=True)


def _use(workspace: Workspace, use: Callable[[Index], T], progress: Progress | None, afresh: bool) -> T:
    policy = Policy.of(workspace.settings)
    recipe = json.dumps([_recipe(), policy, workspace.scope])
    store = workspace_index.open_index(workspace.index_file, recipe, afresh)
    try:
        files = _refresh(store, workspace, policy, progress)
        past = read_past(store, workspace, policy, progress)
        return use(Index(workspace, policy, store, {file.n: file for file in files}, past))
    finally:
        store.close()


def _recipe() -> list[object]:
    """The index outlives no change to uptake's code or grammars. A list of its parts would go stale."""
    parser = find_spec("tree_sitter")
    installed = os.listdir(Path(parser.origin).parent.parent) if parser and parser.origin else []
    grammars = sorted(name for name in installed if name.startswith("tree_sitter"))  # with their versions
    return [sum(_checksums(_PACKAGE)), grammars]


def _checksums(folder: str) -> Iterator[int]:
    for entry in os.scandir(folder):
        if entry.name.endswith(".py"):
            with open(entry.path, "rb", buffering=0) as file:
                yield zlib.crc32(file.read())
        elif entry.is_dir() and entry.name != "__pycache__":
            yield from _checksums(entry.path)


def _stamps(root: str, paths: Iterable[str]) -> dict[str, str]:
    """A file that was just written has none: a second edit in the same tick would leave it the same."""
    found, root, now = {}, os.path.join(root, ""), time.time_ns()
    for path in paths:
        try:
            info = os.lstat(root + path)
        except OSError:
            continue
        written, touched = info.st_mtime_ns, info.st_ctime_ns
        is_settled = abs(now - written) > _TICK and abs(now - touched) > _TICK
        stamp = f"{written} {touched} {info.st_size}" if is_settled else ""
        found[path if path.isascii() else storable(path)] = stamp
    return found


def _refresh(store: Store, workspace: Workspace, policy: Policy, progress: Progress | None) -> list[FileRow]:
    @cache
    def look_at_known() -> tuple[dict[str, FileRow], dict[str, str]]:
        known = {file.path: file for file in workspace_index.files(store)}
        return known, _stamps(workspace.root, known)

    paths = set(workspace.paths(meanwhile=look_at_known))
    known, stamps = look_at_known()
    stamps = {path: stamps[path] for path in paths & stamps.keys()} | _stamps(
        workspace.root, paths - stamps.keys()
    )
    unread = [
        _Unread(path, stamp, known[path].digest if path in known else None)
        for path, stamp in stamps.items()
        if not stamp or path not in known or known[path].stamp != stamp
    ]
    if gone := known.keys() - stamps.keys():
        with store.writing():
            for path in gone:
                workspace_index.drop(store, known.pop(path))
    done = 0
    with closing(_read(workspace.root, policy, sorted(unread))) as batches:  # Ctrl-C ends its processes
        for batch in batches:
            with store.writing():  # each is kept at once, so that an interrupted run is not lost
                for path, indexed in batch.items():
                    if indexed is None:
                        workspace_index.restamp(store, known[path], stamps[path])
                        continue
                    if path in known:
                        workspace_index.drop(store, known[path])
                    known[path] = workspace_index.add(store, indexed)
            if progress:
                progress(done := done + len(batch), len(unread))
    return list(known.values())


def _read(
    root: str, policy: Policy, files: list[_Unread]
) -> Generator[dict[str, Indexed | None], None, None]:
    batches = [files[start : start + _BATCH] for start in range(0, len(files), _BATCH)]
    read = partial(_read_batch, root, policy)
    if len(files) < _WORTH_CORES:
        yield from map(read, batches)
        return
    with process_pool(_MOST_CORES) as pool:
        # Only a few batches are ever ahead of the writer, which bounds memory.
        running = [pool.submit(read, batch) for batch in batches[: 4 * _MOST_CORES]]
        for batch in batches[4 * _MOST_CORES :]:
            running.append(pool.submit(read, batch))
            yield running.pop(0).result()
        yield from (future.result() for future in running)


def _read_batch(root: str, policy: Policy, files: list[_Unread]) -> dict[str, Indexed | None]:
    return {file.path: _read_file(root, policy, file) for file in files}


def _digest(scanned: Scanned) -> str:
    return fingerprint(f"{scanned.skipped} {scanned.redactions} {scanned.text}".encode(errors="replace"))


def _read_file(root: str, policy: Policy, file: _Unread) -> Indexed | None:
    """None if it is as it was."""
    scanned = scan(root, file.path, policy)
    digest = _digest(scanned)
    if digest == file.digest:
        return None
    if scanned.skipped:
        return Indexed(file.path, file.stamp, digest, "", scanned.skipped, None, 0, "", [], [])
    from uptake.context.select.cutting import cut

    pieces, lines = cut(file.path, scanned.text), scanned.text.split("\n")
    path_terms, *terms = terms_of_each(
        [os.path.splitext(file.path)[0]]
        + [piece.name for piece in pieces]
        + ["\n".join(lines[piece.start - 1 : piece.end]) for piece in pieces]
    )
    names, bodies = terms[: len(pieces)], terms[len(pieces) :]
    return Indexed(
        file.path,
        file.stamp,
        digest,
        scanned.kind,
        "",
        scanned.redactions,
        sum(map(len, bodies)),
        " ".join(path_terms),
        [
            PieceRow(piece.start, piece.end, piece.name, " ".join(name), " ".join(body), piece.boilerplate)
            for piece, name, body in zip(pieces, names, bodies, strict=True)
        ],
        [(name, piece.start) for piece in pieces for name in piece.defines],
    )
