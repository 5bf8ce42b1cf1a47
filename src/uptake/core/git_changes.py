"""Ask git what the next commit would hold."""

from __future__ import annotations

import os

from uptake.core.git import git

_INDEX = "GIT_INDEX_FILE"


def staged_tree(root: str) -> str:
    """Its id. `git commit -a` and `git commit PATH` stage in an index of their own, and name it to hooks."""
    index = {_INDEX: os.path.join(root, named)} if (named := os.environ.get(_INDEX)) else {}
    return git(root, "write-tree", env=index).decode().strip()
