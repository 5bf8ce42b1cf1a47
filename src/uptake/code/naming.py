"""How a language's names reach other files. Each language fills in a `Naming`, which `dependencies` reads."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

EVERYTHING, DEFAULT = "*", "default"
TYPE_FIRST = r"\b([A-Z][\w.]*(?:<[^;=(){}]*>)?(?:\[\])?)[?*& ]+NAME\s*[=;,:){]"
TYPE_AFTER = r"NAME[?!]?: *([^=;\n]+)"
ASSIGNED = r"NAME\s+=\s+([^;]{1,400})"


class Import(NamedTuple):
    alias: str  # what this file calls it, or EVERYTHING
    module: str  # as written. Empty for a second name of something in this file
    name: str = ""  # in that module. Empty for the module itself


class Tree:
    """The paths of a repository, arranged for finding modules."""

    def __init__(self, paths: Iterable[str], text: Callable[[str], str]) -> None:
        self.paths, self.text = set(paths), text

    def first(self, paths: Iterable[str]) -> list[str]:
        """The first that exists, if any does."""
        return next(([path] for path in paths if path in self.paths), [])

    @property
    def folders(self) -> Iterable[str]:
        return self._places[0].keys()

    def in_folder(self, folder: str) -> list[str]:
        return self._places[0].get(folder, [])

    def ending_in(self, tail: str) -> list[str]:
        named = self._places[1].get(tail.rpartition("/")[2], [])
        return [path for path in named if f"/{path}".endswith(f"/{tail}")]

    def only(self, tail: str) -> list[str]:
        """The file whose path ends so, unless several do."""
        found = self.ending_in(tail)
        return found if len(found) == 1 else []

    @cached_property
    def _places(self) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
        by_folder, by_name = defaultdict(list), defaultdict(list)
        for path in sorted(self.paths):
            folder, _, name = path.rpartition("/")
            by_folder[folder].append(path)
            by_name[name].append(path)
        return by_folder, by_name


def join(*parts: str) -> str:
    """The root is ""."""
    path = posixpath.normpath(posixpath.join(*parts))
    return "" if path == "." else path


def folders_above(path: str) -> Iterator[str]:
    """Nearest first, ending with the root."""
    while path:
        path = path.rpartition("/")[0]
        yield path


def included_files(tree: Tree, path: str, module: str) -> list[str]:
    """For an import that names a file. Whoever includes a header runs the code behind it."""
    near = (join(up, below, module) for up in folders_above(path) for below in ("", "lib", "include"))
    found = tree.first(near) or tree.only(module)
    if found and found[0].endswith((".h", ".hh", ".hpp")):
        stem = posixpath.splitext(found[0])[0]
        return tree.first(stem + ending for ending in (".c", ".cc", ".cpp")) + found
    return found


def package_imports(text: str) -> Iterator[Import]:
    """As Java and Kotlin write them."""
    pattern = r"^import\s+(?:static\s+)?([\w.]+)\.(\w+|\*)(?: as (\w+))?"
    for module, name, alias in re.findall(pattern, text, re.MULTILINE):
        yield Import(alias or name, module, "" if name == EVERYTHING else name)


def package_files(tree: Tree, path: str, module: str) -> list[str]:
    """For a dotted package that is a folder. Its tests have a folder of the same name."""
    tail = "/" + module.replace(".", "/")
    return [each for folder in tree.folders if f"/{folder}".endswith(tail) for each in tree.in_folder(folder)]


def declared_by_keyword(text: str) -> list[str]:
    keywords = "class|interface|enum|record|struct|object|trait|protocol|actor|typealias|fun|func|const val"
    return re.findall(rf"\b(?:{keywords}) +(\w+)", text)


@dataclass(frozen=True)
class Naming:
    """The patterns are matched against code without comments or strings. In them NAME is the name sought."""

    # Of a file's text. Without it, each of `Patterns.imports` brings in a whole file.
    imports: Callable[[str], Iterable[Import]] | None = None
    files: Callable[[Tree, str, str], list[str]] = included_files  # of a module that a file imports
    separator: str = ""  # between a module and one inside it
    # What a file declares, where the files of a folder use each other's names with no import.
    declares: Callable[[str], Iterable[str]] | None = None
    package: str = ""  # the package that a file says it is in, which may span folders
    namesake_files: bool = False  # a type is found in the one file that is named after it
    # A name that these rules do not lead to a symbol is not that symbol.
    is_complete: bool = False
    selves: tuple[str, ...] = ("this", "self", "Self")
    implicit_self: bool = True  # a method's siblings need no receiver
    strings: str = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
    locals: str = r"\b(?:let|val|var|auto|for)\s+(?:mut )?(\w+)"  # each group lists names
    # The group is a variable's or field's type, or an expression that has that type. The first to fit wins.
    typed: tuple[str, ...] = (TYPE_FIRST, TYPE_AFTER, ASSIGNED)
    looped: str = r"\bfor(?:each)? *\(?(?:\w+ )?NAME (?:in|of|:) ([^\n]+)"  # the group is what it runs over
    returns: str = r"\)\s*(?:->|:)\s*([^\n{=]+)|\b([A-Z][\w.]*(?:<[^(]*>)?)[?*& ]+NAME\("
    bases: str = r"\A[^{]*?\bNAME\b(?:<[^{]*?>|\([^{]*?\))?\s*(?:extends|implements|:|<) ([^{\n]+)"
    constructors: tuple[str, ...] = ("init", "initialize", "__construct", "constructor")
    command: str = ""  # opens a function that is run by its name in a string, with dashes
