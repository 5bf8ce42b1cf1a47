"""Ask git, for many commits at a time, which versions of which files they made. No file is read."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple, TypeVar

from uptake.core import git_fetch
from uptake.core.git import LITERAL, Unreadable, git, split_z
from uptake.core.git_fetch import in_full, one_a_line

BATCH_BYTES = 24_000_000  # of blobs: a fraction of a second of git's time

_RAW = ("diff-tree", "--stdin", "-r", "-z", "--raw", "--no-abbrev", "--root", "-c", "--combined-all-paths")
_PLAIN_FILE = "100"  # how its mode begins

T = TypeVar("T")


class Version(NamedTuple):
    path: str
    blob: str


class Edit(NamedTuple):
    """Of one file. A link or a submodule counts as no file."""

    new: Version | None
    olds: tuple[Version, ...]  # in each parent that has it


def ancestry(root: str, tip: str) -> dict[str, list[str]]:
    """Each commit's parents. The oldest is first, and none comes before its parents."""
    ask = partial(git, root, "rev-list", "--parents", "--date-order", "--reverse", tip, "--")
    return {id: parents for id, *parents in map(str.split, in_full(root, ask).decode().splitlines())}


def signatures(root: str, commits: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    """The id, author and message of each."""
    form = ("-z", "--no-walk=unsorted", "--no-notes", "--no-color", "--format=%H %an <%ae>%n%B")
    output = in_full(root, partial(git, root, "log", "--stdin", *form, stdin=one_a_line(commits)))
    for entry in output.decode(errors="replace").split("\0")[:-1]:
        header, _, message = entry.partition("\n")
        id, _, author = header.partition(" ")
        yield id, author, message


def files(root: str, commit: str) -> dict[str, str]:
    """The blob of each plain file."""
    ask = partial(git, root, "ls-tree", "-r", "-z", commit)
    entries = (
        each.partition("\t") for each in split_z(in_full(root, ask, git_fetch.trees_at(root, [commit])))
    )
    return {path: facts.rpartition(" ")[2] for facts, _, path in entries if facts.startswith(_PLAIN_FILE)}


def notes(root: str, ref: str) -> dict[str, str]:
    """The blob of each commit's note."""
    tip = git(root, "rev-parse", "--verify", "--quiet", ref, ok=(0, 1)).decode().strip()
    return {path.replace("/", ""): blob for path, blob in files(root, tip).items()} if tip else {}


def edits(root: str, parents: Mapping[str, Sequence[str]]) -> dict[str, list[Edit]]:
    """By commit. A rename is a deletion and an addition. A merge has the files that no parent has so."""
    ask = partial(git, root, *_RAW, "--no-renames", stdin=one_a_line(parents))
    trees = git_fetch.trees_at(root, list({*parents, *(id for ids in parents.values() for id in ids)}))
    return _edits(in_full(root, ask, trees))


def renamed_in_merge(root: str, merge: str, parents: Sequence[str], endings: Iterable[str]) -> list[Edit]:
    """Its edits of the files with these endings, under the names that each parent has for them."""
    pathspecs = [f"*{ending}" for ending in endings]
    ask = partial(git, root, *_RAW, "--find-renames", "--", *pathspecs, stdin=one_a_line([merge]))

    def lacking() -> list[str]:
        sides = (each for commit in (merge, *parents) for each in files(root, commit).items())
        return git_fetch.not_here(root, (blob for path, blob in sides if path.endswith(tuple(endings))))

    return _edits(in_full(root, ask, lacking)).get(merge, [])


def earlier_versions(root: str, commits: Sequence[str], path: str, limit: int) -> list[Version]:
    """The latest that a file has had up to these commits, newest first."""
    form = (
        "-z",
        "--raw",
        "--no-abbrev",
        "--root",
        "--no-renames",
        "--no-follow",
        "--no-color",
        "--format=%H",
    )
    ask = partial(git, root, LITERAL, "log", *form, "--no-notes", f"-{limit}", *commits, "--", path)
    found = _edits(in_full(root, ask, git_fetch.trees(root, commits)))
    return [edit.new for each in found.values() for edit in each if edit.new]


def sizes(root: str, blobs: Iterable[str]) -> dict[str, int]:
    """A partial clone fetches those that it lacks. Any that cannot be had is left out, with a warning."""
    wanted = list(dict.fromkeys(blobs))
    found: dict[str, int] = {}
    if not wanted:
        return found
    is_partial = bool(git_fetch.promisors(root))

    def ask() -> None:
        # In a partial clone, git would stop at the first that is missing.
        lacking = set(git_fetch.not_here(root, wanted)) if is_partial else set()
        asked = one_a_line(id for id in wanted if id not in lacking)
        listed = git(root, "cat-file", "--batch-check=%(objectname) %(objectsize)", stdin=asked)
        answers = map(str.split, listed.decode().splitlines())
        found.update((id, int(size)) for id, size in answers if size.isdigit())
        if len(found) < len(wanted):
            raise Unreadable("a file is missing")

    with suppress(Unreadable):
        in_full(root, ask, partial(git_fetch.not_here, root, wanted))
    return found


def by_size(sized: Mapping[T, int]) -> Iterator[list[T]]:
    """In order, in batches that are quick to read and fit in memory."""
    batch: list[T] = []
    held = 0
    for each, size in sized.items():
        if batch and held + size > BATCH_BYTES:
            yield batch
            batch, held = [], 0
        batch.append(each)
        held += size
    if batch:
        yield batch


def _edits(output: bytes) -> dict[str, list[Edit]]:
    """Git's raw format, with one colon for each parent."""
    found: dict[str, list[Edit]] = {}
    fields, commit = iter(os.fsdecode(output).split("\0")[:-1]), ""
    for entry in fields:
        if not (parents := entry.count(":")):
            commit = entry
            continue
        facts, sides = entry.lstrip("\n:").split(), parents + 1
        paths = [next(fields) for _ in range(sides)] if parents > 1 else [next(fields)] * sides
        *olds, new = (
            Version(path, blob) if mode.startswith(_PLAIN_FILE) else None
            for mode, blob, path in zip(facts, facts[sides:], paths, strict=False)
        )
        if new not in olds:  # more than its mode has changed
            found.setdefault(commit, []).append(Edit(new, tuple(filter(None, olds))))
    return found
