"""Wrap up sessions, and approve or reject what is proposed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from uptake.actions.follow_up import update_uncommitted
from uptake.actions.signals import current_session, read_by_model
from uptake.core.errors import UptakeError
from uptake.lessons import edit
from uptake.project import Project
from uptake.store import proposals, sessions, signals
from uptake.store.lessons import Lesson, LessonStatus
from uptake.store.signals import SignalState
from uptake.wrapup import approval, pipeline
from uptake.wrapup.approval import Review
from uptake.wrapup.routes import apply, remove
from uptake.wrapup.signals import capture

_READ_BY_MODEL = 3  # sessions, since each may cost a call


@dataclass(frozen=True)
class Waiting:
    """A session's pending signals."""

    session: str | None
    number: int | None
    count: int
    at: float  # of the last


@dataclass(frozen=True)
class WrappedUp:
    session: str | None
    found: pipeline.WrapUp
    noted: list[Review]
    proposed: list[Review]
    left: list[Waiting]


@dataclass(frozen=True)
class Undone:
    lesson: Lesson
    restored: list[str]
    kept: list[str]  # files in which the person has edited it


def wrap_up(
    project: Project,
    session: str | None,
    include: Sequence[str],
    discard: Sequence[str],
    triage: Callable[[Waiting], str],
    on_discard: Callable[[int], None],
    now: float,
) -> WrappedUp:
    """For each other session whose signals wait, `triage` answers include, leave or discard."""
    session = current_session(project, session, now)
    # A bad name is refused before anything is dropped.
    included = [current_session(project, name, now) for name in include]
    dropped = [current_session(project, name, now) for name in discard]
    chosen = [None, session, *included]  # notes made outside any session have none
    capture.pick_up(project, None, now)
    for name in filter(None, chosen):  # it may be older than those that are picked up
        capture.read_session(project, name, now)
    for each in dropped:
        on_discard(_discard(project, each))
    for other in _waiting(project, chosen):
        choice = triage(other)
        if choice == "include":
            chosen.append(other.session)
        elif choice == "discard":
            on_discard(_discard(project, other.session))
    chosen = [name for name in dict.fromkeys(chosen) if name not in dropped]
    for name in list(filter(None, chosen))[:_READ_BY_MODEL]:
        read_by_model(project, name)
    found = pipeline.wrap_up(project, chosen, now)
    noted = [approval.review(project, lesson) for lesson in found.noted]
    proposed = approval.best_first(approval.review(project, each) for each in approval.waiting(project))
    return WrappedUp(session, found, noted, proposed, _waiting(project, chosen))


def go_through(
    project: Project, proposed: Sequence[Review], decide: Callable[[Lesson, str], bool], now: float
) -> None:
    """Hand each to `decide` with its place in the list, until that says to stop."""
    for number, review in enumerate(proposed, 1):
        if not decide(review.lesson, f"{number}/{len(proposed)} "):
            break
    edit.prepare_later(project, now)  # once, so that one call writes all their cues


def approve(
    project: Project, names: Sequence[str], route: str | None, on_each: Callable[[Review], None], now: float
) -> list[Review]:
    approved = []
    # A bad name is refused before anything is written.
    for review in [approval.review(project, edit.require(project, name)) for name in names]:
        approved.append(approval.approve(project, review.lesson, now, route))
        on_each(approved[-1])
    edit.prepare_later(project, now)
    return approved


def reject(project: Project, names: Sequence[str], now: float) -> list[Review]:
    named = [edit.require(project, name) for name in names]
    rejected = [approval.reject(project, lesson, now) for lesson in named]
    return [approval.review(project, lesson) for lesson in rejected]


def undo(project: Project, now: float) -> Undone:
    """The latest approval becomes a proposal again."""
    store = project.store
    with apply.alone(project):
        last = proposals.last_approval(store)
        if last is None:
            hint = "`uptake restore ID` undoes a merge or `forget`."
            raise UptakeError("nothing_to_undo", "No approval is left to undo.", hint)
        lesson, before = edit.require(project, last[0]), last[1]
        placed = proposals.placements(store, lesson.id)
        if not remove.files_with(project.root, placed) and (others := remove.elsewhere(project, placed)):
            message = f"{lesson.handle} was written to {others[0]}, in another work tree."
            raise UptakeError("other_worktree", message, "Run `uptake undo` there.")
        removal = remove.take_back(project, placed, undoing=True)
        with store.writing():
            if before and (repeated := edit.find(project, lesson.merged_into or "-")):
                edit.revise(project, repeated, "its new trigger was undone", now, **before)
            proposals.drop_approval(store, lesson.id)
            lesson = edit.revise(
                project, lesson, "approval undone", now, status=LessonStatus.PROPOSED, merged_into=None
            )
    for path in removal.kept:
        project.warn(f"You have edited it in {path}, so that file was left as it is.")
    return Undone(lesson, [*removal.changed, *update_uncommitted(project, [lesson], now)], removal.kept)


def _waiting(project: Project, but: Sequence[str | None]) -> list[Waiting]:
    others = (each for each in signals.waiting(project.store) if each["session"] not in but)
    return [Waiting(**each, number=sessions.number_of(project.store, each["session"])) for each in others]


def _discard(project: Project, session: str | None) -> int:
    store = project.store
    with store.writing():
        pending = [each for each in signals.of_session(store, session) if each.state == SignalState.PENDING]
        signals.set_state(store, pending, SignalState.DISCARDED)
    return len(pending)
