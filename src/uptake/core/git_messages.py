"""What each past commit said, and which files it touched. Nothing here fetches, even for a command."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import NamedTuple

from uptake.core.git import Unreadable, git, git_quickly
from uptake.core.git_refs import cut_off

# The mark tells a message, whatever it says, from the letter that stands before a path.
_SHOW = ("diff-tree", "--stdin", "-r", "-z", "--name-status", "--always", "--format=>%B")
_RENAMES = ("-M", "-l200")  # comparing every added file with every deleted one has no bound
_EXACT_RENAMES = ("-M100%",)  # which git sees without the files' contents


class Described(NamedTuple):
    message: str  # not redacted
    edited: list[str]  # from the repository's root
    renamed: list[tuple[str, str]]  # before and after; also `edited`, unless it only moved


def history_stamp(root: str) -> str:
    """Changes whenever the ancestors of HEAD do, as they also can by a deeper fetch."""
    head = git_quickly(root, ("rev-list", "--max-count=1", "--ignore-missing", "HEAD", "--")).decode()
    return " ".join([head.strip(), *cut_off(root)])


def steps(root: str, limit: int) -> list[str]:
    """The latest ancestors of HEAD, newest first, each as "COMMIT PARENT".

    A merge repeats the work of others. A first commit, or a shallow clone's last, seems to add every file.
    """
    wanted = ("--parents", "--min-parents=1", "--max-parents=1", f"--max-count={limit}", "--ignore-missing")
    return git_quickly(root, ("rev-list", *wanted, "HEAD", "--")).decode().splitlines()


def describe(root: str, asked: Sequence[str]) -> list[Described]:
    """One for each of these steps. `Unreadable` in a clone that lacks their trees."""
    stdin = "".join(f"{step}\n" for step in asked).encode()
    try:
        return _parsed(git(root, *_SHOW, *_RENAMES, stdin=stdin))
    except Unreadable:
        return _parsed(git(root, *_SHOW, *_EXACT_RENAMES, stdin=stdin))


def _parsed(output: bytes) -> list[Described]:
    found: list[Described] = []
    fields = iter(output.split(b"\0")[:-1])
    for field in fields:
        if field.startswith(b">"):
            found.append(Described(field[1:].decode(errors="replace"), [], []))
            continue
        change, path = field.strip(), os.fsdecode(next(fields))
        if change.startswith(b"R"):
            source, path = path, os.fsdecode(next(fields))
            found[-1].renamed.append((source, path))
        if change != b"R100":
            found[-1].edited.append(path)
    return found
