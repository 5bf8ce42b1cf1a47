"""Ask git about the past: commits, what they did to files, and who wrote each line."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from uptake.core.git import LITERAL, git, split_z

# A revision that names nothing, as HEAD does before the first commit, has no commits.
_LOG = (LITERAL, "log", "-z", "--ignore-missing", "--no-follow", "--no-notes", "--encoding=UTF-8")
_RAW = ("-r", "-z", "--raw", "--no-abbrev", "--root")
# Whoever only indents or moves a line has not written it. A missing ignore-revs file would be fatal.
_BLAME = ("blame", "-w", "-M", "-C20", "--incremental", "--no-textconv", "--no-ignore-revs-file")
_BLAMED = re.compile(r"^([0-9a-f]{40,64}) \d+ (\d+) (\d+)$", re.MULTILINE)
_REFLOG_ENTRY = re.compile(r"(\w+) \S*@\{(\d+)\} ([^\0]*)\0")


class Commit(NamedTuple):
    """Its texts are not redacted."""

    id: str
    short_id: str
    parent: str | None  # the first
    written_at: int
    committed_at: int
    author: str  # Name <address>
    subject: str
    message: str


class ReflogEntry(NamedTuple):
    commit: str
    at: int
    message: str


class FileEdit(NamedTuple):
    change: str  # git's letter: A for added, D for deleted, R for renamed, and so on
    source: str  # its path before
    path: str
    old_blob: str
    new_blob: str
    added: int = 0  # lines, which only `counted_edits` counts
    removed: int = 0


def log(
    root: str,
    *revisions: str,
    paths: Sequence[str] = (),
    limit: int = -1,
    merges: bool = True,
    first_parent: bool = False,
    by_ancestry: bool = False,
    since: int | None = None,
    until: int | None = None,
    mentioning: Sequence[str] = (),
    deleting: bool = False,
) -> list[Commit]:
    """Newest first, or `by_ancestry` each before its parents. `deleting` keeps those that delete a path."""
    wanted = {
        "--no-merges": not merges,
        "--first-parent": first_parent,
        "--topo-order": by_ancestry,
        f"--max-age={since}": since is not None,
        f"--min-age={until}": until is not None,
        "--diff-filter=D": deleting,
    }
    filters = [flag for flag, is_wanted in wanted.items() if is_wanted]
    filters += ["-i", "-F", *(f"--grep={text}" for text in mentioning), f"--max-count={limit}"]
    form = ("--no-patch", "--no-renames", "--format=%H %h %at %ct %P%n%an <%ae>%n%s%n%B")
    output = git(root, *_LOG, *form, *filters, *revisions, "--", *paths, past=bool(paths))
    commits = []
    for entry in output.split(b"\0")[:-1]:
        facts, author, subject, message = entry.decode(errors="replace").split("\n", 3)
        id, short_id, written, committed, parent, *_ = facts.split(" ")
        times = int(written or 0), int(committed or 0)
        commits.append(Commit(id, short_id, parent or None, *times, author, subject, message))
    return commits


def first_commit(root: str, tip: str) -> str | None:
    args = ("rev-list", "--ignore-missing", "--max-parents=0", "--first-parent", tip, "--")
    return git(root, *args).decode().strip() or None


def reflog(root: str, limit: int) -> list[ReflogEntry]:
    """The latest moves of HEAD, newest first."""
    args = ("--walk-reflogs", f"-{limit}", "--date=unix", "--format=%H %gd %gs", "HEAD", "--")
    listed = _REFLOG_ENTRY.findall(git(root, *_LOG, *args).decode(errors="replace"))
    return [ReflogEntry(commit, int(second), message) for commit, second, message in listed]


def changed_paths(root: str, old: str | None, new: str, containing: str = "") -> list[str]:
    """No `old` is the empty tree. `containing` keeps the files that have that text more or less often."""
    if old is None:
        return split_z(git(root, "ls-tree", "-r", "-z", "--name-only", new))
    args = ("diff-tree", "-r", "-z", "--name-only", "--no-renames", old, new)
    return split_z(git(root, *args, f"-S{containing}", past=True) if containing else git(root, *args))


def edits_between(root: str, old: str, new: str) -> list[FileEdit]:
    """With the renames that git sees."""
    return _edits(git(root, "diff-tree", *_RAW, "--find-renames", old, new, past=True)).get("", [])


def counted_edits(root: str, commits: Sequence[str]) -> dict[str, list[FileEdit]]:
    """By commit, in the order given, with renames and counts of lines."""
    args = ("diff-tree", "--stdin", *_RAW, "--find-renames", "--numstat")
    return _edits(git(root, *args, stdin="".join(f"{id}\n" for id in commits).encode(), past=True))


def edits_under(root: str, folder: str, tips: Sequence[str]) -> list[FileEdit]:
    """All that any commit up to `tips` did in a folder, against each of its parents."""
    args = ("--format=%H", *_RAW, "--no-renames", "--full-history", "-m", *tips, "--", folder)
    return [edit for edits in _edits(git(root, *_LOG, *args, past=True)).values() for edit in edits]


def changed_together(root: str, tip: str, paths: Sequence[str], limit: int) -> list[list[str]]:
    """For each of the latest commits that changed one of `paths`, all the files that it changed."""
    args = (f"-{limit}", "--format=%H", *_RAW, "--no-renames", "--no-merges", "--full-diff", tip)
    commits = _edits(git(root, *_LOG, *args, "--", *paths, past=True))
    return [[edit.path for edit in edits] for edits in commits.values()]


def blame(root: str, path: str, commit: str | None) -> dict[int, str]:
    """The commit that wrote each line of a file, in `commit` or else in the work tree."""
    output = git(root, LITERAL, *_BLAME, *filter(None, [commit]), "--", path, past=True)
    return {
        line: id
        for id, first, length in _BLAMED.findall(output.decode(errors="replace"))
        for line in range(int(first), int(first) + int(length))
    }


def _edits(output: bytes) -> dict[str, list[FileEdit]]:
    """Git's raw format, by commit. Any counts of lines follow a commit's edits, in the same order."""
    found: dict[str, list[FileEdit]] = {}
    fields, commit, counted = iter(split_z(output)), "", 0
    for entry in fields:
        if entry.startswith((":", "\n:")):
            *_, old_blob, new_blob, change = entry.split()
            source = next(fields, "")
            path = next(fields, "") if change.startswith("R") else source
            found.setdefault(commit, []).append(FileEdit(change[0], source, path, old_blob, new_blob))
        elif "\t" in entry:
            *counts, path = entry.split("\t", 2)
            if not path:  # the two paths of a rename follow
                next(fields, ""), next(fields, "")
            added, removed = (int(count) if count.isdigit() else 0 for count in counts)  # a binary has none
            found[commit][counted] = found[commit][counted]._replace(added=added, removed=removed)
            counted += 1
        else:
            commit, counted = entry, 0
    return found
