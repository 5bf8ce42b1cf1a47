"""Ask git about files: which there are, what they hold, and where some text stands."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial

from uptake.core import git_fetch, git_history
from uptake.core.batching import batched
from uptake.core.files import MAX_SOURCE_BYTES, decoded, read_bytes, source_bytes, write_whole
from uptake.core.git import LITERAL, Unreadable, git, read_blob, split_z
from uptake.core.git_fetch import Need, in_full
from uptake.core.git_refs import cut_off
from uptake.core.notebook_outputs import without_outputs
from uptake.core.notebooks import ENDING, MAX_NOTEBOOK_BYTES, is_notebook, is_notebook_json
from uptake.core.repo import is_sparse, require_repo

_PATHS_PER_CALL = 100  # keeps a command line short
_BYTES_PER_CALL = 20_000_000
_SHA256_LENGTH = 64
_REGULAR_FILE = ("100644", "100755")
_GENERATED = ("linguist-generated", "linguist-vendored")
_EXCLUDED = ":(exclude"
_GREP = ("grep", "-z", "--no-color", "--no-recurse-submodules")

SPARSE = "Files outside this sparse checkout are left out. `git sparse-checkout add` gets them."

# Pathspecs that leave out what `marked_generated` finds.
NOT_GENERATED = [f":(exclude,attr:{mark}{value})" for mark in _GENERATED for value in ("", "=true")]


def files_at(root: str, commit: str, path: str) -> list[str]:
    """Those at or under `path`."""
    ask = partial(git, root, LITERAL, "ls-tree", "-r", "-z", "--name-only", commit, "--", path)
    return split_z(in_full(root, ask, git_fetch.trees_at(root, [commit])))


def ignored(root: str) -> set[str]:
    """A folder that is ignored whole stands for its files."""
    listed = git(root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return {path.rstrip("/") for path in split_z(listed)}


def left_out(root: str, folder: str = ".") -> set[str]:
    """The files of a folder that a sparse checkout leaves out."""
    listed = split_z(git(root, "ls-files", "-tz", "--", folder)) if is_sparse(root) else []
    skipped = (entry[2:] for entry in listed if entry.startswith("S "))
    return {path for path in skipped if not os.path.lexists(os.path.join(root, path))}


def staged(root: str, folder: str) -> list[str]:
    """The files that the next commit would add or change."""
    options = ("--cached", "--name-only", "-z", "--no-renames", "--diff-filter=AM")
    return split_z(git(root, "diff", *options, "--", folder))


def stage(root: str, paths: Sequence[str]) -> None:
    """As they are on the disk, or as deleted."""
    if paths:
        git(root, "update-index", "--add", "--remove", "-z", "--stdin", stdin=_joined(paths))


def warn_if_sparse(root: str, folder: str) -> None:
    """For a command that reads only the files on the disk."""
    if left_out(root, folder):
        git_fetch.warn(SPARSE)


def marked_generated(root: str, paths: Sequence[str]) -> set[str]:
    """Those that .gitattributes calls generated or vendored."""
    fields = split_z(git(root, "check-attr", "-z", "--stdin", *_GENERATED, stdin=_joined(paths)))
    return {path for path, value in zip(fields[::3], fields[2::3], strict=True) if value in ("set", "true")}


def bytes_at(root: str, commit: str, paths: Sequence[str], most: int) -> dict[str, bytes | None]:
    """Of those `paths` that the commit has; None for a link, or over `most` bytes.

    Of a notebook they are its script's, and None if it is invalid or goes by another name.
    """

    def listed(*options: str) -> Iterator[tuple[str, list[str]]]:
        for batch in batched(paths, _PATHS_PER_CALL):
            for entry in split_z(git(root, LITERAL, "ls-tree", "-z", *options, commit, "--", *batch)):
                facts, _, path = entry.partition("\t")
                yield path, facts.split()

    def read() -> dict[str, bytes | None]:
        entries = dict(listed("-l"))
        files = {path: facts[2:] for path, facts in entries.items() if facts[0] in _REGULAR_FILE}
        # A blob that cannot be read has no size. It is asked for all the same, so that it fails.
        sized = {path: (id, int(size) if size.isdigit() else 0) for path, (id, size) in files.items()}
        plain = {path: id for path, (id, size) in sized.items() if size <= most and not is_notebook(path)}
        scripts = _scripts(root, dict(each for path, each in sized.items() if is_notebook(path)))
        held = zip(plain, _blobs(root, list(plain.values())), strict=True)
        return {
            **dict.fromkeys(entries),
            **{path: data for path, data in held if not is_notebook_json(data)},
            **{path: scripts[id] for path, (id, _) in sized.items() if is_notebook(path)},
        }

    def lacking() -> list[str]:
        return git_fetch.not_here(root, (id for _, (_, kind, id) in listed() if kind == "blob"))

    return in_full(root, read, git_fetch.trees_at(root, [commit]), lacking)


def blobs(root: str, ids: Sequence[str]) -> list[bytes]:
    """In the order given. Not redacted."""
    return in_full(root, partial(_blobs, root, ids), partial(git_fetch.not_here, root, ids))


def notebook_scripts(root: str, ids: Sequence[str]) -> dict[str, bytes | None]:
    """By the id of each notebook's blob. Not redacted, and None for one that is invalid or too large."""

    def read() -> dict[str, bytes | None]:
        asked = git_fetch.one_a_line(ids)
        sizes = git(root, "cat-file", "--batch-check=%(objectsize)", stdin=asked).splitlines() if ids else []
        pairs = zip(ids, sizes, strict=True)
        return _scripts(root, {id: int(size) if size.isdigit() else 0 for id, size in pairs})

    return in_full(root, read, partial(git_fetch.not_here, root, ids))


def _scripts(root: str, sizes: Mapping[str, int]) -> dict[str, bytes | None]:
    """Small ones a few at a time, and large ones in pieces, so that outputs never fill the memory."""
    found: dict[str, bytes | None] = dict.fromkeys(sizes)
    batches: list[list[str]] = [[]]
    held = 0
    for id in (id for id, size in sizes.items() if MAX_SOURCE_BYTES < size <= MAX_NOTEBOOK_BYTES):
        found[id] = source_bytes(ENDING, read_blob(root, id, without_outputs))
    for id in (id for id, size in sizes.items() if size <= MAX_SOURCE_BYTES):
        if (held := held + sizes[id]) > _BYTES_PER_CALL:
            batches.append([])
            held = sizes[id]
        batches[-1].append(id)
    for batch in batches:
        found |= {id: source_bytes(ENDING, data) for id, data in zip(batch, _blobs(root, batch), strict=True)}
    return found


def _blobs(root: str, ids: Sequence[str]) -> list[bytes]:
    output = git(root, "cat-file", "--batch", stdin=git_fetch.one_a_line(ids)) if ids else b""
    found, at = [], 0
    for id in ids:
        start = output.index(b"\n", at) + 1
        if not (size := output[at:start].split()[-1]).isdigit():
            raise Unreadable(f"{id} is missing")
        at = start + int(size) + 1
        found.append(output[start : at - 1])
    return found


def fetch_versions(root: str, commits: Sequence[str], path: str) -> None:
    """Saves a partial clone from fetching them one at a time."""
    for need in _needs(root, commits, [f":(literal){path}"]):
        git_fetch.fetch(root, need)


def ids_at(root: str, commits: Sequence[str], path: str) -> list[str | None]:
    """The id of a file or folder in each of the commits. `path` has no line break."""
    asked = git_fetch.one_a_line(f"{commit}:{path.rstrip('/')}" for commit in commits)
    ask = partial(git, root, "cat-file", "--batch-check=%(objectname)", stdin=asked)
    answers = in_full(root, ask, *_needs(root, commits, [f":(literal){path}"])).split(b"\n")
    return [answer.decode() if answer.isalnum() else None for answer in answers[:-1]]


def ids_now(root: str, paths: Sequence[str]) -> list[str]:
    """The ids that the files would get in a commit."""
    batches = (git(root, "hash-object", "--", *batch) for batch in batched(paths, _PATHS_PER_CALL))
    return [id for batch in batches for id in batch.decode().split()]


def files_with_word(root: str, commit: str | None, word: str, pathspecs: Sequence[str]) -> list[str]:
    """In a commit, or with None in the work tree, with what a sparse checkout leaves out of it."""

    def having(*args: str, among: Sequence[str]) -> list[str]:
        hits = split_z(_search(root, commit, ("-l", "-F", "-e", word, *args), among))
        return [hit.removeprefix(f"{commit}:") for hit in hits] if commit else hits

    hits = having("-w", among=[*pathspecs, f":(exclude,icase)*{ENDING}"])
    # In a notebook, git can only tell where to look: the word may be in an output, or follow a `\n`.
    if notebooks := [each for each in pathspecs if is_notebook(each) and not each.startswith(_EXCLUDED)]:
        likely = having(among=[*notebooks, *(each for each in pathspecs if each.startswith(_EXCLUDED))])
        either = "|".join(map(re.escape, word.split("\n")))
        hits += dict(_matches_in_notebooks(root, commit, either, likely))
    if not commit and (absent := left_out(root)):
        hits += sorted(absent.intersection(files_with_word(root, "HEAD", word, pathspecs)))
    return hits


def files_mentioning(root: str, texts: Sequence[str]) -> list[str]:
    """The tracked files that have one of the texts, in any case."""
    return split_z(git(root, *_GREP, "-IliF", *(f"-e{text}" for text in texts), ok=(0, 1)))


def word_matches(
    root: str, commit: str | None, pattern: str, paths: Sequence[str]
) -> Iterator[tuple[str, str]]:
    """The path and text of each whole-word match of an extended regular expression."""
    args = ("-o", "-w", "-E", "--no-line-number", "--no-column", "-e", pattern)
    yield from _matches_in_notebooks(root, commit, pattern, list(filter(is_notebook, paths)))
    for batch in batched((path for path in paths if not is_notebook(path)), _PATHS_PER_CALL):
        output = _search(root, commit, args, [f":(literal){path}" for path in batch])
        for line in output.decode(errors="replace").split("\n"):
            place, _, match = line.partition("\0")
            if (path := place.removeprefix(f"{commit}:")) in batch:
                yield path, match
    if not commit and (absent := left_out(root).intersection(paths)):
        yield from word_matches(root, "HEAD", pattern, sorted(absent))


def _matches_in_notebooks(
    root: str, commit: str | None, pattern: str, paths: Sequence[str]
) -> Iterator[tuple[str, str]]:
    scripts = {} if commit else {path: read_bytes(root, path) for path in paths}
    if commit and paths:
        with suppress(Unreadable):
            scripts = bytes_at(root, commit, paths, MAX_SOURCE_BYTES)
    for path, script in scripts.items():
        for match in re.finditer(rf"(?<!\w)(?:{pattern})(?!\w)", decoded(script or b"")):
            yield path, match[0]


def _search(root: str, commit: str | None, args: Sequence[str], pathspecs: Sequence[str]) -> bytes:
    """Nothing, with a warning, if the commit's files cannot be had. No search is cached."""
    # As text, since .gitattributes may call a source file binary.
    ask = partial(git, root, *_GREP, "--text", *args, commit or "--untracked", "--", *pathspecs, ok=(0, 1))
    if commit is None:
        return ask()
    with suppress(Unreadable):
        return in_full(root, ask, *_needs(root, [commit], pathspecs))
    return b""


def _needs(root: str, commits: Sequence[str], pathspecs: Sequence[str]) -> tuple[Need, Need]:
    return git_fetch.trees_at(root, commits), git_fetch.files(root, commits, pathspecs)


def clone_without_files(root: str, target: str, commit: str | None) -> None:
    """A repository at `commit` that borrows the objects of `root`, and has no remote by which to reach it."""
    if commit:
        for need in git_history.needed_to_compare(root, "HEAD", commit):
            git_fetch.fetch(root, need)
    # Not `git clone --shared`, which copies a shallow clone, and so fails if that is also partial.
    hash = "sha256" if len(commit or "") == _SHA256_LENGTH else "sha1"
    git(root, "init", "-q", "--template=", target, env={"GIT_DEFAULT_HASH": hash})
    lender, borrower = require_repo(root).common, os.path.join(target, ".git")
    objects = git_fetch.one_a_line([os.path.join(lender, "objects")])
    write_whole(os.path.join(borrower, "objects", "info", "alternates"), objects)
    if ends := cut_off(root):
        write_whole(os.path.join(borrower, "shallow"), git_fetch.one_a_line(ends))
    if commit:
        # A build may take its version from the tags.
        form = "--format=create %(refname) %(objectname)"
        git(target, "update-ref", "--stdin", stdin=git(root, "for-each-ref", form, "refs/heads", "refs/tags"))
        git(target, "update-ref", "--no-deref", "HEAD", commit)
        git(target, "read-tree", commit)


def check_out(root: str, paths: Sequence[str]) -> None:
    """Overwrite these files with the index's. Only for a clone of uptake's own."""
    git(root, "checkout-index", "--force", "-z", "--stdin", stdin=_joined(paths))


def _joined(paths: Sequence[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)
