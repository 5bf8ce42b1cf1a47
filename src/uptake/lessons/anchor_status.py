"""Tell, without parsing any code, whether the last check of a lesson's anchors still stands."""

from __future__ import annotations

import os
import time

from uptake.core.files import quick_fingerprint
from uptake.core.repo import git_folder
from uptake.store import anchor_checks
from uptake.store.anchor_checks import AnchorState

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from uptake.store.anchor_checks import AnchorCheck
    from uptake.store.database import Store
    from uptake.store.lessons import Lesson

# Missing code can come back in any file, where only the worker has time to look. It is asked this often.
TRUSTED = 60


def mark_of(root: str, path: str, by_bytes: bool) -> str | bool | None:
    """Cited code rests on its file's bytes. A file or folder only has to be there."""
    if path == anchor_checks.CHECKOUT:
        return _checkout(root)
    return quick_fingerprint(root, path) if by_bytes else os.path.lexists(os.path.join(root, path))


def valid_check(store: Store, lesson: Lesson, root: str, now: float | None = None) -> AnchorCheck | None:
    """None if the lesson has to be checked again."""
    last = anchor_checks.get(store, lesson.n, root)
    if last is None or (last.state != AnchorState.HOLDS and (now or time.time()) - last.at > TRUSTED):
        return None
    return last if is_unchanged(last, mark_of) else None


def is_unchanged(last: AnchorCheck, mark_now: Callable[[str, str, bool], object]) -> bool:
    return all(
        mark_now(last.worktree, path, bool(by_bytes)) == mark
        for path, (by_bytes, mark) in last.marks.items()
        if path != anchor_checks.TREE
    )


def _checkout(root: str) -> str:
    """Changes with a branch switch, a commit, a merge or a reset, and needs no call to git."""
    folder = git_folder(root)
    paths = (os.path.join(folder, name) for name in ("HEAD", "logs/HEAD", "reftable/tables.list", "index"))
    return " ".join(
        f"{i.st_ino}-{i.st_size}-{i.st_mtime_ns}" for i in map(os.stat, filter(os.path.exists, paths))
    )
