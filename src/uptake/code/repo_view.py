"""One look at a work tree and its history. Each fact is fetched once, and only if it is needed."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cached_property

from uptake.core.files import changed_at, read_bytes, source_text
from uptake.core.git import git, split_z, status
from uptake.core.ids import fingerprint
from uptake.core.paths import is_private
from uptake.core.plain_text import storable


class RepoView:
    def __init__(self, root: str, ignore: Sequence[str]) -> None:
        self.root, self.ignore = root, ignore
        self._answers: dict[tuple[str, ...], bytes] = {}
        self._texts: dict[tuple[str | None, str], str | None] = {}
        self._fingerprints: dict[str, str | None] = {}

    def git(self, *args: str) -> bytes:
        """What git prints, which is nothing if it fails: a cited commit may be gone."""
        if args not in self._answers:
            self._answers[args] = git(self.root, "--literal-pathspecs", *args, check=False)
        return self._answers[args]

    def words(self, *args: str) -> list[str]:
        return os.fsdecode(self.git(*args)).split()

    def may_read(self, path: str) -> bool:
        return not is_private(path, self.ignore) and storable(path) == path

    def data(self, path: str) -> bytes | None:
        return read_bytes(self.root, path) if self.may_read(path) else None

    def text(self, path: str, commit: str | None = None) -> str | None:
        """Redacted, from the work tree or a commit."""
        if (commit, path) not in self._texts and self.may_read(path):
            if commit:
                from uptake.code.history import read_at

                self._texts[commit, path] = read_at(self.root, commit, [path]).get(path)
            else:
                data = self.data(path)
                self._texts[None, path] = source_text(data)
                self._fingerprints[path] = None if data is None else fingerprint(data)
        return self._texts.get((commit, path))

    def fingerprint(self, path: str) -> str | None:
        """Of the very bytes that `text` gave, so that an edit made meanwhile is noticed."""
        self.text(path)
        return self._fingerprints.get(path)

    def exists(self, path: str) -> bool:
        return os.path.lexists(os.path.join(self.root, path))

    def files_in(self, folder: str) -> list[str]:
        """Without those that git ignores: caches outlive the code that they came from."""
        listed = split_z(self.git("ls-files", "-z", "-co", "--exclude-standard", "--", folder))
        return sorted(path for path in listed if storable(path) == path and self.exists(path))

    def files_at(self, commit: str, path: str) -> list[str]:
        return split_z(self.git("ls-tree", "-r", "-z", "--name-only", commit, "--", path))

    def known_commit(self, name: str | None) -> str | None:
        found = name and self.words("rev-parse", "--verify", "-q", "--end-of-options", f"{name}^{{commit}}")
        return found[0] if found else None

    def changed_since(self, commit: str | None) -> list[str]:
        """The paths that may differ from `commit`, uncommitted ones first. With no commit, all of them."""
        if commit and self.head:
            listed = self.git("diff-tree", "-r", "-z", "--name-only", "--no-renames", commit, self.head)
        else:
            listed = self.git("ls-files", "-z")
        return list(dict.fromkeys(self.dirty + split_z(listed)))

    @cached_property
    def head(self) -> str | None:
        return self.known_commit("HEAD")

    @cached_property
    def dirty(self) -> list[str]:
        return status(self.root)[1]

    @cached_property
    def tips(self) -> list[tuple[str, str]]:
        """The commit and full name of each branch that is not merged here, and of the stash. Newest first."""
        unmerged = [f"--no-merged={self.head}"] if self.head else []
        form = ("--sort=-committerdate", "--format=%(objectname) %(refname)")
        listed = self.words("for-each-ref", *form, *unmerged, "refs/heads", "refs/remotes", "refs/stash")
        return list(zip(listed[::2], listed[1::2], strict=True))

    @cached_property
    def other_worktrees(self) -> list[RepoView]:
        lines = os.fsdecode(self.git("worktree", "list", "--porcelain")).split("\n")
        roots = (os.path.realpath(line.partition(" ")[2]) for line in lines if line.startswith("worktree "))
        return [RepoView(root, self.ignore) for root in roots if root != self.root and os.path.isdir(root)]

    @cached_property
    def mark(self) -> str:
        """Changes whenever missing code could have come back, here or on another branch."""
        facts: list[object] = [self.head, self.tips, list(self.ignore)]
        for path in self.dirty:
            try:
                info = os.lstat(os.path.join(self.root, path))
                facts.append((path, info.st_size, changed_at(info)))
            except OSError:
                facts.append(path)
        return fingerprint(ascii(facts).encode())
