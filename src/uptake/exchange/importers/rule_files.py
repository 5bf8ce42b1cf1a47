"""Find a repository's instruction files, and tell where each one holds and which clients load it."""

from __future__ import annotations

import os
from pathlib import Path, PurePosixPath

from uptake.agents.instructions import loads
from uptake.core import git
from uptake.core.clients import CLIENTS, COMMON_FILE, INSTRUCTION_FILES
from uptake.core.paths import role_of

_OVERRIDES = tuple(client.override_file for client in CLIENTS.values() if client.override_file)
_AGENTS_FILES = tuple(dict.fromkeys((COMMON_FILE, *INSTRUCTION_FILES, *_OVERRIDES)))
_CURSOR, _COPILOT = "Cursor's rules", "Copilot's instructions"
# Each stands in the folder that it speaks for. The values are what people call them.
_FILES = {name: os.path.basename(name) for name in _AGENTS_FILES} | {
    ".cursorrules": _CURSOR,
    ".github/copilot-instructions.md": _COPILOT,
}
_FOLDERS = {
    client.rules_folder: client.rules_folder for client in CLIENTS.values() if client.rules_folder
} | {
    ".cursor/rules": _CURSOR,
    ".github/instructions": _COPILOT,
}
_ENDINGS = (".md", ".mdc")
# The instructions there are another project's, or a test's.
_NOT_OURS = frozenset("testdata fixtures __fixtures__ golden template templates".split())

WATCHED_FOLDERS = (*_FOLDERS, *{os.path.dirname(name) for name in _FILES})


def is_rule_file(path: str) -> bool:
    """By its name alone."""
    name = os.path.basename(path)
    is_usual = name in map(os.path.basename, _FILES) or _place(path) is not None
    return is_usual or name.endswith((".mdc", ".instructions.md"))


def kind_of(path: str) -> str:
    place = _place(path)
    return (_FILES | _FOLDERS)[place[1]] if place else os.path.basename(path)


def folder_of(path: str) -> str:
    """The one that it speaks for. Empty for the whole repository."""
    return place[0] if (place := _place(path)) else ""


def _place(path: str) -> tuple[str, str] | None:
    """The folder that it speaks for, and its usual place in there."""
    for name in _FOLDERS:
        above, found, _ = f"/{path}".partition(f"/{name}/")
        if found and path.endswith(_ENDINGS) and not path.lower().endswith("/readme.md"):
            return above.lstrip("/"), name
    for name in sorted(_FILES, key=len, reverse=True):
        if f"/{path}".endswith(f"/{name}"):
            return path.removesuffix(name).rstrip("/"), name
    return None


def at_the_root(root: str) -> list[str]:
    """Git is not asked, since it may ignore them."""
    listed = (path for name in _FOLDERS for path in sorted(Path(root, name).rglob("*.md*")))
    names = [*_FILES, *(path.relative_to(root).as_posix() for path in listed)]
    return [name for name in names if _place(name) and os.path.isfile(os.path.join(root, name))]


def in_repository(root: str) -> list[str]:
    from uptake.lessons.extraction.new_text import COPIED_IN

    patterns = [*(f":(glob)**/{name}" for name in _FILES), *(f":(glob)**/{name}/**" for name in _FOLDERS)]
    nested = [
        path
        for path in sorted(git.work_tree_files(root, *patterns))
        if _place(path)
        and role_of(path) != "generated"
        and (COPIED_IN | _NOT_OURS).isdisjoint(PurePosixPath(folder_of(path).lower()).parts)
        and os.path.lexists(os.path.join(root, path))
    ]
    return list(dict.fromkeys([*at_the_root(root), *nested]))


def clients_of(root: str, path: str) -> set[str]:
    """Those that load it by themselves: in every session, or when they open a file that it is about."""
    if not (place := _place(path)):
        return set()
    folder, name = place
    start = os.path.join(root, folder)

    def is_loaded(client: str) -> bool:
        known = CLIENTS[client]
        if folder and not known.loads_nested:
            return False
        if name == known.fallback_file and any(
            os.path.exists(f"{root}/{own}") for own in known.instruction_files
        ):
            return loads(known, root, path)
        return name == known.rules_folder or loads(known, start, name)

    return set(filter(is_loaded, CLIENTS))
