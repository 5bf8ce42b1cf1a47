"""What each kind of job does."""

from __future__ import annotations

import os

from uptake.changes import snapshots
from uptake.core.times import HOUR
from uptake.models.backend import ModelError
from uptake.project import Project, guidance
from uptake.store import jobs, pruning, sessions, state
from uptake.store.jobs import Job, JobKind
from uptake.worker import card_tasks, lesson_tasks, signal_tasks


def run(project: Project, job: Job, now: float) -> None:
    if job.kind == JobKind.START_UPKEEP:
        pruning.prune(project.store, now)
        if os.path.isdir(job.key):
            guidance.announce_pulled(project.in_worktree(job.key), now)
            lesson_tasks.plan(project.in_worktree(job.key), now)
    elif job.kind in card_tasks.KINDS:
        card_tasks.run(project, job, now)
    elif job.kind in signal_tasks.KINDS:
        signal_tasks.run(project, job, now)
    elif job.kind in lesson_tasks.KINDS:
        lesson_tasks.run(project, job, now)
    elif job.kind == JobKind.READ_SNAPSHOT:
        snapshots.read_rest(project.store, job.payload["session"], job.payload["worktree"], now)
    elif job.kind in jobs.GRADING:
        _grade(project.in_worktree(project.root), job, now)
    else:
        _follow(project, job, now)


def give_up(project: Project, job: Job, now: float) -> None:
    """What the person typed must not vanish with a job that keeps failing."""
    from uptake.questions import grading

    if job.kind == JobKind.GRADE_ANSWER:
        grading.hand_back(project, job.key, now)
    elif job.kind == JobKind.GRADE_POSSIBLE_ANSWERS:
        grading.leave_candidates(project, job.key, now)


def _grade(project: Project, job: Job, now: float) -> None:
    from uptake.questions import grading

    if card_tasks.turns_away(project, job, now):
        return
    if job.kind == JobKind.GRADE_ANSWER:  # asked for in so many words, so a pause does not hold it
        grading.grade_later(project, job.key)
    elif state.is_paused(project.store, None, now):
        raise ModelError("paused", "uptake is paused.", retry_at=now + HOUR / 6)
    else:
        grading.judge_candidates(project, job.key)


def _follow(project: Project, job: Job, now: float) -> None:
    from uptake.questions import prefetch, track_changes

    if job.kind == JobKind.TRACK_CHANGES:
        if os.path.isdir(job.payload["worktree"]):
            track_changes.track(project.in_worktree(job.payload["worktree"]), job.payload, now)
            lesson_tasks.verify_later(project, job.payload["worktree"], now)
        pruning.prune(project.store, now)
    elif job.kind == JobKind.PREVIEW_CHANGES:
        track_changes.peek(project, job.key, now)
    elif job.kind == JobKind.RECHECK_QUESTIONS:
        prefetch.recheck(project, job.key, now)
    elif (session := sessions.find(project.store, job.key)) and os.path.isdir(session.worktree):
        prefetch.choose(project.in_worktree(session.worktree), session, now)
