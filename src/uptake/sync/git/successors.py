"""Which lesson took the place of one whose file was removed, so that other clones can tell a circle."""

from __future__ import annotations

import os
import re
from pathlib import Path

from uptake.core.repo import LESSONS_FOLDER

# An empty file for each, named by the two ids. It has no words to leak, and none for git to conflict on.
_FOLDER = f"{LESSONS_FOLDER}/.replaced"
_NAME = re.compile(r"([0-9a-f]{32})-by-([0-9a-f]{32})")


def read(root: str) -> dict[str, str]:
    """By the id of the lesson that gave way."""
    return {found[1]: found[2] for found in _markers(root)}


def write(root: str, successors: dict[str, str]) -> None:
    """These, and no others."""
    folder = Path(root, _FOLDER)
    if folder.is_symlink() or folder.is_file():
        return
    wanted = {f"{lesson}-by-{successor}" for lesson, successor in successors.items()}
    present = {found[0] for found in _markers(root)}
    for name in present - wanted:
        (folder / name).unlink()
    for name in wanted - present:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    if present and not os.listdir(folder):
        folder.rmdir()


def _markers(root: str) -> list[re.Match[str]]:
    folder = Path(root, _FOLDER)
    names = sorted(os.listdir(folder)) if folder.is_dir() and not folder.is_symlink() else []
    return list(filter(None, map(_NAME.fullmatch, names)))
