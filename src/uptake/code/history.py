"""Commits, and the files in them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from uptake.code.symbol_diff import FileChange
from uptake.core.errors import UptakeError
from uptake.core.files import MAX_SOURCE_BYTES, read_source, source_text
from uptake.core.git import git, split_z, status, work_tree_files
from uptake.core.paths import is_followed, looks_generated, role_of
from uptake.core.redaction import redact

MAX_CHANGED_FILES = 300  # past this a change is bulk, and only its first files are read

_LATEST_COMMITS = 50
_REGULAR_FILE = ("100644", "100755")
_PATHS_PER_CALL = 100  # keeps a command line short


@dataclass(frozen=True)
class Span:
    """The difference between two commits. No `old` is the empty tree, and no `new` the work tree."""

    old: str | None
    new: str | None
    title: str = "uncommitted work"


def commit_named(root: str, name: str) -> str | None:
    if "\0" in name:
        return None
    found = git(
        root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}", check=False
    )
    return found.decode().strip() if found[:1].isalnum() else None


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
        return commits(root, "-1", commit(first))[0]
    old, new = commit(first), commit(second)
    base = git(root, "merge-base", old, new, check=False).decode().strip()
    return Span(base or old, new, revision)


def commits(root: str, *args: str) -> list[Span]:
    """Each commit that `git log` lists, against its first parent."""
    spans = []
    for entry in git(root, "log", "-z", "--format=%H %P%n%h %s", *args, "--").split(b"\0")[:-1]:
        ids, _, title = entry.decode(errors="replace").partition("\n")
        new, *parents = ids.split()
        spans.append(Span(parents[0] if parents else None, new, f"commit {redact(title)[:200]}"))
    return spans


def latest(root: str) -> Iterator[Span]:
    """The uncommitted work, then the last commits, newest first."""
    head = commit_named(root, "HEAD")
    yield Span(head, None)
    if head:
        yield from commits(root, "--no-merges", f"-{_LATEST_COMMITS}", head)


def files_in(root: str, commit: str | None) -> list[str]:
    """Those of a commit, or with None of the work tree."""
    return changed_paths(root, None, commit) if commit else work_tree_files(root)


def changed_paths(root: str, old: str | None, new: str) -> list[str]:
    if old is None:
        return split_z(git(root, "ls-tree", "-r", "-z", "--name-only", new))
    return split_z(git(root, "diff-tree", "-r", "-z", "--name-only", "--no-renames", old, new))


def read_at(root: str, commit: str | None, paths: Sequence[str]) -> dict[str, str | None]:
    """Redacted text of those `paths` that exist in `commit`: None for a link, a binary or a large file."""
    texts: dict[str, str | None] = {}
    wanted: dict[str, str] = {}
    for start in range(0, len(paths) if commit else 0, _PATHS_PER_CALL):
        batch = paths[start : start + _PATHS_PER_CALL]
        for entry in split_z(
            git(root, "--literal-pathspecs", "ls-tree", "-z", "-l", str(commit), "--", *batch)
        ):
            facts, _, path = entry.partition("\t")
            mode, _, blob, size = facts.split()
            texts[path] = None
            if mode in _REGULAR_FILE and size.isdigit() and int(size) <= MAX_SOURCE_BYTES:
                wanted[path] = blob
    if wanted:
        output, at = git(root, "cat-file", "--batch", stdin="\n".join(wanted.values()).encode()), 0
        for path in wanted:
            start = output.index(b"\n", at) + 1
            at = start + int(output[at:start].split()[2]) + 1
            texts[path] = source_text(output[start : at - 1])
    return texts


def read_now(root: str, paths: Iterable[str]) -> dict[str, str | None]:
    """The same for the work tree."""
    return {path: read_source(root, path) for path in paths if os.path.lexists(os.path.join(root, path))}


def read_in(root: str, commit: str | None, paths: Sequence[str]) -> dict[str, str | None]:
    return read_at(root, commit, paths) if commit else read_now(root, paths)


def followed(paths: Iterable[str], ignore: Sequence[str]) -> list[str]:
    """The paths worth reading, code first."""
    kept = sorted(
        {path for path in paths if is_followed(path, ignore)}, key=lambda p: (role_of(p) != "code", p)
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
    marked = _marked_generated(root, [file.path for file in files]) if files else set()
    return [file for file in files if file.path not in marked]


def file_changes(root: str, span: Span, ignore: Sequence[str]) -> list[FileChange]:
    paths = followed(changed_paths(root, span.old, span.new) if span.new else status(root)[1], ignore)
    return pair_up(root, read_at(root, span.old, paths), read_in(root, span.new, paths))


def _marked_generated(root: str, paths: Sequence[str]) -> set[str]:
    """Paths that .gitattributes calls generated or vendored."""
    stdin = b"".join(os.fsencode(path) + b"\0" for path in paths)
    fields = split_z(
        git(root, "check-attr", "-z", "--stdin", "linguist-generated", "linguist-vendored", stdin=stdin)
    )
    return {path for path, value in zip(fields[::3], fields[2::3], strict=True) if value in ("set", "true")}
