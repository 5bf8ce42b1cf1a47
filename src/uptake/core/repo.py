"""Find a git work tree and uptake's places in it, without starting git."""

from __future__ import annotations

import os

from uptake.core.errors import UptakeError
from uptake.core.record import Record

SHARED_FOLDER = ".uptake"
LESSONS_FOLDER = f"{SHARED_FOLDER}/lessons"


class Repo(Record):
    root: str  # of this work tree
    common: str  # git's folder, shared by all work trees

    @property
    def main_root(self) -> str:
        """The main checkout. A bare repository or a submodule has none apart from this one."""
        parent, name = os.path.split(self.common)
        return parent if name == ".git" else self.root

    @property
    def home(self) -> str:
        """The private folder: the store, local settings, backups and logs."""
        return os.path.join(self.common, "uptake")

    @property
    def shared_root(self) -> str:
        """The work tree whose `.uptake/` applies here. One with only lessons does not count."""
        folder = os.path.join(self.root, SHARED_FOLDER)
        return self.root if os.path.isdir(folder) and os.listdir(folder) != ["lessons"] else self.main_root

    def private(self, *names: str) -> str:
        return os.path.join(self.home, *names)

    def shared(self, *names: str) -> str:
        return os.path.join(self.shared_root, SHARED_FOLDER, *names)

    def relative(self, path: str) -> str | None:
        """`path` from the root, with forward slashes, or None if it is outside."""
        inside = os.path.realpath(path)
        if not inside.startswith(os.path.join(self.root, "")):
            return None
        return inside[len(self.root) :].lstrip(os.sep).replace(os.sep, "/")


def find_repo(start: str) -> Repo | None:
    try:
        folder = os.path.realpath(start)
    except (FileNotFoundError, ValueError):  # the current folder was removed, or no path can be so named
        return None
    while True:
        git_dir = git_folder(folder)
        if os.path.exists(os.path.join(git_dir, "HEAD")):
            pointer = os.path.join(git_dir, "commondir")
            return Repo(root=folder, common=_follow(pointer, "") if os.path.exists(pointer) else git_dir)
        folder, name = os.path.split(folder)
        if not name:
            return None


def require_repo(start: str) -> Repo:
    repo = find_repo(start)
    if repo is None:
        raise UptakeError(
            "no_repository",
            "This is not a git repository.",
            "Run this inside one. `uptake` alone works from any folder.",
        )
    return repo


def git_folder(root: str) -> str:
    """That of this work tree alone, with its HEAD and index."""
    marker = os.path.join(root, ".git")
    return _follow(marker, "gitdir: ") if os.path.isfile(marker) else marker


def is_sparse(root: str) -> bool:
    """Whether this work tree may leave out some tracked files."""
    return os.path.exists(os.path.join(git_folder(root), "info", "sparse-checkout"))


def stash_commits(root: str) -> list[str]:
    """Oldest first. Each can still be read after it has been popped."""
    repo = find_repo(root)
    if repo is None or not os.path.isfile(log := os.path.join(repo.common, "logs", "refs", "stash")):
        return []  # or git keeps its refs in a table, which the worker asks it for
    with open(log, "rb") as file:
        return [fields[1].decode() for line in file if len(fields := line.split()) > 1]


def _follow(pointer: str, prefix: str) -> str:
    with open(pointer, "rb") as file:
        target = os.fsdecode(file.read()).rstrip("\r\n").removeprefix(prefix)
    return os.path.realpath(os.path.join(os.path.dirname(pointer), target))
