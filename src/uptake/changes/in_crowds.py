"""Find an agent's work among a crowd of untracked files, and leave the rest of it unread."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace

from uptake.changes.crowds import Crowd
from uptake.changes.touches import line_mark, word_marks
from uptake.changes.work_period import SLACK, WorkPeriod
from uptake.core.files import changed_at
from uptake.core.git_status import differences
from uptake.core.paths import FOLLOWED, may_read

_MOST_NEW = 50  # files. When one period's commands make more, they are output
_MOST_LOOKED_AT = 1000


def with_crowds(period: WorkPeriod, ignore: Sequence[str]) -> WorkPeriod:
    """With the files of a crowd that matter listed like any other."""
    before, after = period.before, period.after
    if before and "" in before.crowds:
        period = replace(period, crowd=Crowd(period.blob(before.crowds[""])))
    if before is None or "" not in after.crowds or all(touch.path for touch in period.touches):
        return period  # a snapshot lists what a tool has edited
    unlisted = (path for path in map(os.fsdecode, differences(period.root)[2]) if path not in after.files)
    new = [path for path in unlisted if path in before.files or not period.was_in_crowd(path)]
    files = {}
    for path in _few(period, new, ignore):
        try:
            info = os.lstat(os.path.join(period.root, path))
        except OSError:
            continue
        if before.at - SLACK <= changed_at(info) / 1e9 <= after.at + SLACK:
            files[path] = [changed_at(info), info.st_size, None]
    return replace(period, after=after.but(files=after.files | files))


def _few(period: WorkPeriod, new: list[str], ignore: Sequence[str]) -> list[str]:
    """All of them, or else those that a command names: by their own name, or else by their whole path."""
    words = {mark for touch in period.touches if touch.path is None for mark in touch.marks or ()}

    def followed(paths: list[str]) -> list[str] | None:
        if len(paths) > _MOST_LOOKED_AT:
            return None
        found = [path for path in paths if may_read(path, ignore, FOLLOWED)]
        return found if len(found) <= _MOST_NEW else None

    if (found := followed(new)) is not None:
        return found
    named = [path for path in new if line_mark(path.rpartition("/")[2].rpartition(" ")[2]) in words]
    if (found := followed(named)) is not None:
        return found
    return followed([path for path in named if word_marks(path) <= words]) or []
