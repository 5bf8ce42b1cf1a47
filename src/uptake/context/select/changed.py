"""What has changed in a workspace, and the tests of it."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress

from uptake.code.related_tests import related_tests, shared_among
from uptake.context.chunks import CODE, TEST
from uptake.context.select.indexing import Index
from uptake.context.select.ranking import named_after
from uptake.context.workspace import place_of
from uptake.core import git
from uptake.core.errors import UptakeError
from uptake.core.files import MAX_SOURCE_BYTES, decoded, source_bytes
from uptake.store import workspace_index as tables
from uptake.store.workspace_index import FileRow, PieceRow
from uptake.text.terms import terms_of

_TESTS = 2  # of one file
_RARE_USE = 20  # files
_NAMES = 8


def uncommitted(index: Index, paths: Sequence[str]) -> set[str]:
    """Those of `paths` that differ from the last commit. Asking about a few is quick in any repository."""
    workspace = index.workspace
    if not workspace.project or not paths:
        return set()
    return {path.removeprefix(place_of(workspace.root)) for path in git.uncommitted(workspace.root, paths)}


def changed_pieces(index: Index, file: FileRow, lines: Sequence[str]) -> list[PieceRow]:
    """Those that differ from the last commit or, in a file that is committed, from the one before."""
    for commit in ("HEAD", "HEAD^") if index.workspace.project else ():
        if (data := _committed(index.workspace.root, commit, file.path)) is None:
            break
        text = decoded(data)
        text = index.policy.redacted(text)[0] if file.redactions else text
        padded = f"\n{text}\n"
        found = [
            piece
            for piece in tables.pieces(index.store, file.n)
            if "\n".join(["", *lines[piece.start - 1 : piece.end], ""]) not in padded
        ]
        if found or text.split("\n") != lines:
            return found
    return []


def _committed(root: str, revision: str, path: str) -> bytes | None:
    """Empty if the file was not there yet. None, with a warning, if this clone cannot tell."""
    with suppress(UptakeError):  # the slower way below finds out why
        return source_bytes(path, git.contents(root, f"{revision}:./{path}")) or b""
    from uptake.core import git_fetch, git_files, git_refs

    if commit := git_refs.commit_named(root, revision):
        try:
            return git_files.bytes_at(root, commit, [path], MAX_SOURCE_BYTES).get(path) or b""
        except git.Unreadable:
            return None
    if git_refs.cut_off(root):
        git_fetch.warn(git_refs.SHALLOW)
        return None
    return b""


def tests_of(index: Index, file: FileRow, names: Collection[str]) -> list[str]:
    """The tests that are named after a file, or use the rarer of its `names`."""
    if file.kind != CODE:
        return []
    tests = {n: each for n, each in index.files.items() if each.kind == TEST and each.size}
    uses = []
    for term in terms_for(names)[:_NAMES]:
        users = tests.keys() & tables.holding(index.store, term, _RARE_USE)
        uses += shared_among([tests[n].path for n in users], 0.6, f"uses {term}")
    named = [test.path for test in named_after(file, tests.values())]
    return list(related_tests([file.path], named, uses, enough=0.4, near_best=0.7))[:_TESTS]


def terms_for(names: Collection[str]) -> list[str]:
    """The term by which a caller would use each symbol."""
    return list(dict.fromkeys(term for name in names for term in terms_of(name.rpartition(".")[2])[:1]))
