"""Read the lesson files only when they have changed."""

from __future__ import annotations

from uptake.core.repo import LESSONS_FOLDER, SHARED_FOLDER, is_sparse
from uptake.lessons.others_notes import drop_given_up
from uptake.project import Project
from uptake.store import lesson_files, state
from uptake.sync.git.stamps import PRIVATE, UNMERGED, current_stamps

_LEFT_OUT = (
    "uptake: this sparse checkout leaves out the team's lessons, so new ones do not reach the agent. "
    f"Run `git sparse-checkout add {SHARED_FOLDER}`."
)


def pick_up(project: Project, now: float) -> None:
    """Take in what a pull, a hand edit or the end of a branch has changed, and tell the person once."""
    found = current_stamps(project.root)
    if not found and not project.has_store:
        return
    drop_given_up(project, now)
    if not found and is_sparse(project.root):
        from uptake.core.git_files import left_out

        if left_out(project.root, LESSONS_FOLDER):
            state.tell_once(project.store, "sparse_lessons", _LEFT_OUT, now)
    earlier = lesson_files.stamps(project.store, project.root)
    waits = any((each.fault or "").startswith((UNMERGED, PRIVATE)) for each in earlier.values())
    if not waits and found == {name: each.stamp for name, each in earlier.items()}:
        return
    from uptake.sync.git.pull import announce, read_folder

    announce(project, read_folder(project, now), now)
