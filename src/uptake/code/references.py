"""Find the callers and tests of a symbol by its name."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from uptake.code.history import files_in, read_in
from uptake.code.languages import SCRIPT_ENDINGS
from uptake.code.sighting import symbol_at
from uptake.code.symbols import Symbol
from uptake.core.git import git, split_z
from uptake.core.paths import is_followed, looks_generated, role_of

_FILES_READ = 12  # of code, and as many of tests
_CONSTRUCTORS = ("__init__", "__new__", "constructor", "initialize", "__construct")
# Files, lists and maps have these too.
_COMMON_METHODS = frozenset(
    "add append clear close delete flush get has items keys pop push read remove set update write".split()
)
_NOT_CODE = re.compile(r"\s*(#|//|/?\*|--|import\b|from\s+\S+\s+import\b|use\b|>>>|:\w+)")
_GETTER = re.compile(r"\s*(@(\w+\.)?(cached_)?property\b|((static|public|private|protected) +)*get +\w)")
_FAMILIES = (
    {*SCRIPT_ENDINGS, ".vue", ".svelte"},
    {".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp"},
    {".java", ".kt"},
)


@dataclass(frozen=True)
class Reference:
    path: str
    line: int
    text: str  # the line that uses the name
    symbol: Symbol  # the one that holds that line
    is_test: bool


class References:
    """Searches one commit, or with None the work tree."""

    def __init__(self, root: str, commit: str | None, ignore: Sequence[str]) -> None:
        self.root, self.commit, self.ignore = root, commit, ignore
        self._texts: dict[str, str | None] = {}

    def to(self, path: str, symbol: Symbol) -> list[Reference]:
        """Uses of the symbol's name, nearest files first. A name can have other owners."""
        *owners, name = symbol.base_name.split(".")
        if name in _CONSTRUCTORS and owners:
            name = owners.pop()
        if symbol.kind == "module" or len(name) < 2:
            return []
        called = (
            r"\s*(?:<[^<>()]*>)?\("
            if symbol.kind in ("function", "method") and not path.endswith(".rb") and not _is_getter(symbol)
            else ""
        )
        use = re.compile(rf"(?<![\w$]){re.escape(name)}(?![\w$]){called}")
        texts = self._read(self._files_naming(name, path))
        found: list[Reference] = []
        for other, text in texts.items():
            # A common method name means nothing in a file that never mentions its class or its module.
            related = not owners or other == path or owners[-1] in text or PurePosixPath(path).stem in other
            if related and not looks_generated(text):
                found += _uses(other, text, use, name, symbol if other == path else None)
        if owners and name.lower() in _COMMON_METHODS:
            found = [use for use in found if owners[-1] in f"{use.symbol.name} {use.symbol.text}"]
        return found

    def _files_naming(self, name: str, near: str) -> list[str]:
        suffix = PurePosixPath(near).suffix
        family = next((group for group in _FAMILIES if suffix in group), {suffix})
        # Git is given only what may be read, by leaving out the rest: the shorter list.
        related = [path for path in self.paths if PurePosixPath(path).suffix in family]
        closed = [f":(exclude,literal){path}" for path in related if not is_followed(path, self.ignore)]
        wanted = [f"*{ending}" for ending in family] + closed
        if len(closed) > 500:
            folder = os.path.dirname(near)
            beside = [p for p in related if os.path.dirname(p) == folder and is_followed(p, self.ignore)]
            wanted = [f":(literal){path}" for path in [near, *beside[:500]]]
        where = [self.commit] if self.commit else []
        flags = ["-l", "-z", "-w", "-F", "-I", "--no-color", *([] if self.commit else ["--untracked"])]
        hits = split_z(git(self.root, "grep", *flags, "-e", name, *where, "--", *wanted, check=False))
        paths = [hit.removeprefix(f"{self.commit}:") for hit in hits]
        stem = PurePosixPath(near).stem
        paths.sort(key=lambda p: (p != near, stem not in p, -len(os.path.commonpath([p, near])), p))
        by_role = (
            [p for p in paths if role_of(p) == role and is_followed(p, self.ignore)]
            for role in ("code", "test")
        )
        return [path for group in by_role for path in group[:_FILES_READ]]

    @cached_property
    def paths(self) -> list[str]:
        return files_in(self.root, self.commit)

    def _read(self, paths: list[str]) -> dict[str, str]:
        self._texts |= read_in(self.root, self.commit, [path for path in paths if path not in self._texts])
        return {path: text for path in paths if (text := self._texts.get(path))}


def _is_getter(symbol: Symbol) -> bool:
    return bool(_GETTER.match(symbol.text))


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
