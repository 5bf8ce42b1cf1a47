"""Find a work tree's submodules, without starting git."""

from __future__ import annotations

import os

from uptake.core.repo import git_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

LIST = ".gitmodules"
_MOST_BYTES = 1_000_000


def declared(root: str) -> list[str]:
    """The folders that `.gitmodules` names, checked out or not. None is behind a link, or outside `root`."""
    if not os.path.isfile(listed := os.path.join(root, LIST)):
        return []
    with open(listed, "rb") as file:
        lines = os.fsdecode(file.read(_MOST_BYTES)).split("\n")
    pairs = (line.partition("=") for line in lines)
    folders = {
        _unquoted(value.strip()).rstrip("/") for key, _, value in pairs if key.strip().lower() == "path"
    }
    return sorted(folder for folder in folders if _is_inside(root, folder))


def checked_out(root: str) -> list[str]:
    """Each as a folder from `root` that ends in a slash, and after it those that are nested in it."""
    found = []
    for folder in declared(root):
        inner = os.path.join(root, folder)
        if os.path.exists(os.path.join(git_folder(inner), "HEAD")):
            found += [f"{folder}/", *(f"{folder}/{nested}" for nested in checked_out(inner))]
    return found


def not_checked_out(root: str) -> list[str]:
    """In the same form. Git leaves an empty folder for each, as in a clone without `--recurse-submodules`."""
    parents = ("", *checked_out(root))
    folders = (f"{parent}{folder}/" for parent in parents for folder in declared(root_of(root, parent)))
    return [each for each in folders if _is_empty(root_of(root, each))]


def followed(root: str, ignore: Sequence[str]) -> list[str]:
    """Without those that are private, or are other people's code by their place, such as `vendor/`."""
    if not (folders := checked_out(root)):
        return []
    from uptake.core.paths import may_read, role_of

    return [
        each for each in folders if may_read(f"{each}file", ignore) and role_of(f"{each}file") != "generated"
    ]


def holder_of(path: str, folders: Iterable[str]) -> str:
    """The innermost of those that has the path. Empty if it is the repository's own."""
    return max((folder for folder in folders if path.startswith(folder)), key=len, default="")


def root_of(root: str, folder: str) -> str:
    return os.path.normpath(os.path.join(root, folder))


def _is_empty(folder: str) -> bool:
    try:
        return not os.listdir(folder)
    except OSError:
        return False


def _unquoted(value: str) -> str:
    if value.startswith('"'):
        return value[1:].rpartition('"')[0].replace('\\"', '"').replace("\\\\", "\\")
    return value.partition("#")[0].partition(";")[0].strip()


def _is_inside(root: str, folder: str) -> bool:
    if "\0" in folder or not {"", ".", ".."}.isdisjoint(folder.split("/")):
        return False
    return os.path.realpath(root_of(root, folder)) == root_of(root, folder)
