"""Ask git about files: which there are, what they hold, and where some text stands."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from uptake.core.batching import batched
from uptake.core.git import LITERAL, git, split_z

_PATHS_PER_CALL = 100  # keeps a command line short
_REGULAR_FILE = ("100644", "100755")
_GENERATED = ("linguist-generated", "linguist-vendored")
_GREP = ("grep", "-z", "-I", "--no-color", "--no-recurse-submodules")

# Pathspecs that leave out what `marked_generated` finds.
NOT_GENERATED = [f":(exclude,attr:{mark}{value})" for mark in _GENERATED for value in ("", "=true")]


def files_at(root: str, commit: str, path: str) -> list[str]:
    """Those at or under `path`."""
    return split_z(git(root, LITERAL, "ls-tree", "-r", "-z", "--name-only", commit, "--", path, past=True))


def ignored(root: str) -> set[str]:
    """A folder that is ignored whole stands for its files."""
    listed = git(root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return {path.rstrip("/") for path in split_z(listed)}


def left_out(root: str, folder: str) -> set[str]:
    """The files of a folder that a sparse checkout leaves out."""
    listed = split_z(git(root, "ls-files", "-tz", "--", folder))
    return {entry[2:] for entry in listed if entry.startswith("S ")}


def marked_generated(root: str, paths: Sequence[str]) -> set[str]:
    """Those that .gitattributes calls generated or vendored."""
    fields = split_z(git(root, "check-attr", "-z", "--stdin", *_GENERATED, stdin=_joined(paths)))
    return {path for path, value in zip(fields[::3], fields[2::3], strict=True) if value in ("set", "true")}


def bytes_at(
    root: str, commit: str, paths: Sequence[str], most: int, past: bool = False
) -> dict[str, bytes | None]:
    """Of those `paths` that the commit has; None for a link, or over `most` bytes. See `git` for `past`."""
    found: dict[str, bytes | None] = {}
    wanted: dict[str, str] = {}
    for batch in batched(paths, _PATHS_PER_CALL):
        for entry in split_z(git(root, LITERAL, "ls-tree", "-z", "-l", commit, "--", *batch, past=past)):
            facts, _, path = entry.partition("\t")
            mode, _, blob, size = facts.split()
            found[path] = None
            if mode in _REGULAR_FILE and size.isdigit() and int(size) <= most:
                wanted[path] = blob
    if wanted:
        output, at = git(root, "cat-file", "--batch", stdin="\n".join(wanted.values()).encode()), 0
        for path in wanted:
            start = output.index(b"\n", at) + 1
            at = start + int(output[at:start].split()[2]) + 1
            found[path] = output[start : at - 1]
    return found


def ids_at(root: str, commits: Sequence[str], path: str) -> list[str | None]:
    """The id of a file or folder in each of the commits. `path` has no line break."""
    asked = "".join(f"{commit}:{path.rstrip('/')}\n" for commit in commits)
    answers = git(root, "cat-file", "--batch-check=%(objectname)", stdin=os.fsencode(asked)).split(b"\n")
    return [answer.decode() if answer.isalnum() else None for answer in answers[:-1]]


def ids_now(root: str, paths: Sequence[str]) -> list[str]:
    """The ids that the files would get in a commit."""
    batches = (git(root, "hash-object", "--", *batch) for batch in batched(paths, _PATHS_PER_CALL))
    return [id for batch in batches for id in batch.decode().split()]


def files_with_word(root: str, commit: str | None, word: str, pathspecs: Sequence[str]) -> list[str]:
    """In a commit, or with None in the work tree."""
    args = ("-l", "-w", "-F", "-e", word, commit or "--untracked", "--", *pathspecs)
    hits = split_z(git(root, *_GREP, *args, ok=(0, 1), past=bool(commit)))
    return [hit.removeprefix(f"{commit}:") for hit in hits]


def files_mentioning(root: str, texts: Sequence[str]) -> list[str]:
    """The tracked files that have one of the texts, in any case."""
    return split_z(git(root, *_GREP, "-liF", *(f"-e{text}" for text in texts), ok=(0, 1)))


def word_matches(
    root: str, commit: str | None, pattern: str, paths: Sequence[str]
) -> Iterator[tuple[str, str]]:
    """The path and text of each whole-word match of an extended regular expression."""
    args = ("-o", "-w", "-E", "--no-line-number", "--no-column", "-e", pattern, commit or "--untracked")
    for batch in batched(paths, _PATHS_PER_CALL):
        output = git(root, LITERAL, *_GREP, *args, "--", *batch, ok=(0, 1), past=bool(commit))
        for line in output.decode(errors="replace").split("\n"):
            place, _, match = line.partition("\0")
            if (path := place.removeprefix(f"{commit}:")) in batch:
                yield path, match


def clone_without_files(root: str, target: str, commit: str | None) -> None:
    """A repository at `commit` that borrows the objects of `root`, and has no remote by which to reach it."""
    git(root, "clone", "-q", "--shared", "--no-checkout", "--template=", "--origin=origin", ".", target)
    git(target, "remote", "remove", "origin")
    if commit:
        git(target, "update-ref", "--no-deref", "HEAD", commit)
        git(target, "read-tree", commit)


def check_out(root: str, paths: Sequence[str]) -> None:
    """Overwrite these files with the index's. Only for a clone of uptake's own."""
    git(root, "checkout-index", "--force", "-z", "--stdin", stdin=_joined(paths))


def _joined(paths: Sequence[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)
