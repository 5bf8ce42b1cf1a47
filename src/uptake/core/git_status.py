"""Ask git how a work tree differs from its commit, at almost no cost for each untracked file."""

from __future__ import annotations

import os

from uptake.core.git import git_quickly, split_z

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

MOST_UNTRACKED = 1000  # files. Up to this many, each is looked at
_FORM = ("--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames")
_UNTRACKED = b"\0? "


def differences(
    root: str, meanwhile: Callable[[], object] = lambda: None
) -> tuple[str | None, list[str], list[bytes]]:
    """The commit (None before the first), the tracked paths that differ, and the untracked ones in order."""
    output = git_quickly(
        root, ("status", *_FORM, "--untracked-files=all", "--ignore-submodules=all"), meanwhile
    )
    tracked, *untracked = output.removesuffix(b"\0").split(_UNTRACKED)  # which git lists last
    head, paths = None, []
    for entry in split_z(tracked + b"\0"):
        if entry.startswith("# branch.oid ") and not entry.endswith(")"):
            head = entry.rpartition(" ")[2]
        elif fields := {"1": 8, "u": 10}.get(entry[:1]):
            paths.append(entry.split(" ", fields)[-1])
    return head, paths, untracked


def status(root: str) -> tuple[str | None, list[str]]:
    """The commit, and every path that differs from it."""
    head, tracked, untracked = differences(root)
    return head, [*tracked, *map(os.fsdecode, untracked)]
