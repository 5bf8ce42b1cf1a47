"""Read a change of any size, and keep account of what was not read."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum

from uptake.code import history
from uptake.code.history import Span
from uptake.code.references import is_example
from uptake.code.repo_view import RepoView
from uptake.code.symbol_diff import SymbolChange, symbol_changes
from uptake.core.notebooks import is_notebook
from uptake.core.paths import FOLLOWED, role_of
from uptake.core.plain_text import storable
from uptake.questions.generate import is_askable

# Of each role, the most changed files are read, up to these.
MAX_FILES = {"code": 150, "test": 40, "config": 20}
MAX_LINES = {"code": 30_000, "test": 5000, "config": 5000}
_NOTEBOOK_LINES = 100
_BYTES_IN_A_LINE = 40


class Unseen(StrEnum):
    """Why something was not looked at."""

    DID_NOT_FIT = "did_not_fit"
    TOO_LARGE = "too_large"
    PRIVATE = "private"
    GENERATED = "generated"
    DELETED = "deleted"
    SUPPORTING = "supporting"
    NOT_CODE = "not_code"


@dataclass(frozen=True)
class Reading:
    span: Span
    paths: list[str]  # all that changed
    changes: list[SymbolChange]
    subjects: list[SymbolChange]  # those that may be a stop
    unseen: dict[Unseen, list[str]]
    has_uncommitted: bool  # among its subjects
    is_whole: bool  # git could read all that it was asked for


def read(root: str, span: Span, ignore: Sequence[str]) -> Reading:
    view = RepoView(root, ignore)
    paths = sorted(history.paths_in(view, span))
    reasons = {path: reason for path in paths if (reason := _by_name(view, path))}
    wanted = [path for path in paths if path not in reasons]
    fitting = _most_changed(view, span, wanted)
    for path in set(wanted).difference(fitting):
        reasons[path] = Unseen.DID_NOT_FIT if role_of(path) == "code" else Unseen.SUPPORTING

    before, after = history.both_sides(view, span, fitting)
    files = history.pair_up(root, before, after)
    changes = symbol_changes(files)
    subjects = list(filter(is_askable, changes)) or [change for change in changes if change.after]
    subjects = [change for change in subjects if not is_example(change.path)] or subjects

    paired, walked = {file.path for file in files}, {change.path for change in subjects}
    changed = {change.path for change in changes}
    for path in fitting:
        if None in (before.get(path, ""), after.get(path, "")):
            reasons[path] = Unseen.TOO_LARGE
        elif path not in paired and before.get(path) != after.get(path):
            reasons[path] = Unseen.GENERATED
        elif path in changed and path not in walked:
            if path not in after:
                reasons[path] = Unseen.DELETED
            elif role_of(path) != "code" or is_example(path):
                reasons[path] = Unseen.SUPPORTING
    unseen = {each: [storable(path) for path in paths if reasons.get(path) == each] for each in Unseen}
    has_uncommitted = span.new is None and not walked.isdisjoint(view.dirty)
    return Reading(span, paths, changes, subjects, unseen, has_uncommitted, not view.gaps)


def _by_name(view: RepoView, path: str) -> Unseen | None:
    if not view.may_read(path):
        return Unseen.PRIVATE
    role = role_of(path)
    if role in ("generated", "lock"):
        return Unseen.GENERATED
    return None if role in FOLLOWED else Unseen.NOT_CODE


def _most_changed(view: RepoView, span: Span, paths: list[str]) -> list[str]:
    """Parsing takes the time, so git's counts of lines choose what is parsed."""
    tip = span.new or view.head
    is_many = len(paths) > min(MAX_FILES.values())  # to count, a partial clone must fetch every changed file
    edits = view.edits_between(span.old, tip, counted=True) if is_many and span.old and tip else []
    lines: dict[str, float] = {edit.path: edit.added + edit.removed / 4 for edit in edits}
    for path in () if span.new else view.dirty:
        with suppress(OSError):
            size = os.lstat(os.path.join(view.root, path)).st_size
            lines[path] = max(lines.get(path, 0), size / _BYTES_IN_A_LINE)
    # Most of a notebook's lines are outputs, which change each time that it runs.
    lines |= {path: min(lines[path], _NOTEBOOK_LINES) for path in lines if is_notebook(path)}
    ranked = sorted(paths, key=lambda path: -lines.get(path, 0))
    kept = set()
    for role, most in MAX_FILES.items():
        room: float = MAX_LINES[role]
        for path in [path for path in ranked if role_of(path) == role][:most]:
            if room > 0:
                kept.add(path)
                room -= min(lines.get(path, 0), MAX_LINES[role] / 5)  # one huge file must not hide the rest
    # Without its old self, a file that was moved would seem new.
    kept.update([edit.source for edit in edits if edit.path in kept])
    kept.update([edit.path for edit in edits if edit.source in kept])
    return [path for path in paths if path in kept]
