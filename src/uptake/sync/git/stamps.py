"""Tell that a lesson file has changed, without reading it."""

from __future__ import annotations

import os

from uptake.core.plain_text import storable
from uptake.core.repo import LESSONS_FOLDER

# These open the faults that can pass while the file rests: its rule is dropped, or its branch is merged.
PRIVATE = "A privacy rule covers it."
UNMERGED = "It is the work of "


def current_stamps(root: str) -> dict[str, str]:
    """Of each lesson file, and of each folder, so that it is named. A link is never followed."""
    folder = os.path.join(root, *LESSONS_FOLDER.split("/"))
    if os.path.realpath(folder) != folder or not os.path.isdir(folder):
        return {}
    return {
        entry.name: stamp_of(entry.stat(follow_symlinks=False))
        for entry in os.scandir(folder)
        if ((name := entry.name.lower()).endswith(".md") or entry.is_dir(follow_symlinks=False))
        and name != "readme.md"
        and name[0] != "."
        and storable(name) == name
    }


def stamp_of(info: os.stat_result) -> str:
    return f"{info.st_mtime_ns} {info.st_ctime_ns} {info.st_size}"
