"""The tests on which a key from `quiz --run-tests` rests."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import PurePosixPath

from uptake.code.languages import language_of
from uptake.code.repo_view import RepoView
from uptake.code.symbols import is_inline_test, symbols, unnumbered
from uptake.core.files import MAX_SOURCE_BYTES, source_text
from uptake.core.git_files import bytes_at
from uptake.core.ids import fingerprint
from uptake.core.paths import role_of
from uptake.store.proofs import Proof
from uptake.store.questions import Question

_MODULUS = 2**64
_FAILURES = 50  # that are looked for by name


class Suite:
    """The test files of one commit, or with None the work tree."""

    def __init__(self, view: RepoView, commit: str | None = None) -> None:
        self.view, self.commit = view, commit

    def basis(
        self, question: Question, proof: Proof | None, known: Mapping[str, str] = {}
    ) -> list[tuple[str, str]]:
        """Each file's fingerprint and digest. One whose fingerprint is `known` is not parsed."""
        files = self._that_matter(question, proof)
        language = language_of(question.path)
        if language and language.inline_tests:
            files = files | self._read([question.path])
        stamped = ((fingerprint(data), path, data) for path, data in files.items())
        return [(stamp, known.get(stamp) or _digest(path, data)) for stamp, path, data in stamped]

    @cached_property
    def places(self) -> list[str]:
        """The files, and the folders in which a new one would show."""
        folders = {str(folder) for path in self.files for folder in PurePosixPath(path).parents}
        return [*self.files, *sorted(folders | {"."})]

    @cached_property
    def files(self) -> dict[str, bytes]:
        return self._read(path for path in self.view.paths(self.commit) if role_of(path) == "test")

    def _that_matter(self, question: Question, proof: Proof | None) -> dict[str, bytes]:
        """That no test failed rests on them all. That some did rests on those, and on any of the symbol."""
        titles = [_title(name) for name in proof.failed[:_FAILURES]] if proof else []
        failed = {path for path, data in self.files.items() if any(title in data for title in titles)}
        if not failed:
            return self.files
        name = unnumbered(question.symbol).rpartition(".")[2].encode()
        return {
            path: data
            for path, data in self.files.items()
            if path in failed or name in data or PurePosixPath(path).stem == "conftest"
        }

    def _read(self, paths: Iterable[str]) -> dict[str, bytes]:
        view, wanted = self.view, list(filter(self.view.may_read, paths))
        # A sparse checkout has left some in git.
        in_git = wanted if self.commit else [path for path in wanted if path in view.left_out]
        commit = self.commit or "HEAD"
        found = bytes_at(view.root, commit, in_git, MAX_SOURCE_BYTES) if in_git else {}
        on_disk = {} if self.commit else {path: view.data(path) for path in wanted}
        return {path: data for path in wanted if (data := on_disk.get(path) or found.get(path))}


def total(digests: Iterable[str]) -> str:
    """A sum, so that it is the same however the tests are spread over files."""
    numbers = (int(digest, 16) for digest in digests if re.fullmatch("[0-9a-f]+", digest))
    return f"{sum(numbers) % _MODULUS:x}"


def _digest(path: str, data: bytes) -> str:
    if (text := source_text(data)) is None:
        return fingerprint(data)
    is_test_file = role_of(path) == "test"
    return total(each.digest for each in symbols(path, text) if is_test_file or is_inline_test(path, each))


def _title(failed: str) -> bytes:
    """The part of a failed test's name that stands in its file."""
    last = re.split(r"::| [>\u203a] ", re.sub(r"\[.*|\(.*", "", failed))[-1].strip()
    return (last if " " in last else last.rpartition(".")[2].partition("/")[0]).encode()
