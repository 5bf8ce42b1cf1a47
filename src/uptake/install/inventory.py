"""What runs when uptake does: the hooks' imports, the dependencies, and Python's own start-up files."""

from __future__ import annotations

import ast
import re
import site
import sys
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from uptake.core.clients import CLIENTS
from uptake.install.integrity import PACKAGE, distribution


def hook_imports() -> dict[str, list[str]]:
    """Everything that a hook's code can import, read from the installed source."""
    waiting = ["uptake.hooks.__main__", *(f"uptake.agents.{agent}" for agent in CLIENTS)]
    own, others = set(), set()
    while waiting:
        name = waiting.pop()
        if name.partition(".")[0] != "uptake":
            others.add(name.partition(".")[0])
        elif name not in own and (file := _file_of(name)):
            own.add(name)
            waiting.append(name.rpartition(".")[0] or name)
            waiting += _imported(_parsed(file))
    standard = others & sys.stdlib_module_names
    return {"uptake": sorted(own), "standard_library": sorted(standard), "other": sorted(others - standard)}


def _file_of(module: str) -> Path | None:
    path = PACKAGE.parent.joinpath(*module.split("."))
    return next(filter(Path.is_file, (path / "__init__.py", path.with_suffix(".py"))), None)


def _parsed(file: Path) -> ast.AST:
    try:
        return ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):  # it cannot run either, and the hashes name it
        return ast.Pass()


def _imported(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and node.module:
        yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))
    for_types = isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"
    for child in node.orelse if isinstance(node, ast.If) and for_types else ast.iter_child_nodes(node):
        yield from _imported(child)


def dependencies() -> list[dict[str, str | None]]:
    """The direct ones. An extra's are listed if they are installed."""
    installed, found = distribution(), []
    for requirement in (installed.requires if installed else None) or ():
        name, extra = re.split(r"[^\w.-]", requirement)[0], re.search(r"extra == ['\"](\w+)", requirement)
        version = next((each.version for each in metadata.distributions(name=name)), None)
        if not extra or (version and extra[1] != "dev"):
            found.append({"name": name, "version": version, "extra": extra and extra[1]})
    return found


def start_up_files() -> list[str]:
    """Python runs or reads these before any hook, whichever package they came with."""
    folders = map(Path, site.getsitepackages())
    return sorted(
        str(file)
        for folder in folders
        for pattern in ("*.pth", "sitecustomize*")
        for file in folder.glob(pattern)
    )
