"""What a name means at the top level of a file: its own symbol, a neighbour's, or one that it imports."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from uptake.code.languages import family_of, language_of
from uptake.code.naming import DEFAULT, EVERYTHING, Import, Naming, Tree
from uptake.code.repo_view import RepoView
from uptake.code.symbols import Symbol, symbols
from uptake.core.files import MAX_SOURCE_BYTES
from uptake.core.git import Unreadable
from uptake.core.git_fetch import warn
from uptake.core.git_files import bytes_at
from uptake.core.paths import looks_generated, role_of

_MAX_PACKAGE = 1500  # files


class Dependency(NamedTuple):
    path: str
    symbol: Symbol


class Module(NamedTuple):
    """As a file imports it. One from outside the repository has no files."""

    importer: str
    written: str


def naming_of(path: str) -> Naming:
    language = language_of(path)
    return language.naming if language else Naming()


class Modules:
    """Of one commit, or with None the work tree. `allows` narrows the files that may be read."""

    def __init__(self, view: RepoView, commit: str | None, allows: Callable[[str], bool] = bool) -> None:
        self.view, self.commit, self.allows = view, commit, allows
        self.text = cache(self._text)
        self.files = cache(self._files)
        self.defined_in = cache(self._defined_in)
        self.imports = cache(self._imports)
        self._index = cache(self._index_of)
        self._neighbours = cache(self._neighbours_of)

    @cached_property
    def tree(self) -> Tree:
        return Tree(self.view.paths_with_submodules(self.commit), self.text)

    def find(
        self, path: str, name: str, seen: set[tuple[str, str]] | None = None
    ) -> Dependency | Module | None:
        """`seen` ends a circle of imports."""
        seen = set() if seen is None else seen
        if (path, name) in seen:
            return None
        seen.add((path, name))
        if own := self.defined_in(path).get(name):
            return Dependency(path, own)
        for each in self.imports(path):
            if each.alias == name:
                return self._imported(path, each, seen)
        if beside := self.beside(path, name):
            return beside
        for each in self.imports(path):
            if each.alias == EVERYTHING and (found := self._among(Module(path, each.module), name, seen)):
                return found
        if naming_of(path).namesake_files and name[0].isupper():
            ending, snake = posixpath.splitext(path)[1], re.sub(r"\B([A-Z])", r"_\1", name).lower()
            return self._defining(self.tree.only(name + ending) or self.tree.only(snake + ending), name)
        return None

    def inside(
        self, module: Module, name: str, seen: set[tuple[str, str]] | None = None
    ) -> Dependency | Module | None:
        if found := self._among(module, name, set() if seen is None else seen):
            return found
        if separator := naming_of(module.importer).separator:
            above = module.written if module.written.endswith(separator) else module.written + separator
            return Module(module.importer, above + name)
        return None if self.files(module) else module

    def beside(self, path: str, name: str) -> Dependency | None:
        """In another file of its package. `name` may be qualified by a type."""
        files = self._neighbours(path)
        return self._defining(self._index(files).get(name, ()), name) if files else None

    def _imported(self, path: str, each: Import, seen: set[tuple[str, str]]) -> Dependency | Module | None:
        module = Module(path, each.module)
        if not each.module:
            return self.find(path, each.name, seen)
        if not each.name:
            return module
        package, _, owner = each.module.rpartition(".")
        if naming_of(path).package and owner[:1].isupper():  # a static member
            outer = self._among(Module(path, package), owner, seen)
            return (
                self._defining([outer.path], f"{owner}.{each.name}")
                if isinstance(outer, Dependency)
                else None
            )
        return self.inside(module, each.name, seen) or (module if each.name == DEFAULT else None)

    def _among(self, module: Module, name: str, seen: set[tuple[str, str]]) -> Dependency | Module | None:
        files = self.files(module)
        if naming_of(module.importer).declares:
            return self._defining(self._index(files).get(name, ()), name)
        return next(filter(None, (self.find(file, name, seen) for file in files)), None)

    def _defining(self, paths: Iterable[str], name: str) -> Dependency | None:
        found = (Dependency(path, symbol) for path in paths if (symbol := self.defined_in(path).get(name)))
        return next(found, None)

    def _text(self, path: str) -> str:
        """Redacted, and empty for a file that is generated or may not be read."""
        is_open = self.allows(path) and role_of(path) != "generated"
        text = (self.view.text(path, self.commit) or "") if is_open else ""
        return "" if looks_generated(text) else text

    def _defined_in(self, path: str) -> dict[str, Symbol]:
        """By the name that overloads share. The longest is the one with the code."""
        by_length = sorted(symbols(path, self.text(path)), key=lambda symbol: len(symbol.text))
        return {symbol.base_name: symbol for symbol in by_length}

    def _imports(self, path: str) -> list[Import]:
        language, text = language_of(path), self.text(path)
        if language is None:
            return []
        if language.naming.imports:
            return list(language.naming.imports(text))
        written = language.patterns.imports
        if callable(written):
            return [Import(EVERYTHING, each) for each in written(text)]
        return [Import(EVERYTHING, each) for each in re.findall(written, text, re.MULTILINE) if written]

    def _files(self, module: Module) -> tuple[str, ...]:
        found = naming_of(module.importer).files(self.tree, *module)
        return tuple(self._usable(found, module.importer))

    def _neighbours_of(self, path: str) -> tuple[str, ...]:
        naming = naming_of(path)
        if naming.declares is None:
            return ()
        files = self.tree.in_folder(posixpath.dirname(path))
        if naming.package and (package := re.search(naming.package, self.text(path), re.MULTILINE)):
            files = [*files, *naming.files(self.tree, path, package[1])]
        return tuple(self._usable(dict.fromkeys(files), path))

    def _usable(self, files: Iterable[str], user: str) -> Iterator[str]:
        """In a package, only tests see the tests."""
        sees_tests = role_of(user) == "test" or naming_of(user).declares is None
        for path in files:
            if family_of(path) == family_of(user) and (sees_tests or role_of(path) != "test"):
                yield path

    def _index_of(self, files: tuple[str, ...]) -> dict[str, list[str]]:
        """The files that may declare each name. It keeps no text, and so is spared the cost of redaction."""
        view = self.view
        if len(files) > _MAX_PACKAGE:
            warn(f"Only the first {_MAX_PACKAGE:,} files of {posixpath.dirname(files[0])}/ were searched.")
        paths = [path for path in files[:_MAX_PACKAGE] if view.may_read(path) and self.allows(path)]
        if self.commit:
            try:
                held = bytes_at(view.root, self.commit, paths, MAX_SOURCE_BYTES)
            except Unreadable:
                held = {}
        else:
            held = {path: view.data(path) for path in paths}
        # The view knows what a sparse checkout leaves out, and counts what git has lost.
        rest = view.texts((path for path in paths if held.get(path) is None), self.commit)
        held |= {path: text.encode(errors="replace") for path, text in rest.items()}
        index = defaultdict(list)
        for path, data in held.items():
            declares = naming_of(path).declares
            for name in declares(data.decode(errors="replace")) if declares and data else ():
                index[name].append(path)
        return index
