"""Build a teaching packet for a change or a task."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from uptake.actions.gates import check_write
from uptake.actions.select import Request, select
from uptake.actions.workspace import limits_of, paths_of
from uptake.code.pool import Progress
from uptake.context.chunks import Limits, Selection
from uptake.context.select.scanning import Policy
from uptake.context.select.task import MAX_FOCUS_CHARS
from uptake.context.teach import lessons
from uptake.context.teach.builder import Builder, Wish
from uptake.context.teach.exercise import Exercise, exercise_for
from uptake.context.teach.packet import Packet
from uptake.context.workspace import Workspace, place_of
from uptake.core.errors import UptakeError
from uptake.core.paths import is_private

_SESSION_BUDGET = 5000  # a client cuts a command's output short, and the question is at the end


@dataclass(frozen=True)
class Taught:
    packet: Packet
    recall: lessons.Recall
    exercise: Exercise
    budget: int
    remembered: str | None  # the handle of the note that was left
    is_recorded: bool  # whether its question was kept, to be answered later


def teach(
    workspace: Workspace,
    request: Request,
    now: float,
    *,
    revision: str | None = None,
    objective: str = "",
    recall: bool | None = None,
    recall_queries: Sequence[str] = (),
    strict_recall: bool = False,
    auto_remember: bool | None = None,
    explain: bool = True,
    session: str | None = None,
    starts_record: bool = True,
    plan_approved: bool = False,
    progress: Progress | None = None,
) -> Taught:
    project, settings, task = workspace.project, workspace.settings, request.focus.strip()
    if any(len(text) > MAX_FOCUS_CHARS for text in (task, objective, *recall_queries)):
        message = f"That is over {MAX_FOCUS_CHARS:,} characters."
        raise UptakeError("too_large", message, "Give its telling part.")
    remembers = settings["teach.auto_remember"] if auto_remember is None else auto_remember
    if remembers:
        check_write(workspace, plan_approved)
    is_recorded = project is not None and (project.has_store or remembers or starts_record)
    if project and not is_recorded:
        project.only_read()
    files = paths_of(workspace, request.changed_files)
    wish = Wish(revision, task, objective.strip(), files, request.max_chunks, request.source is not None)
    limits = limits_of(workspace, request.budget, request.max_chunks, request.min_score)
    if session and not request.budget:
        limits = replace(limits, budget=min(limits.budget, _SESSION_BUDGET))

    def select_within(share: Limits) -> Selection:
        narrowed = replace(request, focus=wish.words, **asdict(share))
        return _without_private(workspace, select(workspace, narrowed, now, False, progress).selection)

    packet = Builder(workspace, wish, limits, select_within).build()
    recalled = lessons.Recall("disabled")
    if recall or recall_queries or strict_recall or (recall is None and settings["teach.recall"]):
        recalled = lessons.recall(project, packet, recall_queries, strict_recall, now)
    exercise = exercise_for(project, packet, session, now, explain)
    note = lessons.leave_note(project, packet, now) if remembers and project else None
    if note:
        packet.notes.append(f"Remembered as {note.handle}.")
    return Taught(packet, recalled, exercise, limits.budget, note.handle if note else None, is_recorded)


def _without_private(workspace: Workspace, selection: Selection) -> Selection:
    """A packet may go to a model, so a file that is likely to hold secrets is never in it."""
    policy = Policy.of(workspace.settings)
    if policy.allow or not policy.skip_sensitive:
        place = place_of(workspace.root)
        held = [c for c in selection.chunks if "://" not in c.path and is_private(place + c.path)]
        selection.chunks = [chunk for chunk in selection.chunks if chunk not in held]
        selection.dropped += [(chunk.heading, "sensitive") for chunk in held]
    return selection
