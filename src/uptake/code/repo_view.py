"""One look at a work tree and its history. Each fact is fetched once, and only if it is needed."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING

from uptake.core import git, git_files, git_history, git_refs
from uptake.core.files import MAX_SOURCE_BYTES, changed_at, read_bytes, source_text
from uptake.core.ids import fingerprint
from uptake.core.paths import may_read
from uptake.core.plain_text import storable

if TYPE_CHECKING:
    from uptake.code.symbols import Symbol


class RepoView:
    """Wherever a method takes a commit, None is the work tree. A private file is never read."""

    def __init__(self, root: str, ignore: Sequence[str]) -> None:
        self.root, self.ignore = root, ignore
        self._texts: dict[tuple[str | None, str], str | None] = {}
        self._fingerprints: dict[str, str | None] = {}
        self.commit_named = cache(partial(git_refs.commit_named, root))
        self.changed_paths = cache(partial(git_history.changed_paths, root))
        self.edits_between = cache(partial(git_history.edits_between, root))
        self.merge_base = cache(partial(git_refs.merge_base, root))
        self.log = cache(partial(git_history.log, root))
        self._files_at = cache(partial(git_files.files_at, root))
        self._files_now = cache(partial(git.work_tree_files, root))

    def may_read(self, path: str) -> bool:
        return is_inside(path) and may_read(path, self.ignore)

    def data(self, path: str) -> bytes | None:
        return read_bytes(self.root, path) if self.may_read(path) else None

    def text(self, path: str, commit: str | None = None) -> str | None:
        """Redacted. None for a file that is missing, private, binary, too large or a link."""
        return self.texts([path], commit).get(path)

    def texts(self, paths: Iterable[str], commit: str | None = None) -> dict[str, str]:
        """Those that have a `text`, in the order given. Git is asked for all of them at once."""
        paths = list(paths)
        wanted = [path for path in paths if (commit, path) not in self._texts and self.may_read(path)]
        committed = (
            git_files.bytes_at(self.root, commit, wanted, MAX_SOURCE_BYTES, past=True) if commit else {}
        )
        for path in wanted:
            data = committed.get(path) if commit else read_bytes(self.root, path)
            self._texts[commit, path] = source_text(data)
            if not commit:
                self._fingerprints[path] = None if data is None else fingerprint(data)
        return {path: text for path in paths if (text := self._texts.get((commit, path))) is not None}

    def symbols(self, path: str, commit: str | None = None) -> dict[str, Symbol]:
        """By name, in source order."""
        from uptake.code.symbols import symbols

        return {symbol.name: symbol for symbol in symbols(path, self.text(path, commit) or "")}

    def fingerprint(self, path: str) -> str | None:
        """Of the very bytes that `text` gave, so that an edit made meanwhile is noticed."""
        self.text(path)
        return self._fingerprints.get(path)

    def exists(self, path: str) -> bool:
        return os.path.lexists(os.path.join(self.root, path))

    def paths(self, commit: str | None = None) -> list[str]:
        """Every file, private ones too. In the work tree, those that are tracked or could be added."""
        return self.changed_paths(None, commit) if commit else self._files_now()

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

    @cached_property
    def head(self) -> str | None:
        return self.commit_named("HEAD")

    @cached_property
    def dirty(self) -> list[str]:
        return git.status(self.root)[1]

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
        facts: list[object] = [self.head, self.tips, list(self.ignore)]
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
