"""Wrap up sessions, and approve or reject what is proposed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from uptake.actions.enforce import warn_if_idle
from uptake.actions.follow_up import update_uncommitted
from uptake.actions.lessons import revise
from uptake.actions.signals import current_session, read_by_model
from uptake.core.errors import UptakeError
from uptake.lessons import edit
from uptake.project import Project
from uptake.store import drafted_checks, past_sessions, proposals, sessions, signals
from uptake.store.lessons import Lesson, LessonStatus
from uptake.store.signals import SignalState
from uptake.wrapup import approval, pipeline
from uptake.wrapup.approval import Review
from uptake.wrapup.drafted_checks import deciding, drafting
from uptake.wrapup.drafted_checks.deciding import Offer
from uptake.wrapup.drafted_checks.past import Past
from uptake.wrapup.routes import apply, remove
from uptake.wrapup.signals import capture
from uptake.wrapup.undecided import undecided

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
    checks: list[Offer]  # drafted for lessons that are kept already
    left: list[Waiting]


@dataclass(frozen=True)
class Undone:
    lesson: Lesson
    restored: list[str]
    kept: list[str]  # files in which the person has edited it
    only_check: bool = False


def wrap_up(
    project: Project,
    session: str | None,
    include: Sequence[str],
    discard: Sequence[str],
    triage: Callable[[Waiting], str],
    on_discard: Callable[[int], None],
    now: float,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> WrappedUp:
    """For each other session whose signals wait, `triage` answers include, leave or discard.

    Past sessions are always taken in, and `progress` counts their signals.
    """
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
    past = past_sessions.with_signals_waiting(project.store)
    for other in _waiting(project, [*chosen, *past]):
        choice = triage(other)
        if choice == "include":
            chosen.append(other.session)
        elif choice == "discard":
            on_discard(_discard(project, other.session))
    chosen = [name for name in dict.fromkeys(chosen) if name not in (*dropped, *past)]
    for name in list(filter(None, chosen))[:_READ_BY_MODEL]:
        read_by_model(project, name)
    found = pipeline.wrap_up(project, chosen, past, progress, now)
    noted = [approval.review(project, lesson) for lesson in found.noted]
    return WrappedUp(session, found, noted, *to_decide(project), _waiting(project, [*chosen, *past]))


def to_decide(project: Project) -> tuple[list[Review], list[Offer]]:
    """The proposals and the checks that wait, each with the best first."""
    waiting = undecided(project)
    reviews = approval.best_first(approval.review(project, each) for each in waiting.proposed)
    return reviews, deciding.offers_for(project, waiting.with_drafts)


def go_through(
    project: Project,
    proposed: Sequence[Review | Offer],
    decide: Callable[[Review | Offer, str], bool],
    now: float,
) -> None:
    """Hand each to `decide` with its place in the list, until that says to stop."""
    for number, each in enumerate(proposed, 1):
        if not decide(each, f"{number}/{len(proposed)} "):
            break
    edit.prepare_later(project, now)  # once, so that one call writes all their cues


def approve(
    project: Project,
    names: Sequence[str],
    route: str | None,
    on_each: Callable[[Review | Offer], None],
    now: float,
    with_check: bool = True,
) -> list[Review | Offer]:
    """The id of a kept lesson stands for the check that was drafted for it."""
    named = _named(project, names)
    # A bad name is refused before anything is written.
    waiting = [each if isinstance(each, Offer) else approval.review(project, each) for each in named]
    if (route or not with_check) and (offers := [each for each in waiting if isinstance(each, Offer)]):
        handle = offers[0].lesson.handle
        message = f"{handle} is kept already, and only its check waits."
        raise UptakeError(
            "not_proposed", message, f"Run `uptake approve {handle}` or `uptake reject {handle}`."
        )
    approved: list[Review | Offer] = []
    for each in waiting:
        if isinstance(each, Offer):
            approved.append(deciding.approve(project, each, now))
        else:
            approved.append(approval.approve(project, each.lesson, now, route, with_check))
        follow_check(project, approved[-1], now)
        on_each(approved[-1])
    edit.prepare_later(project, now)
    return approved


def reword(project: Project, lesson: Lesson, text: str, now: float) -> None:
    """Reword a proposal, and draft its check afresh if it had one."""
    had_check = deciding.offer_for(project, lesson)
    revise(project, lesson.id, now, content=text)
    if had_check:
        drafting.draft(Past(project), [edit.require(project, lesson.id)])


def follow_check(project: Project, approved: Review | Offer, now: float) -> None:
    """Put a check that was just approved in its lesson's file, and warn if it cannot act."""
    if offer := approved if isinstance(approved, Offer) else approved.offer:
        update_uncommitted(project, [offer.lesson], now)
        warn_if_idle(project, now)


def reject(project: Project, names: Sequence[str], now: float) -> list[Review | Offer]:
    rejected: list[Review | Offer] = []
    for each in _named(project, names):
        if isinstance(each, Offer):
            deciding.reject(project, each)
            rejected.append(each)
        else:
            rejected.append(approval.review(project, approval.reject(project, each, now)))
    return rejected


def _named(project: Project, names: Sequence[str]) -> list[Lesson | Offer]:
    found = [edit.require(project, name) for name in names]
    return [
        (each.status == LessonStatus.ACTIVE and deciding.offer_for(project, each)) or each for each in found
    ]


def undo(project: Project, now: float) -> Undone:
    """The latest approval becomes a proposal again."""
    store = project.store
    with apply.alone(project):
        if (alone := drafted_checks.approved_last(store)) and (
            kept := deciding.take_back(project, alone, now)
        ):
            return Undone(kept, update_uncommitted(project, [kept], now), [], only_check=True)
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
            draft = drafted_checks.approved_with(store, lesson.id)
            checked = deciding.take_back(project, draft, now) if draft else None
            lesson = edit.require(project, lesson.id)
            proposals.drop_approval(store, lesson.id)
            lesson = edit.revise(
                project, lesson, "approval undone", now, status=LessonStatus.PROPOSED, merged_into=None
            )
    for path in removal.kept:
        project.warn(f"You have edited it in {path}, so that file was left as it is.")
    updated = update_uncommitted(project, [lesson, checked] if checked else [lesson], now)
    return Undone(lesson, [*removal.changed, *updated], removal.kept)


def _waiting(project: Project, but: Sequence[str | None]) -> list[Waiting]:
    others = (each for each in signals.waiting(project.store) if each["session"] not in but)
    return [Waiting(**each, number=sessions.number_of(project.store, each["session"])) for each in others]


def _discard(project: Project, session: str | None) -> int:
    store = project.store
    with store.writing():
        pending = [each for each in signals.of_session(store, session) if each.state == SignalState.PENDING]
        signals.set_state(store, pending, SignalState.DISCARDED)
    return len(pending)
