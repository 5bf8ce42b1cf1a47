"""Which file imports which. An import that could mean several files, or none of these, is left out."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from posixpath import basename, dirname

from uptake.code.languages import family_of
from uptake.code.naming import folders_above, join
from uptake.context.readme.facts import Manifest
from uptake.context.readme.source_files import SourceFile, is_aside

_SCRIPT_ENDINGS = ("", ".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".vue", ".svelte")
_BUILT = re.compile(r"^(?:\./)?(?:(?:dist|build|out|lib|esm|cjs)/)*")


class Graph:
    def __init__(self, sources: dict[str, SourceFile], manifests: list[Manifest]) -> None:
        self.sources = sources
        self._packages: dict[tuple[str, str], str] = {}
        for each in manifests:
            kind = posixpath.splitext(each.path)[1]
            if each.name:
                self._packages[".toml" if kind in (".cfg", ".py") else kind, each.name] = dirname(each.path)
        self._named: dict[str, list[str]] = defaultdict(list)
        self._declared: dict[tuple[str, str, str], list[str]] = defaultdict(list)
        for path, source in sources.items():
            self._named[basename(path)].append(path)
            for name in () if source.is_test else source.declares:
                self._declared[source.family, source.scope or "", name].append(path)
        self.imports = {
            path: sorted({target for target in self._targets(source) if target and target != path})
            for path, source in sources.items()
        }
        self.importers: dict[str, list[str]] = {path: [] for path in sources}
        # Examples count with the tests: they use the code, and are no part of it.
        self.tests: dict[str, list[str]] = {path: [] for path in sources}
        for path, targets in self.imports.items():
            for target in targets:
                is_outside = sources[path].is_test or (is_aside(path) and not is_aside(target))
                (self.tests if is_outside else self.importers)[target].append(path)

    def entry(self, manifest: str, written: str) -> str | None:
        """The source of a file or module that a manifest names."""
        folder = dirname(manifest)
        if manifest.endswith((".toml", ".cfg", ".py")) and not written.endswith(".rs"):
            module = written.partition(":")[0].strip()
            return self._first(join(folder, written)) or self._python(manifest, module)
        unbuilt = _BUILT.sub("", written)
        return self._script(join(folder, written), join(folder, "src", unbuilt), join(folder, unbuilt))

    def _targets(self, source: SourceFile) -> Iterator[str | None]:
        # These have module systems of their own. Any other import names a file, or a name in a scope.
        resolve = {"python": self._python, "javascript": self._javascript, "rust": self._rust}
        scopes = [source.scope or ""]
        for name in source.imports:
            if source.family in resolve:
                yield resolve[source.family](source.path, name)
            elif source.family == "go":
                yield from self._go(source, name)
            elif family_of(name) == source.family or source.scope is None:
                yield self._file(source.path, name)
            else:
                # A nested class or a static member is in the file of its outermost class.
                parts = name.split(".")
                if parts[-1] == "*":
                    scopes.append(".".join(parts[:-1]))
                for end in range(1, len(parts)):
                    yield from self._declaring(source.family, ".".join(parts[:end]), [parts[end]])
        for scope in scopes:
            yield from self._declaring(source.family, scope, source.mentions - source.declares)
        if source.path.endswith((".h", ".hh", ".hpp")):
            # Whoever includes a header runs the code behind it.
            stem = posixpath.splitext(source.path)[0]
            yield self._first(f"{stem}.c", f"{stem}.cc", f"{stem}.cpp")

    def _declaring(self, family: str, scope: str, names: Iterable[str]) -> Iterator[str]:
        for name in names:
            if len(paths := self._declared.get((family, scope, name), ())) == 1:
                yield from paths

    def _first(self, *paths: str) -> str | None:
        return next((path for path in paths if path in self.sources), None)

    def _python(self, path: str, name: str) -> str | None:
        above, bare = list(folders_above(path)), name.lstrip(".")
        if dots := len(name) - len(bare):
            roots = above[dots - 1 : dots]
        else:
            tops = [folder for folder in above if join(folder, "__init__.py") not in self.sources]
            roots = [join(folder, below) for folder in tops for below in ("", "src", "lib")]
            package = bare.partition(".")[0]
            if (member := self._packages.get((".toml", package.replace("_", "-")))) is not None:
                roots += [member, join(member, "src")]
        parts = bare.split(".")
        # The last part may be a name inside the module.
        for module in ("/".join(parts), "/".join(parts[:-1])):
            for root in roots if module or dots else ():
                stem = f"{root}/{module}".strip("/")
                if found := self._first(f"{stem}/__init__.py".lstrip("/"), f"{stem}.py"):
                    return found
        return None

    def _script(self, *paths: str) -> str | None:
        for path in paths:
            # TypeScript imports a file by the name that it has once compiled.
            for stem in (path, re.sub(r"\.[cm]?jsx?$", "", path), join(path, "index")):
                if found := self._first(*(stem + ending for ending in _SCRIPT_ENDINGS)):
                    return found
        return None

    def _javascript(self, path: str, name: str) -> str | None:
        if name.startswith("."):
            return self._script(join(dirname(path), name))
        if name.startswith(("@/", "~/")):
            return self._script(
                *(join(up, src, name[2:]) for up in folders_above(path) for src in ("src", ""))
            )
        for package in (name, *folders_above(name)):
            if (folder := self._packages.get((".json", package))) is not None:
                rest = name[len(package) + 1 :]
                return self._script(join(folder, "src", rest), join(folder, rest))
        return None

    def _go(self, source: SourceFile, written: str) -> Iterator[str]:
        alias, name, _ = written.split('"')
        for module in (name, *folders_above(name)):
            if (folder := self._packages.get((".mod", module))) is not None:
                prefix = f"{alias.strip() or basename(re.sub(r'/v[0-9]+$', '', name))}."
                used = (word.removeprefix(prefix) for word in source.mentions if word.startswith(prefix))
                yield from self._declaring("go", join(folder, name[len(module) + 1 :]), used)
                return

    def _rust(self, path: str, name: str) -> str | None:
        first, *rest = name.split("::")
        is_root = basename(path) in ("mod.rs", "lib.rs", "main.rs")
        own = dirname(path) if is_root else path.removesuffix(".rs")
        member = self._packages.get((".toml", first), self._packages.get((".toml", first.replace("_", "-"))))
        if first == "crate":
            roots = (up for up in folders_above(path) if self._first(join(up, "lib.rs"), join(up, "main.rs")))
            base = next(roots, dirname(path))
        elif first in ("self", "super"):
            base = own if first == "self" else dirname(own)
            while rest[:1] == ["super"]:
                base, rest = dirname(base), rest[1:]
        elif self._first(join(own, f"{first}.rs"), join(own, first, "mod.rs")):
            base = join(own, first)
        elif member is not None:
            base = join(member, "src")
        else:
            return None
        for end in range(len(rest), -1, -1):
            stem = join(base, *rest[:end])
            if found := self._first(f"{stem}.rs", join(stem, "mod.rs"), join(stem, "lib.rs")):
                return found
        return None

    def _file(self, path: str, name: str) -> str | None:
        near = (join(up, below, name) for up in folders_above(path) for below in ("", "lib", "include"))
        if found := self._first(*near):
            return found
        # Ruby's standard library has names such as "json", so only a path is looked for further afield.
        if name.endswith(".rb") and "/" not in name:
            return None
        anywhere = [each for each in self._named.get(basename(name), ()) if each.endswith(f"/{name}")]
        return anywhere[0] if len(anywhere) == 1 else None
