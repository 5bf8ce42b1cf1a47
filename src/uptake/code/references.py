"""Find the callers and tests of a symbol: the uses of its name that lead to it."""

from __future__ import annotations

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import PurePosixPath

from uptake.code.dependencies import Dependencies
from uptake.code.languages import family_of
from uptake.code.modules import Dependency, naming_of
from uptake.code.related_tests import is_named_after
from uptake.code.repo_view import RepoView
from uptake.code.sighting import symbol_at
from uptake.code.symbols import Symbol
from uptake.core.batching import batched
from uptake.core.git_files import files_with_word, word_matches
from uptake.core.paths import FOLLOWED, may_read, role_of
from uptake.core.submodules import holder_of, root_of

_FILES_READ = 12  # of code, and as many of tests
_USES_IN_A_FILE = 12
_SCANNED = 200  # files, that are read for a definition or named to git
_KEYWORDS = "def|fn|fun|func|function|class|struct|interface|enum|type|const|var"
_KEYWORD = rf"\b(?:{_KEYWORDS}) (?:\([^)]*\) )?"
_CONSTRUCTORS = ("__init__", "__new__", "constructor", "initialize", "__construct")
# Files, lists and maps have these too.
_COMMON_METHODS = frozenset(
    "add append clear close delete flush get has items keys pop push read remove set update write".split()
)
_NOT_CODE = re.compile(r"\s*(#|//|/?\*|--|import\b|from\s+\S+\s+import\b|use\b|>>>|:\w+)")
_EXAMPLE = re.compile(r"(^|/)_?(examples?|samples?|demos?)/", re.IGNORECASE)
_GETTER = re.compile(r"\s*(@(\w+\.)?(cached_)?property\b|((static|public|private|protected) +)*get +\w)")


@dataclass(frozen=True)
class Reference:
    path: str
    line: int
    text: str  # the line that uses the name
    symbol: Symbol  # the one that holds that line
    is_test: bool


def is_example(path: str) -> bool:
    return bool(_EXAMPLE.search(path.partition("src/main/")[0]))  # a Java package may have any name


class References:
    """Searches one commit, or with None the work tree. `allows` narrows the files that may be read."""

    def __init__(
        self, root: str, commit: str | None, ignore: Sequence[str], allows: Callable[[str], bool] = bool
    ) -> None:
        self.root, self.commit, self.ignore, self.allows = root, commit, ignore, allows
        self.view = RepoView(root, ignore)
        self.dependencies = Dependencies(self.view, commit, allows)
        self._narrowed: dict[tuple[str, str], list[str]] = {}  # by name and family
        self._unread: set[tuple[Dependency, str]] = set()  # with the role of the files
        self.to = cache(self._to)
        self._of_family = cache(self._paths_of_family)
        self._endings = cache(self._endings_in_family)
        self._closed = cache(self._closed_in_family)

    def text(self, path: str) -> str:
        """Redacted, and empty for a file that is generated or unreadable."""
        return self.dependencies.modules.text(path)

    def paths(self, role: str, like: Sequence[str]) -> list[str]:
        """Those with this role, in the language of any file in `like`."""
        related = (path for family in sorted(set(map(family_of, like))) for path in self._of_family(family))
        return [path for path in related if self._may_read(path, [role])]

    def expect(self, wanted: Sequence[Dependency]) -> None:
        """The uses of these will be asked for, so one search of the repository serves them all."""
        for path, _ in wanted:
            names = {_used_name(each.symbol) for each in wanted if family_of(each.path) == family_of(path)}
            keys = [(name, family_of(path)) for name in sorted(names - {""})]
            if len(keys) > 1 and keys[0] not in self._narrowed:
                found = self._with_word("\n".join(name for name, _ in keys), path)  # git takes each line
                self._narrowed |= dict.fromkeys(keys, found)

    def _to(self, path: str, symbol: Symbol, enough: int = _FILES_READ * _USES_IN_A_FILE) -> list[Reference]:
        """Its uses, nearest files first. No more files are read once code, or tests, have given `enough`.

        A method that is called on a value of unknown type may be another's.
        """
        target, name = Dependency(path, symbol), _used_name(symbol)
        found: list[Reference] = []
        paths = self._with_word(name, path) if name else []
        for role in ("code", "test"):
            files = self._read(paths, role, target)
            uses = (use for file in files for use in self._uses_in(file, name, target))
            found += islice(uses, enough)
        return found + list(islice(self._runs_of_command(target), enough))

    def has_unread(self, target: Dependency, role: str) -> bool:
        """Whether more files of this role have its name than `to` reads, so that uses may be missing."""
        return (target, role) in self._unread

    def _uses_in(self, path: str, name: str, target: Dependency) -> Iterator[Reference]:
        is_called = target.symbol.is_called and not _GETTER.match(target.symbol.text)
        called = r"\s*(?:<[^<>()]*>)?\(" if is_called else ""
        pattern = re.compile(rf"(?<![\w$]){re.escape(name)}(?![\w$]){called}")
        for use in islice(_uses(path, self.text(path), pattern, name, target), _USES_IN_A_FILE):
            is_it = self.dependencies.means(Dependency(path, use.symbol), use.line, name, target)
            if is_it or (is_it is None and self._is_likely(use, target)):
                yield use

    def _is_likely(self, use: Reference, target: Dependency) -> bool:
        """A method's name means nothing in a file that never mentions its class or its module."""
        *owners, name = target.symbol.base_name.split(".")
        if not owners:
            return True
        if name.lower() in _COMMON_METHODS:
            return owners[-1] in f"{use.symbol.name} {use.symbol.text}"
        return owners[-1] in self.text(use.path) or PurePosixPath(target.path).stem in use.path

    def _runs_of_command(self, target: Dependency) -> Iterator[Reference]:
        """A test runs a command by its name on the command line, and never calls the function."""
        path, symbol = target
        decorator = naming_of(path).command
        opening = (
            re.search(rf"{decorator}(?:\(\s*(?:name=)?[\"']([\w-]+))?", symbol.text) if decorator else None
        )
        if opening is None or not symbol.text.startswith("@"):
            return
        name = opening[1] or symbol.short_name.replace("_", "-")
        quoted = re.compile(rf"[\"']{re.escape(name)}[\"']")
        for test in self._read(self._with_word(name, path), "test", target):
            if self.dependencies.imports_from(test, path):
                yield from _uses(test, self.text(test), quoted, name, target)

    def search(self, patterns: Sequence[str], paths: Sequence[str]) -> dict[str, Counter[str]]:
        """By file, each whole-word match of these extended regular expressions."""
        found: defaultdict[str, Counter[str]] = defaultdict(Counter)
        either = f"({'|'.join(patterns)})"
        for path, match in word_matches(self.root, self.commit, either, paths) if patterns else ():
            found[path][match] += 1
        return dict(found)

    def files_defining(self, name: str, near: str) -> list[str]:
        """A few files of code in the language of `near` that may define the name, nearest first."""
        paths = [path for path in self._with_word(name, near) if self._may_read(path, ["code"])]
        word = re.escape(name)
        if len(paths) > _SCANNED:  # too many to read, so those that git finds a definition in go first
            declaring = self.search([rf"({_KEYWORDS}) (\([^)]*\) )?{word}"], paths)
            paths = sorted(paths, key=lambda path: path not in declaring)[:_SCANNED]
        defines = re.compile(
            rf"{_KEYWORD}{word}\b|^[ \t]*(?:[\w<>*]+ )*{word}(?: +=|: .*=|\(.*[{{(]$)", re.MULTILINE
        )
        texts = self.view.texts(paths, self.commit)
        return ([path for path, text in texts.items() if defines.search(text)] or paths)[:_FILES_READ]

    def _read(self, paths: Sequence[str], role: str, target: Dependency) -> Iterator[str]:
        """The first that have this role, read a few at a time."""
        chosen = list(islice((path for path in paths if self._may_read(path, [role])), _FILES_READ + 1))
        if len(chosen) > _FILES_READ:
            self._unread.add((target, role))
        for batch in batched(chosen[:_FILES_READ], 4):
            yield from self.view.texts(batch, self.commit)

    def _with_word(self, name: str, near: str) -> list[str]:
        """Nearest first."""
        # Git is given only what may be read, by leaving out the rest: the shorter list.
        related, closed = self._of_family(family_of(near)), self._closed(family_of(near))
        wanted = self._globs_like(near)
        wanted += [f":(exclude,literal){path}" for path in closed]
        if len(closed) > 500:
            folder = os.path.dirname(near)
            beside = [p for p in related if os.path.dirname(p) == folder and self._may_read(p, FOLLOWED)]
            wanted = [f":(literal){path}" for path in [near, *beside[:500]]]
        narrowed = self._narrowed.get((name, family_of(near)))
        if narrowed and len(narrowed) <= _SCANNED:
            wanted = [f":(literal){path}" for path in narrowed]

        def distance(path: str) -> tuple[bool, bool, int, str]:
            is_namesake = is_named_after(path, near) or PurePosixPath(near).stem in path
            return path != near, not is_namesake, -len(os.path.commonpath([path, near])), path

        found = files_with_word(self.root, self.commit, name, wanted) + self._in_submodule(name, near)
        paths = sorted(found, key=distance)
        return [path for path in paths if is_example(near) or not is_example(path)]

    def _in_submodule(self, name: str, near: str) -> list[str]:
        """Git searches one repository at a time. Of the submodules, only the one that has `near` counts."""
        if self.commit or not (folder := holder_of(near, self.view.submodules)):
            return []
        wanted, closed = self._globs_like(near), self._closed(family_of(near))
        inside = [path.removeprefix(folder) for path in closed if path.startswith(folder)]
        wanted += [f":(exclude,literal){path}" for path in inside]
        if len(inside) > 500:
            wanted = [f":(literal){near.removeprefix(folder)}"]
        return [folder + path for path in files_with_word(root_of(self.root, folder), None, name, wanted)]

    def _may_read(self, path: str, roles: Sequence[str]) -> bool:
        return may_read(path, self.ignore, roles) and self.allows(path)

    def _paths_of_family(self, family: str) -> list[str]:
        return [path for path in self.view.paths_with_submodules(self.commit) if family_of(path) == family]

    def _globs_like(self, path: str) -> list[str]:
        return [f"*{ending}" for ending in {os.path.splitext(path)[1], *self._endings(family_of(path))}]

    def _endings_in_family(self, family: str) -> set[str]:
        return {os.path.splitext(path)[1] for path in self._of_family(family)}

    def _closed_in_family(self, family: str) -> list[str]:
        return [path for path in self._of_family(family) if not may_read(path, self.ignore, FOLLOWED)]


def _used_name(symbol: Symbol) -> str:
    """As a use of it is written. Empty if there is nothing to search for."""
    *owners, name = symbol.base_name.split(".")
    if name in _CONSTRUCTORS and owners:
        name = owners[-1]
    return "" if symbol.kind == "module" or len(name) < 2 else name


def _uses(path: str, text: str, use: re.Pattern[str], name: str, target: Dependency) -> Iterator[Reference]:
    for number, line in enumerate(text.split("\n"), 1):
        if name not in line or not use.search(line) or _NOT_CODE.match(line):
            continue
        holder = symbol_at(path, text, number)
        if holder is None or (path, holder.base_name) == (target.path, target.symbol.base_name):
            continue
        is_definition = holder.short_name == name and number == holder.name_line
        if not is_definition and number in holder.code_lines:
            yield Reference(path, number, line.strip(), holder, role_of(path) == "test")
