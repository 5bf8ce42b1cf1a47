"""Crowds of untracked files, such as a build's output. A snapshot keeps only a checksum of each name.

That tells later whether a file is new, which is all that is needed to tell the agent's from the person's.
"""

from __future__ import annotations

import os
import zlib
from bisect import bisect_left

from uptake.core.git_status import MOST_UNTRACKED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

_MOST_TOGETHER = 200  # beside each other, or in small folders that are beside each other
_SAMPLE = 20


def apart_from_crowds(untracked: Sequence[bytes]) -> list[str]:
    """Those that are in no crowd. `untracked` is in git's order."""
    is_crowded = len(untracked) > MOST_UNTRACKED
    kept = _thinned(untracked, 0, len(untracked), 0)[:MOST_UNTRACKED] if is_crowded else untracked
    return list(map(os.fsdecode, kept))


def among(untracked: Sequence[bytes], paths: Iterable[str]) -> list[str]:
    places = ((bisect_left(untracked, path), path) for path in map(os.fsencode, paths))
    return [os.fsdecode(path) for at, path in places if at < len(untracked) and untracked[at] == path]


def marks_of(untracked: Iterable[bytes]) -> str:
    from array import array
    from binascii import b2a_base64

    return b2a_base64(array("I", map(zlib.crc32, untracked)).tobytes()).decode()


class Crowd:
    """The files that were untracked. With their marks lost, any may have been, so none counts as new."""

    def __init__(self, marks: str | None) -> None:
        from array import array
        from binascii import a2b_base64

        self._marks = None if marks is None else set(array("I", a2b_base64(marks)))

    def __contains__(self, path: object) -> bool:
        return self._marks is None or zlib.crc32(os.fsencode(str(path))) in self._marks


def _thinned(paths: Sequence[bytes], start: int, end: int, depth: int) -> list[bytes]:
    """Of one folder's, whose name takes the first `depth` bytes. A folder is stepped over, and not read."""
    kept: list[bytes] = []
    in_small_folders: list[bytes] = []
    own: list[bytes] = []
    for _ in range(MOST_UNTRACKED):  # a folder with more parts than this is one crowd from there on
        if start == end:
            break
        if (slash := paths[start].find(b"/", depth)) < 0:
            stop = _next_in_a_folder(paths, start, end, depth)
            own += paths[start:stop]
        else:
            stop = bisect_left(paths, paths[start][:slash] + b"0", start, end)  # the byte after a slash
            if stop - start > _MOST_TOGETHER:
                kept += _thinned(paths, start, stop, slash + 1)
            else:
                in_small_folders += paths[start:stop]
        start = stop
    return kept + _of_rare_kinds(in_small_folders) + _of_rare_kinds(own)


def _next_in_a_folder(paths: Sequence[bytes], start: int, end: int, depth: int) -> int:
    """Or the end of a stretch that has none."""
    stretch = paths[start : min(end, start + _MOST_TOGETHER)]
    if b"".join(stretch).count(b"/") == len(stretch) * paths[start].count(b"/"):
        return start + len(stretch)
    return start + next(at for at, path in enumerate(stretch) if path.find(b"/", depth) >= 0)


def _of_rare_kinds(paths: list[bytes]) -> list[bytes]:
    """The person's script may lie among its thousands of results."""
    if len(paths) <= _MOST_TOGETHER:
        return paths
    joined = b"\0".join([*paths, b""])
    # Any ending that most of them have is found in a sample, and counted without a look at each path.
    sample = [*paths[:_SAMPLE], *paths[:: len(paths) // _SAMPLE]]
    endings = {path[path.rfind(b".") :] for path in sample if b"." in path[-8:]}
    counts = {ending: joined.count(ending + b"\0") for ending in endings}
    common = tuple(ending for ending, count in counts.items() if count > _MOST_TOGETHER)
    rare = len(paths) - sum(counts[ending] for ending in common)
    return [path for path in paths if not path.endswith(common)] if 0 < rare <= _MOST_TOGETHER else []
