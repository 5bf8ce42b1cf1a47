"""A temporary copy of the work tree, in which tests may do as they like."""

from __future__ import annotations

import codecs
import os
import shutil
import stat
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import pathspec

from uptake.core import git_files
from uptake.core.errors import UptakeError
from uptake.core.files import read_bytes
from uptake.core.git_history import changed_paths
from uptake.core.git_status import status
from uptake.core.paths import is_private

MAX_IGNORED_BYTES, MAX_IGNORED_FILES = 200_000_000, 20_000  # in one ignored file or folder

_CACHES = (".git", "__pycache__", ".tox", ".nox")
_PACKAGE_CACHES = (".cache", ".vite", ".vite-temp", ".vitest", ".tmp")


@dataclass
class Copy:
    original: str
    root: str
    private: Sequence[str]  # the person's own patterns
    linked: Sequence[str]
    left_out: list[str] = field(default_factory=list)  # what the tests may turn out to need
    _skipped: set[str] = field(default_factory=set)
    _ignored: set[str] = field(default_factory=set)
    _written_at: float = 0

    def fill(self, commit: str | None) -> None:
        """With the work tree's files, or with those of `commit` and the work tree's dependencies."""
        head, dirty = status(self.original)
        if commit:
            self._skipped = {*dirty, *changed_paths(self.original, head, commit)}
        self._ignored = git_files.ignored(self.original)
        # Its own repository, on borrowed objects: tests may ask git things, and cannot reach the real one.
        git_files.clone_without_files(self.original, self.root, commit or head)
        self._copy_folder("", pathspec.GitIgnoreSpec.from_lines(self.linked))
        if commit:
            self._check_out(self._skipped.intersection(changed_paths(self.original, None, commit)))

    def _check_out(self, paths: set[str]) -> None:
        wanted = sorted(path for path in paths if not is_private(path, self.private))
        self.left_out += sorted(paths.difference(wanted))
        git_files.check_out(self.root, wanted)
        for path in wanted:
            if (link := Path(self.root, path)).is_symlink():
                target = os.readlink(link)
                link.unlink()
                self._relink(path, target)

    def _copy_folder(self, folder: str, linked: pathspec.GitIgnoreSpec) -> None:
        for entry in list(os.scandir(os.path.join(self.original, folder))):
            path, is_folder = folder + entry.name, entry.is_dir(follow_symlinks=False)
            target = os.path.join(self.root, path)
            if entry.name in _CACHES or entry.path == os.path.dirname(self.root):
                continue
            try:
                is_linked = linked.match_file(f"{path}/" if is_folder else path)
                if is_linked or (is_folder and _is_environment(entry.path)):
                    os.symlink(entry.path, target)
                elif is_folder and entry.name == "node_modules":
                    self._link_packages(path)
                elif _is_cache(entry.path) if is_folder else path in self._skipped:
                    continue
                elif not is_folder and is_private(path, self.private):
                    self.left_out.append(path)
                elif entry.is_symlink():
                    self._relink(path, os.readlink(entry.path))
                elif path in self._ignored and _is_large(entry.path):
                    self.left_out.append(path)
                elif is_folder:
                    os.mkdir(target)
                    self._copy_folder(f"{path}/", linked)
                elif entry.is_file():  # and not a socket or a pipe
                    shutil.copy2(entry.path, target)
            except (PermissionError, FileNotFoundError):
                self.left_out.append(path)

    def _link_packages(self, folder: str) -> None:
        """One link for each, so that a workspace's own packages lead to the copy, and caches stay in it."""
        os.mkdir(os.path.join(self.root, folder))
        for entry in list(os.scandir(os.path.join(self.original, folder))):
            path = f"{folder}/{entry.name}"
            if entry.is_symlink():
                self._relink(path, os.readlink(entry.path))
            elif entry.is_dir() and (entry.name.startswith("@") or entry.name == ".bin"):
                self._link_packages(path)
            elif entry.name not in _PACKAGE_CACHES:
                os.symlink(entry.path, os.path.join(self.root, path))

    def _relink(self, path: str, target: str) -> None:
        """A link into the work tree now leads into the copy. Any other leads where it did."""
        full = Path(os.path.realpath(os.path.join(self.original, os.path.dirname(path), target)))
        if full.is_relative_to(self.original):
            full = self.root / full.relative_to(self.original)
        os.symlink(full, os.path.join(self.root, path))

    def has_line(self, path: str, number: int, text: str) -> bool:
        """False too for a file behind a link, which is not ours to change."""
        lines = (read_bytes(self.root, path) or b"").removeprefix(codecs.BOM_UTF8).split(b"\n")
        return number <= len(lines) and lines[number - 1].removesuffix(b"\r") == text.encode()

    @contextmanager
    def edited(self, path: str, above: int, replaced: int, text: str) -> Iterator[None]:
        """With `text` in place of `replaced` lines, below the first `above`."""
        before = self._read(path)
        mark = codecs.BOM_UTF8 if before.startswith(codecs.BOM_UTF8) else b""
        lines = before.removeprefix(mark).split(b"\n")
        lines[above : above + replaced] = [text.encode() + (b"\r" if lines[0].endswith(b"\r") else b"")]
        self._write(path, mark + b"\n".join(lines))
        yield
        self._write(path, before)

    def _read(self, path: str) -> bytes:
        data = read_bytes(self.root, path)
        if data is None:
            raise UptakeError(
                "tests_unsteady", f"The tests removed the copy of {path}.", "Check tests.command."
            )
        return data

    def _write(self, path: str, data: bytes) -> None:
        self._read(path)  # we are outside the sandbox, and must follow no link that a run has left
        file = Path(self.root, path)
        mode = stat.S_IMODE(file.stat().st_mode)
        file.unlink()  # it may be read-only
        file.write_bytes(data)
        file.chmod(mode)
        # Bytecode and build caches go by size and whole seconds, which two versions could share.
        self._written_at = max(time.time(), self._written_at) + 1
        os.utime(file, (self._written_at, self._written_at))


def _is_cache(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, "CACHEDIR.TAG"))


def _is_environment(folder: str) -> bool:
    return any(os.path.exists(os.path.join(folder, mark)) for mark in ("pyvenv.cfg", "conda-meta"))


def _is_large(path: str) -> bool:
    size, files = os.lstat(path).st_size, 0
    for at, folders, names in os.walk(path):
        # What is linked costs nothing.
        folders[:] = [f for f in folders if f != "node_modules" and not _is_environment(os.path.join(at, f))]
        size += sum(os.lstat(os.path.join(at, name)).st_size for name in names)
        files += len(names)
        if size > MAX_IGNORED_BYTES or files > MAX_IGNORED_FILES:
            return True
    return size > MAX_IGNORED_BYTES
