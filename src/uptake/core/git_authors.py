"""Ask git who is who: the person, the team's own history, and the authors of what is not in it yet."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from uptake.core import git_fetch, git_history
from uptake.core.batching import batched
from uptake.core.git import LITERAL, Unreadable, git

_PER_CALL = 100  # keeps a command line short
_TRUNKS = ("main", "master", "trunk", "develop")
_TEAM_REMOTES = ("origin", "upstream")
_LOG = (LITERAL, "log", "--ignore-missing", "--full-history", "--no-follow", "--no-renames", "--no-color")
_HEADER = "--format=%x00%at %P%x09%an <%ae>"
_PLAIN_DIFF = ("-p", "-U0", "--no-ext-diff", "--no-textconv")
_RAW = re.compile(r"^:\d+ \d+ \w+ (\w+) (\w)\t(.*)$", re.MULTILINE)
# Whoever only indents or moves a line has not written it.
_BLAME = ("blame", "-w", "-M", "-C20", "--incremental", "--no-textconv", "--no-ignore-revs-file")
_BLAMED = re.compile(r"^([0-9a-f]{40,64}) \d+ (\d+) (\d+)$.*?^filename ([^\n]*)$", re.MULTILINE | re.DOTALL)


class Written(NamedTuple):
    author: str  # Name <address>, as the commit has it
    at: int
    is_merge: bool


def configured_address(root: str) -> str:
    """That of the person's next commit. Empty if git has not been told one."""
    keys = ("author.email", "user.email")
    named = (git(root, "config", "--get", key, ok=(0, 1)).decode(errors="replace").strip() for key in keys)
    return os.environ.get("GIT_AUTHOR_EMAIL") or next(filter(None, named), os.environ.get("EMAIL", ""))


def configured_name(root: str) -> str:
    return git(root, "config", "--get", "user.name", ok=(0, 1)).decode(errors="replace").strip()


def mailmapped(folder: str, author: str, commit: str | None = None) -> str:
    """By the .mailmap in `folder`, and that of `commit`. Git's own folder has none."""
    blob = ("-c", f"mailmap.blob={commit}:.mailmap" if commit else "mailmap.blob=")
    return git(folder, *blob, "check-mailmap", "--", author).decode(errors="replace").strip()


def trunks(root: str) -> list[str]:
    """The refs of the team's own history: its default branches, here and on its remotes. Not a fork's."""
    listed = git(root, "for-each-ref", "--format=%(refname) %(symref)", "refs/heads", "refs/remotes")
    refs = dict(os.fsdecode(line).partition(" ")[::2] for line in listed.splitlines())
    remotes = [f"refs/remotes/{name}/" for name in _TEAM_REMOTES]
    defaults = [refs.get(f"{remote}HEAD", "").removeprefix(remote) for remote in remotes]
    wanted = (place + name for name in (*defaults, *_TRUNKS) for place in ("refs/heads/", *remotes))
    local = [ref for ref in refs if ref.startswith("refs/heads/")]
    return [ref for ref in dict.fromkeys(wanted) if ref in refs] or (local if len(local) == 1 else [])


def given_up(root: str, commits: Sequence[str]) -> set[str]:
    """Those that no local branch, work tree or trunk has any more, or that git has collected."""
    heads = re.findall(rb"^HEAD (\w+)$", git(root, "worktree", "list", "--porcelain"), re.MULTILINE)
    kept = [*(head.decode() for head in heads), *trunks(root)]
    asked = "".join(f"{commit}\n" for commit in commits).encode()
    args = ("rev-list", "--ignore-missing", "--stdin")
    there = git(root, *args, "--no-walk", stdin=asked).decode().split()
    loose = git(root, *args, "--not", "--branches", *kept, stdin=asked).decode().split()
    return set(commits).difference(set(there).difference(loose))


def line_origins(root: str, path: str) -> dict[int, tuple[str, str]]:
    """For each committed line of a tracked file in the work tree, its commit and the file's path there."""
    ask = partial(git, root, LITERAL, *_BLAME, "--", path)
    output = os.fsdecode(git_fetch.in_full(root, ask, *git_history.needed_to_blame(root, path)))
    return {
        line: (id, path if then.startswith('"') else then)
        for id, first, length, then in _BLAMED.findall(output)
        for line in range(int(first), int(first) + int(length))
        if id.strip("0")
    }


def lines_added(root: str, revisions: Sequence[str], paths: Sequence[str]) -> Iterator[tuple[str, Written]]:
    """Each line, stripped, that one of the commits added to one of the files."""
    for batch in batched(paths, _PER_CALL):
        try:
            diffs = _commits(root, *_PLAIN_DIFF, "--no-merges", *revisions, "--", *batch)
        except Unreadable:  # nothing was copied from the files that a partial clone has never had
            diffs = []
            for id in git(root, *_LOG, "--format=%H", "--no-merges", *revisions, "--", *batch).split():
                with suppress(Unreadable):
                    diffs += _commits(root, *_PLAIN_DIFF, "--no-walk", id.decode(), "--", *batch)
        for written, diff in diffs:
            yield from ((line[1:].strip(), written) for line in diff.split("\n") if line.startswith("+"))


def files_written(root: str, revisions: Sequence[str], folder: str) -> Iterator[tuple[str, Written]]:
    """The id of each version that the commits gave a file in the folder, or the path of one they deleted."""
    ask = partial(_commits, root, "--raw", "--no-abbrev", "--root", "-m", *revisions, "--", folder)
    for written, raw in git_fetch.in_full(root, ask, git_fetch.trees(root, ["--all"])):
        yield from ((path if change == "D" else blob, written) for blob, change, path in _RAW.findall(raw))


def _commits(root: str, *args: str) -> list[tuple[Written, str]]:
    found = []
    for entry in git(root, *_LOG, _HEADER, *args).decode(errors="replace").split("\0")[1:]:
        header, _, rest = entry.partition("\n")
        facts, _, author = header.partition("\t")
        at, _, parents = facts.partition(" ")
        found.append((Written(author, int(at or 0), " " in parents), rest))
    return found
