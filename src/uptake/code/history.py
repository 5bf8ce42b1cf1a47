"""Commits, and the files in them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from uptake.code.symbol_diff import FileChange
from uptake.core.errors import UptakeError
from uptake.core.files import MAX_SOURCE_BYTES, read_source, source_text
from uptake.core.git import status
from uptake.core.git_files import bytes_at, marked_generated
from uptake.core.git_history import Commit, changed_paths, log
from uptake.core.git_refs import commit_named, merge_base
from uptake.core.paths import FOLLOWED, looks_generated, may_read, role_of
from uptake.core.redaction import redact

MAX_CHANGED_FILES = 300  # past this a change is bulk, and only its first files are read

_LATEST_COMMITS = 50


@dataclass(frozen=True)
class Span:
    """The difference between two commits. No `old` is the empty tree, and no `new` the work tree."""

    old: str | None
    new: str | None
    title: str = "uncommitted work"


def resolve(root: str, revision: str) -> Span:
    """One commit, or what `A..B` adds since the two parted, as a pull request would show it."""

    def commit(name: str) -> str:
        if found := commit_named(root, name or "HEAD"):
            return found
        raise UptakeError(
            "bad_revision", f"{name or 'HEAD'!r} is not a commit here.", "See `git log --oneline`."
        )

    first, dots, second = revision.replace("...", "..").partition("..")
    if not dots:
        return _span_of(log(root, commit(first), limit=1)[0])
    old, new = commit(first), commit(second)
    return Span(merge_base(root, old, new) or old, new, revision)


def _span_of(commit: Commit) -> Span:
    title = redact(f"{commit.short_id} {commit.subject}")
    return Span(commit.parent, commit.id, f"commit {title[:200]}")


def latest(root: str) -> Iterator[Span]:
    """The uncommitted work, then the last commits, newest first."""
    head = commit_named(root, "HEAD")
    yield Span(head, None)
    if head:
        yield from map(_span_of, log(root, head, limit=_LATEST_COMMITS, merges=False))


def read_at(root: str, commit: str | None, paths: Sequence[str]) -> dict[str, str | None]:
    """Redacted text of those `paths` that exist in `commit`: None for a link, a binary or a large file."""
    found = bytes_at(root, commit, paths, MAX_SOURCE_BYTES) if commit else {}
    return {path: source_text(data) for path, data in found.items()}


def read_now(root: str, paths: Iterable[str]) -> dict[str, str | None]:
    """The same for the work tree."""
    return {path: read_source(root, path) for path in paths if os.path.lexists(os.path.join(root, path))}


def read_in(root: str, commit: str | None, paths: Sequence[str]) -> dict[str, str | None]:
    return read_at(root, commit, paths) if commit else read_now(root, paths)


def followed(paths: Iterable[str], ignore: Sequence[str]) -> list[str]:
    """The paths worth reading, code first."""
    kept = sorted(
        {path for path in paths if may_read(path, ignore, FOLLOWED)}, key=lambda p: (role_of(p) != "code", p)
    )
    return kept[:MAX_CHANGED_FILES]


def pair_up(root: str, before: dict[str, str | None], after: dict[str, str | None]) -> list[FileChange]:
    """Files that differ, without those that are unreadable on either side or generated."""
    files = [
        FileChange(path, before.get(path), after.get(path))
        for path in sorted(before.keys() | after.keys())
        if before.get(path, "") is not None and after.get(path, "") is not None
    ]
    files = [f for f in files if f.before != f.after and not looks_generated(f.after or f.before or "")]
    marked = marked_generated(root, [file.path for file in files]) if files else set()
    return [file for file in files if file.path not in marked]


def file_changes(root: str, span: Span, ignore: Sequence[str]) -> list[FileChange]:
    paths = followed(changed_paths(root, span.old, span.new) if span.new else status(root)[1], ignore)
    return pair_up(root, read_at(root, span.old, paths), read_in(root, span.new, paths))
