"""The files of one commit or of the work tree, as far as a packet may show them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from uptake.code import history
from uptake.code.languages import SCRIPT_ENDINGS
from uptake.code.references import References
from uptake.core.git import git
from uptake.core.paths import is_followed, looks_generated, role_of

_PATHS_PER_CALL = 200  # keeps a command line short


def family_of(path: str) -> str:
    """The same for files that can call each other."""
    suffix = PurePosixPath(path).suffix.lower()
    return ".js" if suffix in SCRIPT_ENDINGS else suffix


@dataclass
class Tree:
    root: str
    commit: str | None
    ignore: Sequence[str]
    allows: Callable[[str], bool]
    _texts: dict[str, str] = field(default_factory=dict)

    @cached_property
    def references(self) -> References:
        return References(self.root, self.commit, self.ignore)

    def paths(self, role: str, like: Sequence[str]) -> list[str]:
        """Those with this role, in the language of any file in `like`."""
        families = set(map(family_of, like))
        related = (
            path for path in self.references.paths if family_of(path) in families and role_of(path) == role
        )
        return [path for path in related if is_followed(path, self.ignore) and self.allows(path)]

    def text(self, path: str) -> str:
        """Redacted, and empty for a file that is generated or unreadable."""
        if path not in self._texts:
            text = history.read_in(self.root, self.commit, [path]).get(path) or ""
            self._texts[path] = "" if looks_generated(text) else text
        return self._texts[path]

    def search(self, patterns: Sequence[str], paths: Sequence[str]) -> dict[str, Counter[str]]:
        """By file, each whole-word match of these extended regular expressions."""
        found: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for path, match in self._matches(patterns, paths) if patterns else ():
            found[path][match] += 1
        return dict(found)

    def _matches(self, patterns: Sequence[str], paths: Sequence[str]) -> Iterator[tuple[str, str]]:
        flags = "-o -z -w -E -I --no-color --no-line-number --no-column".split()
        search = ["--literal-pathspecs", "grep", *flags, "-e", f"({'|'.join(patterns)})"]
        search.append(self.commit or "--untracked")
        for start in range(0, len(paths), _PATHS_PER_CALL):
            batch = paths[start : start + _PATHS_PER_CALL]
            output = git(self.root, *search, "--", *batch, check=False).decode(errors="replace")
            for line in output.split("\n"):
                place, _, match = line.partition("\0")
                if (path := place.removeprefix(f"{self.commit}:")) in batch:
                    yield path, match
