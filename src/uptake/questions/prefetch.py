"""Have a question about the agent's latest changes ready for the end of its turn."""

from __future__ import annotations

import time
from collections import defaultdict

from uptake.code.symbol_diff import FileChange, SymbolChange, symbol_changes
from uptake.core.files import read_source
from uptake.core.options import BUILTIN
from uptake.core.paths import FOLLOWED, may_read
from uptake.core.times import MINUTE
from uptake.models.backend import ModelError
from uptake.project import Project
from uptake.questions.budget import allows_one_soon
from uptake.questions.by_model import ModelQuestion
from uptake.questions.generate import Chooser, asked_about, is_askable
from uptake.questions.key_check import current_line, still_holds
from uptake.store import change_log, question_queue, questions, sessions, state
from uptake.store.change_log import Subject
from uptake.store.sessions import Session

_EARLY_CALLS = 2  # in one turn, before it ends
_FINISHED = "what the agent has just changed"
_UNFINISHED = (
    "what the agent has changed so far. It is still working, so decline if this looks like groundwork for "
    "the real change, and do not ask about what is merely unfinished"
)


def recheck(project: Project, session: str, now: float) -> None:
    """Keep the waiting questions that are still true of the code, and withdraw the others."""
    for offer in question_queue.waiting(project.store, session, now):
        question = questions.require(project.store, offer.question)
        if seen := still_holds(offer.worktree, question):
            question_queue.confirm(
                project.store, question.id, current_line(question, seen.symbol), seen.fingerprint
            )
        else:
            question_queue.withdraw(project.store, question.id)


def choose(project: Project, session: Session, now: float) -> None:
    store, by_rules = project.store, project.backend == BUILTIN
    if state.is_paused(store, session.id, now):
        return
    recheck(project, session.id, now)
    lined_up = change_log.subjects(store, session.id, now - question_queue.FRESH)
    new = [subject for subject in lined_up if not subject.considered]
    if not new:
        return
    project = project.in_worktree(new[-1].worktree)
    current = _still_true(project, [s for s in lined_up if s.worktree == project.root])
    fresh = {(subject.path, subject.symbol, subject.digest) for subject in new}
    unasked = [c for c in current if is_askable(c) and not asked_about(project, c)]
    subjects = [c for c in unasked if (c.path, c.name, c.symbol.digest) in fresh]
    early = bool(change_log.touched_worktrees(store, session.id))
    # What changed earlier in the same turn is context, and what changed before that is not.
    turn_began = min(subject.at for subject in new) - 10 * MINUTE
    recent = {(subject.path, subject.symbol) for subject in lined_up if subject.at >= turn_began}
    context = [change for change in current if (change.path, change.name) in recent]
    chooser = Chooser(project, subjects, context, _UNFINISHED if early else _FINISHED, session=session.id)
    waiting = [offer for offer in question_queue.waiting(store, session.id, now) if not offer.is_card]
    choice = None
    if subjects and by_rules:
        choice = chooser.by_rules()
        if choice and waiting and choice.value <= waiting[0].value:
            return  # its turn may come
    elif subjects:
        has_question = bool(waiting or question_queue.open_in(store, session.id))
        if reason := _reason_to_wait(project, session, has_question, early, now):
            chooser.note(reason, project.backend)
            return
        sessions.update(store, session.id, early_calls=session.early_calls + early)
        try:
            choice = chooser.by_model(background=True)
        except ModelError as error:
            if error.retry_at is None:  # it was paid for, and the same request would fail again
                change_log.mark_considered(store, new)
            raise
    change_log.mark_considered(store, new)
    if choice:
        _offer(chooser, session, choice, time.time())


def _reason_to_wait(
    project: Project, session: Session, has_question: bool, early: bool, now: float
) -> str | None:
    if has_question:
        return "question_waiting"
    if not allows_one_soon(project.store, project.settings, now):
        return "question_budget"
    return "turn_running" if early and session.early_calls >= _EARLY_CALLS else None


def _still_true(project: Project, lined_up: list[Subject]) -> list[SymbolChange]:
    """The changes again, for those symbols that are still as the agent left them. The latest version wins."""
    wanted: dict[tuple[str, str | None], set[tuple[str, str]]] = defaultdict(set)
    for subject in lined_up:
        if may_read(subject.path, project.settings["privacy.ignore"], FOLLOWED):
            wanted[subject.path, subject.before].add((subject.symbol, subject.digest))
    found: dict[tuple[str, str], SymbolChange] = {}
    for (path, before), anchors in wanted.items():
        file = FileChange(
            path, change_log.blob(project.store, before) if before else None, read_source(project.root, path)
        )
        for change in symbol_changes([file]):
            if change.after and (change.name, change.after.digest) in anchors:
                found[path, change.name] = change
    return list(found.values())


def _offer(chooser: Chooser, session: Session, choice: ModelQuestion, now: float) -> None:
    project = chooser.project
    with project.store.writing():
        question = chooser.keep(choice, project.backend, now)
        offer = question_queue.Offer(
            question=question.id,
            session=session.id,
            worktree=project.root,
            at=now,
            value=choice.value,
            line=question.line,
        )
        question_queue.put(project.store, offer)
    # The code may have moved on while the model was thinking.
    recheck(project, session.id, now)
