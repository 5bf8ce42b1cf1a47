"""Ask git about the past: commits, and what they did to files."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from uptake.core import git_fetch
from uptake.core.errors import UptakeError
from uptake.core.git import LITERAL, Unreadable, git, split_z
from uptake.core.git_fetch import Need, in_full, one_a_line
from uptake.core.git_refs import commit_named, cut_off

_LOG = (LITERAL, "log", "-z", "--no-follow", "--no-notes", "--no-color")
_NEAR = 200  # commits whose trees are fetched first, when only the latest few are wanted
_SUBMODULE = "160000"
_RAW = ("-r", "-z", "--raw", "--no-abbrev", "--root")
_RAW_SIDES = re.compile(r"\A\n?:(\d{6}) (\d{6}) (\w{40,64}) (\w{40,64}) \w\Z")  # modes, then blobs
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
    added: int = 0  # lines, where they were counted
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
    containing: str = "",
) -> list[Commit]:
    """Newest first, or `by_ancestry` each before its parents.

    `deleting` keeps those that delete a path, and `containing` those that add or remove a text.
    """
    wanted = {
        "--no-merges": not merges,
        "--first-parent": first_parent,
        "--topo-order": by_ancestry,
        f"--max-age={since}": since is not None,
        f"--min-age={until}": until is not None,
        "--diff-filter=D": deleting,
        f"-S{containing}": containing,
    }
    filters = [flag for flag, is_wanted in wanted.items() if is_wanted]
    filters += ["-i", "-F", *(f"--grep={text}" for text in mentioning), f"--max-count={limit}"]
    form = ("--no-patch", "--no-renames", "--no-textconv", "--format=%H %h %at %ct %P%n%an <%ae>%n%s%n%B")
    files = [partial(_lacking, root, *_LOG, "--format=%H", *revisions, "--", *paths)] if containing else []
    output = _logged(root, (*form, *filters), revisions, paths, *files)
    commits = []
    for entry in output.split(b"\0")[:-1]:
        facts, author, subject, message = entry.decode(errors="replace").split("\n", 3)
        id, short_id, written, committed, parent, *_ = facts.split(" ")
        times = int(written or 0), int(committed or 0)
        commits.append(Commit(id, short_id, parent or None, *times, author, subject, message))
    return commits


def first_commit(root: str, tip: str) -> str | None:
    if (commit := commit_named(root, tip)) is None:
        return None
    return git(root, "rev-list", "--max-parents=0", "--first-parent", commit, "--").decode().strip()


def reflog(root: str, limit: int) -> list[ReflogEntry]:
    """The latest moves of HEAD, newest first."""
    args = ("--walk-reflogs", f"-{limit}", "--date=unix", "--format=%H %gd %gs")
    listed = _REFLOG_ENTRY.findall(_logged(root, args, ["HEAD"]).decode(errors="replace"))
    return [ReflogEntry(commit, int(second), message) for commit, second, message in listed]


def changed_paths(root: str, old: str | None, new: str, containing: str = "") -> list[str]:
    """No `old` is the empty tree. `containing` keeps the files that have that text more or less often."""
    if old is None:
        ask = partial(git, root, "ls-tree", "-r", "-z", "--name-only", new)
        return split_z(in_full(root, ask, git_fetch.trees_at(root, [new])))
    wanted = [f"-S{containing}"] if containing else []
    ask = partial(git, root, "diff-tree", "-r", "-z", "--name-only", "--no-renames", *wanted, old, new)
    return split_z(in_full(root, ask, *needed_to_compare(root, old, new)))


def edits_between(root: str, old: str, new: str, counted: bool = False) -> list[FileEdit]:
    """With the renames that git sees, and if `counted` with counts of lines."""
    counts = ["--numstat"] if counted else []
    ask = partial(git, root, "diff-tree", *_RAW, "--find-renames", *counts, old, new)
    return _edits(in_full(root, ask, *needed_to_compare(root, old, new))).get("", [])


def needed_to_compare(root: str, old: str, new: str) -> tuple[Need, Need]:
    return git_fetch.trees_at(root, [old, new]), partial(_lacking, root, "diff-tree", old, new)


def counted_edits(root: str, commits: Sequence[str]) -> dict[str, list[FileEdit]]:
    """By commit, in the order given, with renames and counts of lines."""
    args, asked = ("diff-tree", "--stdin"), one_a_line(commits)

    def trees() -> list[str]:
        with_parents = git(root, "rev-list", "--no-walk", "--parents", "--stdin", stdin=asked)
        return git_fetch.trees_at(root, with_parents.decode().split())()

    ask = partial(git, root, *args, *_RAW, "--find-renames", "--numstat", stdin=asked)
    return _edits(in_full(root, ask, trees, partial(_lacking, root, *args, stdin=asked)))


def edits_under(root: str, folder: str, tips: Sequence[str]) -> list[FileEdit]:
    """All that any commit up to `tips` did in a folder, against each of its parents."""
    args = ("--format=%H", *_RAW, "--no-renames", "--full-history", "-m")
    return [edit for edits in _edits(_logged(root, args, tips, [folder])).values() for edit in edits]


def changed_together(root: str, tip: str, paths: Sequence[str], limit: int) -> list[list[str]]:
    """For each of the latest commits that changed one of `paths`, all the files that it changed.

    None of them, with a warning, if that history cannot be had.
    """
    args = (f"-{limit}", "--format=%H", *_RAW, "--no-renames", "--no-merges", "--full-diff")
    commits: dict[str, list[FileEdit]] = {}
    with suppress(Unreadable):
        commits = _edits(_logged(root, args, [tip], paths))
    ends = cut_off(root)
    return [[edit.path for edit in edits] for commit, edits in commits.items() if commit not in ends]


def needed_to_blame(root: str, path: str) -> tuple[Need, Need, Need]:
    """Ever more of the history, since lines that were moved or renamed may lead anywhere."""
    nearby = partial(_lacking, root, *_LOG, "--format=%H", "--full-diff", "-m", "HEAD", "--", path)
    return git_fetch.trees(root, ["HEAD"]), nearby, git_fetch.everything(root, "HEAD")


def _logged(
    root: str, args: Sequence[str], revisions: Sequence[str], paths: Sequence[str] = (), *needs: Need
) -> bytes:
    """A revision that names nothing is an error, but for HEAD before the first commit, and one left out."""

    def ask() -> bytes:
        try:
            return git(root, *_LOG, *args, *revisions, "--", *paths)
        except UptakeError:
            optional = (each for each in revisions if each == "HEAD" or each.startswith("^"))
            gone = {each for each in optional if not commit_named(root, each.removeprefix("^"))}
            if not gone:
                raise
        kept = [each for each in revisions if each not in gone]
        return git(root, *_LOG, *args, *kept, "--", *paths) if kept else b""

    return in_full(
        root, ask, git_fetch.trees(root, revisions, _NEAR), git_fetch.trees(root, revisions), *needs
    )


def _lacking(root: str, *args: str, stdin: bytes = b"") -> list[str]:
    """The blobs that this clone lacks, on either side of the edits that a `log` or a `diff-tree` lists."""
    at = args.index("log" if "log" in args else "diff-tree") + 1
    fields = split_z(git(root, *args[:at], *_RAW, "--no-renames", *args[at:], stdin=stdin))
    sides = (
        side for field in fields for found in _RAW_SIDES.findall(field) for side in (found[::2], found[1::2])
    )
    return git_fetch.not_here(root, (id for mode, id in sides if mode != _SUBMODULE))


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
