"""Remember the fingerprint of each large notebook's script, since a hook has no time to work it out."""

from __future__ import annotations

import os

from uptake.core.ids import fingerprint
from uptake.core.repo import find_repo

_FOLDER = "notebooks"


def recall(full: str, info: os.stat_result, root: str) -> str | None:
    """None if the file has been written since it was last read, and empty if it had no script then."""
    try:
        with open(_memo(full, root), "rb") as file:
            stamp, _, found = file.read().decode(errors="replace").partition("\n")
    except OSError:
        return None
    return found.strip() if stamp == _stamp(info) and found.endswith("\n") else None


def remember(full: str, info: os.stat_result, root: str, script: bytes | None) -> None:
    """`info` is from before the file was read. A repository that uptake does not serve is left alone."""
    if recall(full, info, root) is not None:
        return
    try:
        memo = _memo(full, root)
        if not os.path.isdir(os.path.dirname(memo)):
            os.mkdir(os.path.dirname(memo), 0o700)
        with open(memo, "wb") as file:
            file.write(f"{_stamp(info)}\n{'' if script is None else fingerprint(script)}\n".encode())
    except OSError:
        pass


def _memo(full: str, root: str) -> str:
    if (repo := find_repo(root)) is None:
        raise FileNotFoundError(root)
    return repo.private(_FOLDER, fingerprint(os.fsencode(full)))


def _stamp(info: os.stat_result) -> str:
    return f"{info.st_ino} {info.st_size} {info.st_mtime_ns} {info.st_ctime_ns}"
