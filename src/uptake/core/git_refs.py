"""Ask git about names: commits, branches, stashes and work trees."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import NamedTuple

from uptake.core.git import Unreadable, git
from uptake.core.repo import require_repo

STASH = "refs/stash"
SHALLOW = "This clone is shallow, so its older history is not seen. `git fetch --unshallow` gets the rest."


class Tip(NamedTuple):
    commit: str
    ref: str  # in full, such as refs/heads/main
    is_checked_out: bool


def commit_named(root: str, name: str) -> str | None:
    """None if there is no such commit. For HEAD, that means before the first."""
    if "\0" in name:
        return None
    verify = ("rev-parse", "--verify", "--quiet", "--end-of-options")
    # Git stops, even when told to be quiet, at a missing upstream or reflog entry, or at a bad path.
    may_stop = "@{" in name or ":" in name
    found = git(root, *verify, f"{name}^{{commit}}", ok=(0, 1, 128) if may_stop else (0, 1))
    if found[:1].isalnum():
        return found.decode().strip()
    if may_stop:
        commit_named(root, "HEAD")  # fails if the fault was the repository's, and not the name's
    elif name == "HEAD" and (git(root, *verify, name, ok=(0, 1)) or not branch(root)):
        raise Unreadable("the commit that is checked out is missing")
    return None


def merge_base(root: str, one: str, other: str) -> str | None:
    return git(root, "merge-base", one, other, ok=(0, 1)).decode().strip() or None


def branch(root: str) -> str:
    """The full name of the one that is checked out. Empty if HEAD is detached."""
    return os.fsdecode(git(root, "symbolic-ref", "-q", "HEAD", ok=(0, 1))).strip()


def tips(
    root: str, not_merged_in: str | None = None, without: Sequence[str] = (), holding: str | None = None
) -> list[Tip]:
    """Each local and remote branch, and the stash, newest first. None holds a commit of `without`."""
    filters = [f"--no-contains={commit}" for commit in without]
    if holding:
        filters.append(f"--contains={holding}")
    if not_merged_in:
        filters.append(f"--no-merged={not_merged_in}")
    form = ("--sort=-committerdate", "--format=%(HEAD)%(objectname) %(refname)")
    listed = git(root, "for-each-ref", *form, *filters, "refs/heads", "refs/remotes", STASH)
    found = (os.fsdecode(line).rpartition(" ") for line in listed.splitlines())
    return [Tip(marked[1:], ref, marked.startswith("*")) for marked, _, ref in found]


def short_names(root: str) -> list[str]:
    """Of every branch and tag."""
    return os.fsdecode(git(root, "for-each-ref", "--format=%(refname:short)")).split()


def stashes(root: str) -> list[str]:
    return git(root, "stash", "list", "--format=%H").decode().split()


def other_worktrees(root: str) -> list[str]:
    """The roots of those that are still there."""
    lines = os.fsdecode(git(root, "worktree", "list", "--porcelain")).split("\n")
    roots = (os.path.realpath(line.partition(" ")[2]) for line in lines if line.startswith("worktree "))
    return [other for other in roots if other != root and os.path.isdir(other)]


def is_shallow(root: str) -> bool:
    return git(root, "rev-parse", "--is-shallow-repository").strip() == b"true"


def cut_off(root: str) -> list[str]:
    """The commits at which a shallow clone ends. Each seems to have no parent, and to add every file."""
    try:
        with open(os.path.join(require_repo(root).common, "shallow"), encoding="ascii") as file:
            return sorted(file.read().split())
    except FileNotFoundError:
        return []
