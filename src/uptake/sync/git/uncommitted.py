"""Keep a lesson's file true until a commit has it, so that withdrawn words cannot get into one."""

from __future__ import annotations

import os
from collections.abc import Sequence

from uptake.core import git_files
from uptake.core.repo import LESSONS_FOLDER
from uptake.project import Project
from uptake.store.lesson_files import LessonFile
from uptake.sync.git import pull, push
from uptake.sync.git.branches import Branches


def update(project: Project, files: Sequence[LessonFile], now: float) -> list[str]:
    """In every work tree. Returns the paths that changed."""
    updated = []
    for root in sorted(filter(os.path.isdir, {file.worktree for file in files})):
        branches = Branches(root)
        names = {file.name for file in files if file.worktree == root and not branches.ever_had(file.blob)}
        paths = _update(project.in_worktree(root), names, now) if names else []
        updated += paths if root == project.root else [os.path.join(root, path) for path in paths]
    return updated


def _update(project: Project, names: set[str], now: float) -> list[str]:
    pull.announce(project, pull.read_folder(project, now), now)
    changes = push.plan(project)
    changes.write = {
        new: each for new, each in changes.write.items() if changes.renamed.get(new, new) in names
    }
    changes.renamed = {new: old for new, old in changes.renamed.items() if old in names}
    changes.remove = [name for name in changes.remove if name in names]
    push.carry_out(project, changes)

    staged = {os.path.basename(path) for path in git_files.staged(project.root, LESSONS_FOLDER)}
    earlier = {new: changes.renamed.get(new, new) for new in (*changes.write, *changes.remove)}
    again = {name for new, old in earlier.items() if old in staged for name in (new, old)}
    git_files.stage(project.root, [f"{LESSONS_FOLDER}/{name}" for name in sorted(again)])
    return [f"{LESSONS_FOLDER}/{name}" for name in earlier]
