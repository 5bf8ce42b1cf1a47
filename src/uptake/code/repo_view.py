"""One look at a work tree and its history. Each fact is fetched once, and only if it is needed."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, ParamSpec, TypeVar

from uptake.core import git, git_fetch, git_files, git_history, git_refs, git_status, submodules
from uptake.core.files import MAX_SOURCE_BYTES, changed_at, read_bytes, source_text
from uptake.core.ids import fingerprint
from uptake.core.paths import may_read
from uptake.core.plain_text import storable

if TYPE_CHECKING:
    from uptake.code.symbols import Symbol

P = ParamSpec("P")
T = TypeVar("T")


class RepoView:
    """Wherever a method takes a commit, None is the work tree. A private file is never read.

    A file that a sparse checkout leaves out counts as there, with the text that it has in HEAD.

    What git cannot read of the past is left out, and a command warns of it. `gaps` then goes up, and
    nothing that was worked out meanwhile may be kept.
    """

    def __init__(self, root: str, ignore: Sequence[str]) -> None:
        self.root, self.ignore = root, ignore
        self.gaps = 0
        self._texts: dict[tuple[str | None, str], str | None] = {}
        self._absent: set[tuple[str | None, str]] = set()
        self._fingerprints: dict[str, str | None] = {}
        self.commit_named = cache(partial(git_refs.commit_named, root))
        self.merge_base = cache(partial(git_refs.merge_base, root))
        self.changed_paths = self._of_the_past(partial(git_history.changed_paths, root))
        self.edits_between = self._of_the_past(partial(git_history.edits_between, root))
        self.log = self._of_the_past(partial(git_history.log, root))
        self.ids_at = self._of_the_past(partial(git_files.ids_at, root))
        self._files_at = self._of_the_past(partial(git_files.files_at, root))
        self._files_now = cache(partial(git.work_tree_files, root))
        self._files_of = cache(git.work_tree_files)
        self._fetch_versions = cache(partial(git_files.fetch_versions, root))

    def _of_the_past(self, ask: Callable[P, list[T]]) -> Callable[P, list[T]]:
        remembered: Callable[..., list[T]] = cache(ask)

        def answer(*args: P.args, **options: P.kwargs) -> list[T]:
            try:
                return remembered(*args, **options)
            except git.Unreadable:
                self.gaps += 1
                return []

        return answer

    def may_read(self, path: str) -> bool:
        return is_inside(path) and may_read(path, self.ignore)

    def data(self, path: str) -> bytes | None:
        """What is on the disk."""
        return read_bytes(self.root, path) if self.may_read(path) else None

    def text(self, path: str, commit: str | None = None) -> str | None:
        """Redacted. None for a file that is missing, private, binary, too large or a link."""
        return self.texts([path], commit).get(path)

    def texts(self, paths: Iterable[str], commit: str | None = None) -> dict[str, str]:
        """Those that have a `text`, in the order given. Git is asked for all of them at once."""
        return {path: text for path, text in self.read(paths, commit).items() if text is not None}

    def read(self, paths: Iterable[str], commit: str | None = None) -> dict[str, str | None]:
        """The `text` of those that exist. None is for a file that cannot be read, which is no deleted one."""
        paths = list(filter(self.may_read, paths))
        wanted = [p for p in paths if (commit, p) not in self._texts and (commit, p) not in self._absent]
        if commit:
            self._read_committed(wanted, commit)
        else:
            self._read_work_tree(wanted)
        return {path: self._texts.get((commit, path)) for path in paths if (commit, path) not in self._absent}

    def _read_committed(self, paths: Sequence[str], commit: str) -> None:
        try:
            found = git_files.bytes_at(self.root, commit, paths, MAX_SOURCE_BYTES)
        except git.Unreadable:
            self.gaps += 1
            for path in paths if len(paths) > 1 else ():  # the others may still be there
                self._read_committed([path], commit)
            return
        self._texts |= {(commit, path): source_text(data) for path, data in found.items()}
        self._absent |= {(commit, path) for path in paths if path not in found}

    def _read_work_tree(self, paths: Sequence[str]) -> None:
        outside = []
        for path in paths:
            if self.on_disk(path):
                data = read_bytes(self.root, path)
                self._texts[None, path] = source_text(data)
                self._fingerprints[path] = None if data is None else fingerprint(data)
            elif path in self.left_out:
                outside.append(path)
            else:
                self._absent.add((None, path))
        if outside:
            self._texts |= {(None, path): text for path, text in self.texts(outside, "HEAD").items()}

    def expect(self, path: str, commits: Iterable[str]) -> None:
        """These versions of a file may be read, so a partial clone fetches them at one go."""
        if self._is_partial:
            self._fetch_versions(tuple(commits), path)

    def symbols(self, path: str, commit: str | None = None) -> dict[str, Symbol]:
        """By name, in source order."""
        from uptake.code.symbols import symbols

        return {symbol.name: symbol for symbol in symbols(path, self.text(path, commit) or "")}

    def fingerprint(self, path: str) -> str | None:
        """Of the very bytes that `text` gave, so that an edit made meanwhile is noticed."""
        self.text(path)
        return self._fingerprints.get(path)

    def exists(self, path: str) -> bool:
        return self.on_disk(path) or self.is_left_out(path)

    def is_left_out(self, path: str) -> bool:
        """Whether a sparse checkout leaves out this file, or a file of this folder/."""
        if path.endswith("/"):
            return any(each.startswith(path) for each in self.left_out)
        return path in self.left_out

    def absent_submodule_of(self, path: str) -> str:
        """The submodule's folder/, if the path is in one that is not checked out."""
        return submodules.holder_of(path, self._absent_submodules)

    def on_disk(self, path: str) -> bool:
        return os.path.lexists(os.path.join(self.root, path))

    def paths(self, commit: str | None = None) -> list[str]:
        """Every file, private ones too. In the work tree, those that are tracked or could be added."""
        return self.changed_paths(None, commit) if commit else self._files_now()

    def paths_in_submodule(self, folder: str) -> list[str]:
        """As `paths` has them for the work tree, and from this repository's root."""
        return [folder + path for path in self._files_of(submodules.root_of(self.root, folder))]

    def paths_with_submodules(self, commit: str | None = None) -> list[str]:
        """A commit has none of their files."""
        inner = (
            path for folder in (() if commit else self.submodules) for path in self.paths_in_submodule(folder)
        )
        return [*self.paths(commit), *inner]

    def files_in(self, folder: str) -> list[str]:
        """Without those that git ignores: caches outlive the code that they came from."""
        listed = self._files_now(f":(literal){folder}") if is_inside(folder) else []
        return sorted(path for path in listed if storable(path) == path and self.exists(path))

    def files_at(self, commit: str, path: str) -> list[str]:
        return self._files_at(commit, path) if is_inside(path) else []

    def known_commit(self, name: str | None) -> str | None:
        """A cited commit may be gone."""
        return self.commit_named(name) if name else None

    def changed_since(self, commit: str | None) -> list[str]:
        """The paths that may differ from `commit`, uncommitted ones first. With no commit, all of them."""
        listed = self.changed_paths(commit, self.head) if self.head else []
        return list(dict.fromkeys(self.dirty + listed))

    def may_have_taken_from(self, path: str, commit: str | None) -> list[str]:
        """The files that its code may have moved to since then. No commit tells which, in a submodule."""
        folder = submodules.holder_of(path, self.submodules)
        return self.changed_since(commit) + (self.paths_in_submodule(folder) if folder else [])

    @cached_property
    def head(self) -> str | None:
        return self.commit_named("HEAD")

    @cached_property
    def submodules(self) -> list[str]:
        return submodules.followed(self.root, self.ignore)

    @cached_property
    def _absent_submodules(self) -> list[str]:
        return submodules.not_checked_out(self.root)

    @cached_property
    def left_out(self) -> set[str]:
        """The tracked files that a sparse checkout leaves out."""
        return git_files.left_out(self.root)

    @cached_property
    def cut_off(self) -> list[str]:
        """Where a shallow clone's history ends. What is worked out from history holds until it moves."""
        return git_refs.cut_off(self.root)

    @cached_property
    def _is_partial(self) -> bool:
        return bool(git_fetch.promisors(self.root))

    @cached_property
    def dirty(self) -> list[str]:
        return git_status.status(self.root)[1]

    @cached_property
    def tips(self) -> list[git_refs.Tip]:
        """Each branch that is not merged here, and the stash. Newest first."""
        return git_refs.tips(self.root, not_merged_in=self.head)

    @cached_property
    def other_worktrees(self) -> list[RepoView]:
        roots = git_refs.other_worktrees(self.root)
        return [RepoView(root, self.ignore) for root in roots if os.path.lexists(os.path.join(root, ".git"))]

    @cached_property
    def mark(self) -> str:
        """Changes whenever missing code could have come back, here or on another branch."""
        facts: list[object] = [self.head, self.tips, list(self.ignore), self.cut_off]
        for path in self.dirty:
            try:
                info = os.lstat(os.path.join(self.root, path))
                facts.append((path, info.st_size, changed_at(info)))
            except OSError:
                facts.append(path)
        return fingerprint(ascii(facts).encode())


def is_inside(path: str) -> bool:
    """An imported record may name any path, and git refuses one that is outside the work tree."""
    return bool(path) and "\0" not in path and not os.path.isabs(path) and ".." not in path.split("/")
