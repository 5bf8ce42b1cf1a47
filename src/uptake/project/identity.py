"""What every clone of a repository knows it by, whatever its folder is called."""

from __future__ import annotations

from uptake.core import git_history, git_refs
from uptake.project import Project
from uptake.store import state

_FIRST_COMMIT = "first_commit"


def identity(project: Project) -> str:
    """Empty in a shallow clone, and before the first commit."""
    if name := project.settings["sync.repository"] or state.get(project.store, _FIRST_COMMIT):
        return str(name)
    if is_shallow(project):
        return ""
    # The default branch comes first, since the one checked out may be an orphan such as gh-pages.
    for tip in ("refs/remotes/origin/HEAD", "HEAD"):
        if first := git_history.first_commit(project.root, tip):
            state.put(project.store, _FIRST_COMMIT, first)
            return first
    return ""


def is_shallow(project: Project) -> bool:
    return git_refs.is_shallow(project.root)
