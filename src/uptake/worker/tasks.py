"""What each kind of job does. A handler imports what it needs, so that a worker starts quickly."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress

from uptake.changes import snapshots
from uptake.core.errors import UptakeError
from uptake.core.options import BUILTIN
from uptake.core.provider import current_provider
from uptake.lessons.catch_up import catch_up
from uptake.models.backend import ModelError
from uptake.project import Project, guidance
from uptake.store import concerns, jobs, lesson_queries, lessons, proposals, pruning, sessions, state
from uptake.store.jobs import Job, JobKind
from uptake.sync.git.folder import pick_up

Handler = Callable[[Project, Job, float], None]


def run(project: Project, job: Job, now: float) -> None:
    HANDLERS[job.kind](project.in_worktree(project.root), job, now)


def give_up(project: Project, job: Job, now: float) -> None:
    """What the person typed must not vanish with a job that keeps failing."""
    from uptake.questions import grading

    if job.kind == JobKind.GRADE_ANSWER:
        grading.hand_back(project, job.key, now)
    elif job.kind == JobKind.GRADE_POSSIBLE_ANSWERS:
        grading.leave_candidates(project, job.key, now)


def _in_its_worktree(work: Callable[[Project, float], None]) -> Handler:
    """For a job whose key is a work tree, which may have been removed since."""

    def handler(project: Project, job: Job, now: float) -> None:
        if os.path.isdir(root := job.key or project.root):
            work(project.in_worktree(root), now)

    return handler


def _read_snapshot(project: Project, job: Job, now: float) -> None:
    if os.path.isdir(root := job.payload["worktree"]):
        ignore = project.in_worktree(root).settings["privacy.ignore"]
        snapshots.read_rest(project.store, job.payload["session"], root, now, ignore)


def _track_changes(project: Project, job: Job, now: float) -> None:
    from uptake.questions.track_changes import track

    if os.path.isdir(root := job.payload["worktree"]):
        track(project.in_worktree(root), job.payload, now)
        _follow_files(project.in_worktree(root), now)
        _check_anchors_later(project, root, now)
    pruning.prune(project.store, now)


def _preview_changes(project: Project, job: Job, now: float) -> None:
    from uptake.questions.track_changes import preview

    preview(project, job.key, now)
    # If the agent has just committed, the mention is then ready for the end of this turn.
    if concerns.any_unmentioned(project.store) and (session := sessions.find(project.store, job.key)):
        jobs.enqueue(project.store, JobKind.MENTION_CONCERNS, session.worktree, now)


def _mention_concerns(project: Project, now: float) -> None:
    from uptake.questions.concern_check import mention_after_commit

    mention_after_commit(project, now)


def _recheck_questions(project: Project, job: Job, now: float) -> None:
    from uptake.questions.prefetch import recheck

    recheck(project, job.key, now)


def _follow_files(project: Project, now: float) -> None:
    from uptake.exchange.importers.following import follow

    with suppress(UptakeError):  # nothing is noted as read, so the next turn tries again
        follow(project, now, everywhere=True)
    catch_up(project, now)


def _check_anchors_later(project: Project, worktree: str, now: float) -> None:
    if lesson_queries.has_places(project.store):
        jobs.enqueue(project.store, JobKind.CHECK_ANCHORS, worktree, now)


def _check_anchors(project: Project, now: float) -> None:
    from uptake.lessons.staleness import verify

    pick_up(project, now)
    catch_up(project, now)
    verify(project, now)


def _grade_answer(project: Project, job: Job, now: float) -> None:
    from uptake.review.answerable import grade_answer

    grade_answer(project, job.key, now)


def _grade_possible_answers(project: Project, job: Job, now: float) -> None:
    from uptake.review.answerable import grade_possible_answers

    grade_possible_answers(project, job.key, now)


def _choose_question(project: Project, job: Job, now: float) -> None:
    from uptake.questions.prefetch import choose

    if (session := sessions.find(project.store, job.key)) and os.path.isdir(session.worktree):
        choose(project.in_worktree(session.worktree), session, now)


def _offer_card(project: Project, job: Job, now: float) -> None:
    from uptake.review.session_card import offer_card

    if (session := sessions.find(project.store, job.key)) and os.path.isdir(session.worktree):
        offer_card(project.in_worktree(session.worktree), session, now, starting=job.payload == "start")


def _read_transcript(project: Project, job: Job, now: float) -> None:
    from uptake.wrapup.signals.capture import read_session

    if session := sessions.find(project.store, job.key):
        read_session(project, session.id, now)
        if project.backend != BUILTIN and (session.attended or project.settings["questions.unattended"]):
            jobs.enqueue(project.store, JobKind.FIND_SIGNALS_BY_MODEL, job.key, now, None, session.provider)


def _start_upkeep(project: Project, job: Job, now: float) -> None:
    """Queue what is due when a session starts."""
    from uptake.install.worktrees import unreached

    pruning.prune(project.store, now)
    if not os.path.isdir(job.key):
        return
    project = project.in_worktree(job.key)
    guidance.announce_pulled(project, now)
    pick_up(project, now)
    _follow_files(project, now)
    store, stores = project.store, project.stores
    if text := unreached(project.repo):
        state.tell_once(store, "worktrees", f"uptake: {text}", now)
    if project.personal_trouble:
        state.tell_once(store, "personal", f"uptake: {project.personal_trouble}", now)
    else:
        state.settle(store, "personal")
    _check_anchors_later(project, project.root, now)
    if project.backend != BUILTIN and any(lessons.unprepared(each, 1) for each in stores):
        jobs.enqueue(store, JobKind.WRITE_CUES, "", now, provider=current_provider())
    if project.settings["curation.auto"] and store.has_lessons():
        jobs.enqueue(store, JobKind.CURATE_LESSONS, "", now, provider=current_provider())


def _read_earlier_transcripts(project: Project, job: Job, now: float) -> None:
    from uptake.wrapup.reminder import waiting_signals
    from uptake.wrapup.signals import capture

    if sessions.find(project.store, job.key):
        capture.pick_up(project, job.key, now)
        with project.store.writing():
            if (text := waiting_signals(project.store, job.key)) and not job.payload["told"]:
                state.tell(project.store, job.key, text, now)


def _find_signals_by_model(project: Project, job: Job, now: float) -> None:
    from uptake.wrapup.signals.by_model import notice

    store = project.store
    # It is never tried again here: the excerpt stays, for the next capture or the wrap-up.
    if sessions.find(store, job.key) and not job.tries and not state.is_paused(store, job.key, now):
        with suppress(ModelError):
            notice(project, job.key, background=True)


def _extract_lessons(project: Project, now: float) -> None:
    from uptake.lessons.extraction.gather import extract

    extract(project, now)


def _write_cues(project: Project, now: float) -> None:
    from uptake.lessons.search.cues import prepare

    catch_up(project, now)
    if not state.is_paused(project.store, None, now):
        with suppress(ModelError):  # the next session brings another chance
            prepare(project, now)


def _curate_lessons(project: Project, now: float) -> None:
    from uptake.lessons.curation import curate_if_due

    if not state.is_paused(project.store, None, now):
        with suppress(ModelError):  # the next session brings another chance
            curate_if_due(project, now)
        if proposals.any_approved(project.store):
            from uptake.wrapup.routes.update_files import withdraw_retired

            if files := withdraw_retired(project):
                text = f"uptake took the text of archived or merged lessons out of {', '.join(files)}."
                state.tell(project.store, None, text, now)


def _reword_cards(project: Project, job: Job, now: float) -> None:
    from uptake.review.rewording import reword

    reword(project, now)


HANDLERS: dict[JobKind, Handler] = {
    JobKind.READ_SNAPSHOT: _read_snapshot,
    JobKind.TRACK_CHANGES: _track_changes,
    JobKind.PREVIEW_CHANGES: _preview_changes,
    JobKind.RECHECK_QUESTIONS: _recheck_questions,
    JobKind.CHECK_ANCHORS: _in_its_worktree(_check_anchors),
    JobKind.MENTION_CONCERNS: _in_its_worktree(_mention_concerns),
    JobKind.GRADE_ANSWER: _grade_answer,
    JobKind.GRADE_POSSIBLE_ANSWERS: _grade_possible_answers,
    JobKind.CHOOSE_QUESTION: _choose_question,
    JobKind.OFFER_CARD: _offer_card,
    JobKind.READ_TRANSCRIPT: _read_transcript,
    JobKind.START_UPKEEP: _start_upkeep,
    JobKind.READ_EARLIER_TRANSCRIPTS: _read_earlier_transcripts,
    JobKind.FIND_SIGNALS_BY_MODEL: _find_signals_by_model,
    JobKind.EXTRACT_LESSONS: _in_its_worktree(_extract_lessons),
    JobKind.WRITE_CUES: _in_its_worktree(_write_cues),
    JobKind.CURATE_LESSONS: _in_its_worktree(_curate_lessons),
    JobKind.REWORD_CARDS: _reword_cards,
}
