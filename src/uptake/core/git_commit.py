"""The one commit that uptake makes, when the person asks for it."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Sequence

from uptake.core import git
from uptake.core.errors import UptakeError

_ELSEWHERE = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")  # they would point git at another repository


def commit_only(root: str, paths: Sequence[str], message: str) -> None:
    """Whatever else is staged stays staged. It is the person's commit, so their hooks and settings apply."""
    tracked = git.tracked(root, *paths)
    new = [path for path in paths if path not in tracked]
    if new:
        git.git(root, git.LITERAL, "add", "--intent-to-add", "--", *new)
    try:
        _commit(root, paths, message)
    except BaseException:
        # An interrupt may come after the commit was made, as in a post-commit hook.
        if left := git.uncommitted(root, new) if new else []:
            git.git(root, git.LITERAL, "rm", "--cached", "--quiet", "--force", "--", *left)
        raise


def _commit(root: str, paths: Sequence[str], message: str) -> None:
    named = (f":(literal){path}" for path in paths)
    with subprocess.Popen(
        ["git", "-C", root, "commit", "--quiet", "--only", "--message", message, "--", *named],
        env={name: value for name, value in os.environ.items() if name not in _ELSEWHERE},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as child:
        try:
            output = child.communicate()[0]
        except KeyboardInterrupt:
            child.terminate()  # `subprocess.run` would kill it, and leave the index locked
            child.wait()
            raise
    if child.returncode:
        said = output.decode(errors="replace").strip()[-1000:]
        raise UptakeError("git_failed", f"Nothing was committed: {said}", "The files are still written.")
