"""Notice that the lesson files have changed, without reading them."""

from __future__ import annotations

import os

from uptake.core.plain_text import storable
from uptake.core.repo import LESSONS_FOLDER
from uptake.project import Project
from uptake.store import lesson_files


def pick_up(project: Project, now: float) -> None:
    """Take in what a pull or a hand edit has changed, and tell the person once."""
    found = current_stamps(project.root)
    if not found and not project.has_store:
        return
    if found == {name: each.stamp for name, each in lesson_files.stamps(project.store, project.root).items()}:
        return
    from uptake.sync.git.pull import announce, read_folder

    announce(project, read_folder(project, now), now)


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
