"""Commits, and the files in them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from os.path import splitext

from uptake.code.moves import renamed_files
from uptake.code.repo_view import RepoView
from uptake.code.symbol_diff import FileChange
from uptake.core.errors import UptakeError
from uptake.core.files import MAX_SOURCE_BYTES, plain_file
from uptake.core.git_fetch import warn
from uptake.core.git_files import marked_generated
from uptake.core.git_history import Commit, log
from uptake.core.git_refs import SHALLOW, commit_named, cut_off, merge_base
from uptake.core.notebooks import is_notebook
from uptake.core.passed_over import TOO_LARGE, passed_over
from uptake.core.paths import FOLLOWED, looks_generated, may_read, role_of
from uptake.core.plain_text import first_few, one_line
from uptake.core.redaction import redact

MAX_CHANGED_FILES = 5000  # a command reads no more of one change, and says so

_LATEST_COMMITS = 50
_NAMED = 3

Texts = dict[str, str | None]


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
        hint = SHALLOW if cut_off(root) else "See `git log --oneline`."
        raise UptakeError("bad_revision", f"{name or 'HEAD'!r} is not a commit here.", hint)

    first, dots, second = revision.replace("...", "..").partition("..")
    if not dots:
        return _span_of(root, log(root, commit(first), limit=1)[0])
    old, new = commit(first), commit(second)
    base = merge_base(root, old, new)
    if base is None and cut_off(root):
        raise UptakeError("shallow", f"Where the two sides of {revision} parted is not known here.", SHALLOW)
    return Span(base or old, new, revision)


def _span_of(root: str, commit: Commit) -> Span:
    title = f"commit {redact(f'{commit.short_id} {commit.subject}')[:200]}"
    if commit.parent is None and commit.id in cut_off(root):
        warn(SHALLOW)
        return Span(commit.id, commit.id, title)  # what it changed is not known
    return Span(commit.parent, commit.id, title)


def latest(root: str) -> Iterator[Span]:
    """The uncommitted work, then the last commits, newest first."""
    head = commit_named(root, "HEAD")
    yield Span(head, None)
    if head:
        yield from (_span_of(root, each) for each in log(root, head, limit=_LATEST_COMMITS, merges=False))


def followed(paths: Iterable[str], ignore: Sequence[str]) -> list[str]:
    """The paths worth reading, code first."""
    kept = {path for path in paths if may_read(path, ignore, FOLLOWED)}
    return sorted(kept, key=lambda path: (role_of(path) != "code", path))


def pair_up(root: str, before: Texts, after: Texts) -> list[FileChange]:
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
    view = RepoView(root, ignore)
    paths = followed(paths_in(view, span), ignore)
    warn_of_large_files(root, paths)
    if len(paths) > MAX_CHANGED_FILES:
        warn(f"Only the first {MAX_CHANGED_FILES:,} of {len(paths):,} files in {span.title} were read.")
    return pair_up(root, *both_sides(view, span, paths[:MAX_CHANGED_FILES]))


def warn_of_large_files(root: str, paths: Iterable[str]) -> None:
    """Of source that is too large to be read. A bundle is not missed."""
    large = []
    for path in (path for path in paths if role_of(path) == "code" and not is_notebook(path)):
        found = plain_file(root, path)
        unread = passed_over(root, path) if found and found[1].st_size > MAX_SOURCE_BYTES else None
        if unread and unread.cause == TOO_LARGE:
            large.append(path)
    if large:
        warn(f"Files over {MAX_SOURCE_BYTES:,} bytes are not read: {first_few(large, _NAMED)}.")


def paths_in(view: RepoView, span: Span) -> list[str]:
    """All that the span changes, private ones too."""
    if span.new:
        return view.changed_paths(span.old, span.new)
    return view.dirty if span.old in (None, view.head) else view.changed_since(span.old)


def both_sides(view: RepoView, span: Span, paths: Sequence[str]) -> tuple[Texts, Texts]:
    """The files before and after, without any that was moved to a private path."""
    before, after = view.read(paths, span.old) if span.old else {}, view.read(paths, span.new)
    for path in filter(is_notebook, paths):
        if after.get(path, "") is None and not span.new and (unread := passed_over(view.root, path)):
            warn(unread.warning)
        elif None in (before.get(path, ""), after.get(path, "")):
            warn(f"{one_line(path)} is not read. Before or after {span.title}, it is invalid or too large.")
    gone = {path: text for path, text in before.items() if text and path not in after}
    if gone and (endings := {splitext(path)[1] for path in _new_private_files(view, span)}):
        # A private file is not read to compare it. So any that went without a trace may have gone there.
        added = {path: text for path, text in after.items() if text and path not in before}
        for path in gone.keys() - renamed_files(gone, added).keys():
            if splitext(path)[1] in endings:
                del before[path]
    return before, after


def _new_private_files(view: RepoView, span: Span) -> set[str]:
    private = {path for path in paths_in(view, span) if not view.may_read(path)}
    return private.difference(view.paths(span.old)) if private and span.old else private
