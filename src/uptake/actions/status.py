"""What uptake is doing, and what waits for the person."""

from __future__ import annotations

import sqlite3
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from uptake.actions import concerns
from uptake.actions.waiting import trouble_in
from uptake.conversation import inbox
from uptake.core.errors import UptakeError
from uptake.core.provider import current_provider
from uptake.core.times import DAY, HOUR
from uptake.lessons import others_notes
from uptake.project import Project
from uptake.questions.budget import next_question_at
from uptake.review.scheduling import refresh
from uptake.store import anchor_checks, calls, cards, change_log, database, jobs, questions, signals, state
from uptake.store.lesson_queries import by_status
from uptake.store.lessons import LessonStatus
from uptake.wrapup.undecided import undecided

if TYPE_CHECKING:
    from uptake.questions.concern_check import Standing

_COUNTED = 100
_NEEDS_DOCTOR = "needs `uptake doctor`"


@dataclass(frozen=True, kw_only=True)
class Status:
    agents: list[str] | None  # None before `init`
    pauses: dict[str, float | None]  # until when, by session; "" is the whole project
    open: list[questions.Question]
    concerns: list[Standing]  # none for a status bar, which has no time to parse code
    waiting: int
    due: int
    next_in_seconds: int | None  # None if the budget allows no question
    changes: dict[str, int]  # symbols, by authorship
    recent_changes: list[dict[str, Any]]
    active_lessons: int
    stale_lessons: int
    signals: int
    proposals: int  # with the checks that were drafted for kept lessons
    notes: list[dict[str, str]]  # those of the proposals that other people wrote
    calls_last_hour: int
    calls_last_day: int
    trouble: str | None
    pending_jobs: int
    held_jobs: dict[str, int]  # by cause

    @property
    def line(self) -> str:
        parts = {
            "not set up": self.agents is None,
            "paused": "" in self.pauses,
            f"{len(self.open)} open": self.open,
            f"{self.waiting} waiting": self.waiting,
            "review due": self.due,
            f"{self.proposals} proposed": self.proposals,
            _NEEDS_DOCTOR: self.trouble,
        }
        return f"uptake: {' · '.join(text for text, shown in parts.items() if shown) or 'on'}"


def status(project: Project, now: float, wake: bool = True) -> Status:
    store, provider = project.store, current_provider()
    if wake:
        inbox.wake_if_needed(project.repo, store, provider, now)
        others_notes.drop_given_up(project, now)
    refresh(store, now)
    # The inbox is read first: its events move into the store, and must not slip between the two counts.
    pending = len(inbox.waiting(project.repo)) + jobs.pending(store)
    set_up, lessons = state.set_up(store), by_status(store)
    next_at = next_question_at(store, project.settings, now)
    return Status(
        pending_jobs=pending,
        held_jobs=jobs.waiting_causes(store, provider),
        agents=set_up["agents"] if set_up else None,
        pauses=state.pauses(store, now),
        open=questions.unanswered(store, _COUNTED),
        concerns=concerns.listed(project, now) if wake else [],
        waiting=len(questions.never_shown(store, _COUNTED)),
        due=_due(project, now, checked=wake),
        next_in_seconds=None if next_at == float("inf") else round(next_at - now),
        changes=change_log.change_counts(store),
        recent_changes=change_log.recent_changes(store, 20),
        active_lessons=lessons.get(LessonStatus.ACTIVE, 0),
        stale_lessons=len(anchor_checks.stale(store, project.root)),
        signals=sum(session["count"] for session in signals.waiting(store)),
        proposals=len(undecided(project)),
        notes=[
            {"id": lesson.handle, "content": lesson.content, "author": author}
            for lesson, author in (others_notes.waiting(store)[:_COUNTED] if wake else [])
        ],
        calls_last_hour=calls.used_since(store, now - HOUR),
        calls_last_day=calls.used_since(store, now - DAY),
        trouble=trouble_in(project),
    )


def _due(project: Project, now: float, checked: bool) -> int:
    """A status bar has no time to parse code, and unreadable privacy rules allow none to be read."""
    if checked and not project.settings.closed_by:
        from uptake.review.due import count_due

        return count_due(project, now)
    return cards.count_due(project.store, now)


def status_line(project: Project, now: float) -> str:
    """It never fails, since a status bar drops the output of a command that does."""
    try:
        return status(project, now, wake=False).line if project.has_store else "uptake: not set up"
    except (sqlite3.Error, UptakeError) as error:
        project.close()
        return "uptake: busy" if database.is_busy(error) else f"uptake: {_NEEDS_DOCTOR}"
