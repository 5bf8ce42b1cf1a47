"""Read the repository's files, without what other people have done to them on unmerged branches."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence

from uptake.core import git_authors, git_files, git_history
from uptake.core.batching import batched
from uptake.core.files import MAX_SOURCE_BYTES, decoded, read_bytes
from uptake.core.ids import fingerprint
from uptake.core.repo import Repo
from uptake.project.person import Person

_PER_CALL = 200  # keeps a command line short


class TrustedText:
    def __init__(self, repo: Repo, vouched: Mapping[str, str]) -> None:
        self.root, self.person = repo.root, Person(repo)
        self.vouched = vouched  # the fingerprints of the files that the person named
        self.held: dict[str, str] = {}  # the author of each file that is read as the trunk has it
        self._data: dict[str, bytes | None] = {}

    def data(self, path: str) -> bytes | None:
        """None if it is missing, too large or a link."""
        self.prepare([path])
        return self._data[path]

    def prepare(self, paths: Sequence[str]) -> None:
        """Git is asked about many files at once."""
        for batch in batched([path for path in paths if path not in self._data], _PER_CALL):
            self._data |= {path: read_bytes(self.root, path) for path in batch}
            for path in self._touched_by_others(batch):
                self._vet(path)

    def _unmerged(self, *tips: str) -> list[str]:
        return ["--ignore-missing", "--full-history", *tips, *(f"^{ref}" for ref in self.person.trunks)]

    def _by_others(self, paths: Sequence[str], *tips: str) -> list[git_history.Commit]:
        commits = git_history.log(self.root, *self._unmerged(*tips), paths=paths, merges=False)
        return [each for each in commits if not self.person.is_(each.author)]

    def _touched_by_others(self, paths: Sequence[str]) -> set[str]:
        ids = [each.id for each in self._by_others(paths, "--all", "FETCH_HEAD")]
        edits = git_history.counted_edits(self.root, ids).values() if ids else ()
        return {path for each in edits for edit in each for path in (edit.source, edit.path)}.intersection(
            paths
        )

    def _vet(self, path: str) -> None:
        data = self._data[path]
        if data is not None and self.vouched.get(path) == fingerprint(data):
            return
        trunks = [git_files.bytes_at(self.root, ref, [path], MAX_SOURCE_BYTES) for ref in self.person.trunks]
        merged = [each.get(path) for each in trunks] or [None]
        if not os.path.islink(os.path.join(self.root, path)) and _lines(data) in map(_lines, merged):
            return
        checked_out = self._by_others([path], "HEAD", "MERGE_HEAD")
        new = set(_lines(data)).difference(*map(_lines, merged))
        if author := checked_out[0].author if checked_out else self._copied_from(path, new):
            self.held[path], self._data[path] = author, merged[0]

    def _copied_from(self, path: str, lines: set[str]) -> str | None:
        """A squash, or a checkout of the file alone, brings their lines without their commit."""
        added = git_authors.lines_added(self.root, self._unmerged("--all", "FETCH_HEAD"), [path])
        first: dict[str, str] = {}
        for line, written in sorted(added, key=lambda each: (each[1].at, self.person.is_(each[1].author))):
            if line in lines and any(map(str.isalnum, line)):
                first.setdefault(line, written.author)
        return next((author for author in first.values() if not self.person.is_(author)), None)


def _lines(data: bytes | None) -> list[str]:
    return [line.strip() for line in decoded(data or b"").split("\n")]
