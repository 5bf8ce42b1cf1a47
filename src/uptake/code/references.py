"""Find the callers and tests of a symbol by its name."""

from __future__ import annotations

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePosixPath

from uptake.code.languages import family_of
from uptake.code.related_tests import is_named_after
from uptake.code.repo_view import RepoView
from uptake.code.sighting import symbol_at
from uptake.code.symbols import Symbol
from uptake.core.git_files import files_with_word, word_matches
from uptake.core.paths import FOLLOWED, looks_generated, may_read, role_of

_FILES_READ = 12  # of code, and as many of tests
_CONSTRUCTORS = ("__init__", "__new__", "constructor", "initialize", "__construct")
# Files, lists and maps have these too.
_COMMON_METHODS = frozenset(
    "add append clear close delete flush get has items keys pop push read remove set update write".split()
)
_NOT_CODE = re.compile(r"\s*(#|//|/?\*|--|import\b|from\s+\S+\s+import\b|use\b|>>>|:\w+)")
_is_generated = lru_cache(maxsize=64)(looks_generated)
_GETTER = re.compile(r"\s*(@(\w+\.)?(cached_)?property\b|((static|public|private|protected) +)*get +\w)")


@dataclass(frozen=True)
class Reference:
    path: str
    line: int
    text: str  # the line that uses the name
    symbol: Symbol  # the one that holds that line
    is_test: bool


class References:
    """Searches one commit, or with None the work tree. `allows` narrows the files that may be read."""

    def __init__(
        self, root: str, commit: str | None, ignore: Sequence[str], allows: Callable[[str], bool] = bool
    ) -> None:
        self.root, self.commit, self.ignore, self.allows = root, commit, ignore, allows
        self._view = RepoView(root, ignore)

    def text(self, path: str) -> str:
        """Redacted, and empty for a file that is generated or unreadable."""
        text = self._view.text(path, self.commit) or ""
        return "" if _is_generated(text) else text

    def paths(self, role: str, like: Sequence[str]) -> list[str]:
        """Those with this role, in the language of any file in `like`."""
        return [path for path in self._like(like) if self._may_read(path, [role])]

    def to(self, path: str, symbol: Symbol) -> list[Reference]:
        """Uses of the symbol's name, nearest files first. A name can have other owners."""
        *owners, name = symbol.base_name.split(".")
        if name in _CONSTRUCTORS and owners:
            name = owners.pop()
        if symbol.kind == "module" or len(name) < 2:
            return []
        called = r"\s*(?:<[^<>()]*>)?\(" if symbol.is_called and not _GETTER.match(symbol.text) else ""
        use = re.compile(rf"(?<![\w$]){re.escape(name)}(?![\w$]){called}")
        found: list[Reference] = []
        for other in self._view.texts(self._files_naming(name, path), self.commit):  # read at one go
            text = self.text(other)
            # A common method name means nothing in a file that never mentions its class or its module.
            if not owners or other == path or owners[-1] in text or PurePosixPath(path).stem in other:
                found += _uses(other, text, use, name, symbol if other == path else None)
        if owners and name.lower() in _COMMON_METHODS:
            found = [use for use in found if owners[-1] in f"{use.symbol.name} {use.symbol.text}"]
        return found

    def search(self, patterns: Sequence[str], paths: Sequence[str]) -> dict[str, Counter[str]]:
        """By file, each whole-word match of these extended regular expressions."""
        found: defaultdict[str, Counter[str]] = defaultdict(Counter)
        either = f"({'|'.join(patterns)})"
        for path, match in word_matches(self.root, self.commit, either, paths) if patterns else ():
            found[path][match] += 1
        return dict(found)

    def _files_naming(self, name: str, near: str) -> list[str]:
        # Git is given only what may be read, by leaving out the rest: the shorter list.
        related = self._like([near])
        closed = [path for path in related if not may_read(path, self.ignore, FOLLOWED)]
        wanted = [f"*{ending}" for ending in {PurePosixPath(path).suffix for path in (near, *related)}]
        wanted += [f":(exclude,literal){path}" for path in closed]
        if len(closed) > 500:
            folder = os.path.dirname(near)
            beside = [p for p in related if os.path.dirname(p) == folder and self._may_read(p, FOLLOWED)]
            wanted = [f":(literal){path}" for path in [near, *beside[:500]]]

        def distance(path: str) -> tuple[bool, bool, int, str]:
            is_namesake = is_named_after(path, near) or PurePosixPath(near).stem in path
            return path != near, not is_namesake, -len(os.path.commonpath([path, near])), path

        paths = sorted(files_with_word(self.root, self.commit, name, wanted), key=distance)
        by_role = ([path for path in paths if self._may_read(path, [role])] for role in ("code", "test"))
        return [path for group in by_role for path in group[:_FILES_READ]]

    def _may_read(self, path: str, roles: Sequence[str]) -> bool:
        return may_read(path, self.ignore, roles) and self.allows(path)

    def _like(self, paths: Sequence[str]) -> list[str]:
        families = set(map(family_of, paths))
        return [path for path in self._view.paths(self.commit) if family_of(path) in families]


def _uses(
    path: str, text: str, use: re.Pattern[str], name: str, itself: Symbol | None
) -> Iterator[Reference]:
    for number, line in enumerate(text.split("\n"), 1):
        if name not in line or not use.search(line) or _NOT_CODE.match(line):
            continue
        holder = symbol_at(path, text, number)
        # Inside a symbol of the same name it is a definition, an override or recursion.
        if holder and holder.short_name != name and holder != itself and number in holder.code_lines:
            yield Reference(path, number, line.strip(), holder, role_of(path) == "test")
