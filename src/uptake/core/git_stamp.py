"""A stamp of the work tree that any edit changes, and that staging and committing do not."""

from __future__ import annotations

import os

from uptake.core.git import git_quickly, split_z
from uptake.core.ids import fingerprint


def tree_stamp(root: str) -> str:
    """Of every file that git does not ignore. No file is opened."""
    listed = git_quickly(root, ("ls-files", "-z", "--cached", "--others", "--exclude-standard"))
    marks = []
    for path in sorted(set(split_z(listed))):
        try:
            info = os.lstat(os.path.join(root, path))
        except OSError:
            continue
        marks.append((path, info.st_size, info.st_mtime_ns))
    return fingerprint(ascii(marks).encode())
