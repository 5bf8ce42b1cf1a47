"""Select the code, tests, docs and lessons that matter for a task."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from uptake.actions.workspace import limits_of, paths_of
from uptake.code.pool import Progress
from uptake.context.chunks import Chunk, Limits, Selection
from uptake.context.lessons import lessons_for
from uptake.context.select.indexing import Index, with_index
from uptake.context.select.scanning import Policy, Statistics, scan
from uptake.context.select.selection import select as select_indexed
from uptake.context.workspace import Workspace, place_of
from uptake.core.errors import UptakeError
from uptake.core.passed_over import PassedOver

_LESSONS = 3  # in a selection, at most


@dataclass(frozen=True)
class Request:
    """What `select` and `teach` are asked for. A limit that is None comes from the settings."""

    focus: str = ""
    changed_files: Sequence[str] = ()  # as typed
    source: str | None = None  # a file of chunks, to rank in place of the workspace
    budget: int | None = None
    max_chunks: int | None = None
    min_score: float | None = None


@dataclass(frozen=True)
class Selected:
    selection: Selection
    limits: Limits
    statistics: Statistics | None = None  # if there was a scan
    warnings: list[str] = field(default_factory=list)  # a workspace may have no project to hold them
    passed_over: list[PassedOver] = field(default_factory=list)  # only if they were asked for


def select(
    workspace: Workspace,
    request: Request,
    now: float,
    recall: bool | None = None,
    progress: Progress | None = None,
    lists_passed_over: bool = False,
) -> Selected:
    focus, changed = request.focus, paths_of(workspace, request.changed_files)
    limits = limits_of(workspace, request.budget, request.max_chunks, request.min_score)
    if request.source:
        from uptake.context.select.given import select_given

        return Selected(select_given(workspace, request.source, focus, changed, limits), limits)
    lessons: list[Chunk] = []
    warnings = []
    if workspace.project and (workspace.settings["teach.recall"] if recall is None else recall):
        paths = [place_of(workspace.root) + path for path in changed]
        try:
            lessons = [chunk for _, chunk in lessons_for(workspace.project, [focus], paths, now)[:_LESSONS]]
        except (UptakeError, sqlite3.Error, OSError) as error:  # the code is still worth having
            warnings.append(f"Lessons could not be recalled: {error}")

    def use(index: Index) -> tuple[Selection, Statistics, list[PassedOver]]:
        unread = index.passed_over() if lists_passed_over else []  # each is read again, for its reason
        return select_indexed(index, focus, changed, limits, lessons), index.statistics(), unread

    selection, statistics, passed_over = with_index(workspace, use, progress)
    warnings += _unread(workspace, sorted({*changed} - {chunk.path for chunk in selection.chunks}))
    return Selected(selection, limits, statistics, warnings, passed_over)


def _unread(workspace: Workspace, paths: list[str]) -> Iterator[str]:
    """A file that the person named should not go missing without a word."""
    policy = Policy.of(workspace.settings)
    for path in paths:
        if path.startswith("../"):
            reason = "outside the workspace"
        elif os.path.isdir(os.path.join(workspace.root, path)):
            reason = "a folder; name its files"
        else:
            reason = scan(workspace.root, path, policy).skipped.replace("_", " ")
        if reason:
            yield f"The changed file {path} was not read: {reason}."
