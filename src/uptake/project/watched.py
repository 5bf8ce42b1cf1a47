"""Keep a result for as long as no file that it rests on has changed, and its time has not run out."""

from __future__ import annotations

import json
import math
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from uptake.core.errors import UptakeError
from uptake.core.files import changed_at, write_whole

_SECOND = 10**9  # in the units of a file's times
# Two changes this close together may leave a file with one time. Some file systems count whole seconds.
_BLUR, _COARSE_BLUR = _SECOND // 50, 2 * _SECOND
_MOST_FILES = 50_000  # beyond which working the result out again is about as quick


class Watched:
    """What a result rests on. Make one before the first thing is read."""

    def __init__(self) -> None:
        self.paths: set[str] = set()
        self.until = math.inf
        self.is_whole = True  # False if it rests on something that cannot be watched
        self._began = time.time_ns()

    def add(self, folder: str, names: Iterable[str]) -> None:
        """A file that is missing is watched for its coming."""
        self.paths.update(os.path.join(folder, name) for name in names)

    def end_at(self, moment: float | None) -> None:
        if moment is not None:
            self.until = min(self.until, moment)

    def keep(self, file: str, terms: str, result: object, now: float) -> None:
        """Nothing is kept if a file changed while the result was worked out: it may be of the older one."""
        if not self.is_whole or len(self.paths) > _MOST_FILES:
            return
        paths = sorted(self.paths)
        found = list(map(_stat, paths))
        if any(map(self._is_recent, filter(None, found))):
            return
        kept = [terms, now, self.until, paths, _stamp(found), result]
        with suppress(OSError, UptakeError):  # it only saves time
            write_whole(file, json.dumps(kept).encode(), private=True)

    def _is_recent(self, info: os.stat_result) -> bool:
        changed = changed_at(info)
        if changed > time.time_ns() + _COARSE_BLUR:  # it was dated ahead, and any change would alter that
            changed = info.st_ctime_ns
        return changed > self._began - (_BLUR if changed % _SECOND else _COARSE_BLUR)


def still_good(file: str, terms: str, now: float) -> Any:
    """The result that was kept on the same `terms`, or None."""
    try:
        with open(file, "rb", buffering=0) as opened:
            its_terms, since, until, paths, stamp, result = json.loads(opened.read())
        is_good = its_terms == terms and since <= now < until and stamp == _stamp(map(_stat, paths))
    except (OSError, ValueError, TypeError):
        return None
    return result if is_good else None


def _stat(path: str) -> os.stat_result | None:
    try:
        return os.stat(path)
    except OSError:
        return None


def _stamp(found: Iterable[os.stat_result | None]) -> int:
    """The hash of numbers is the same in every process."""
    return hash(tuple([(i.st_ino, i.st_size, i.st_mtime_ns, i.st_ctime_ns) if i else () for i in found]))
