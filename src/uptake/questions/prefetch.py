"""Have a question about the agent's latest changes ready for the end of its turn."""

from __future__ import annotations

import time
from collections import defaultdict

from uptake.code.symbol_diff import FileChange, SymbolChange, symbol_changes
from uptake.core.files import read_source
from uptake.core.options import BUILTIN
from uptake.core.paths import FOLLOWED, may_read
from uptake.models.backend import ModelError
from uptake.project import Project
from uptake.questions.budget import allows_one_soon
from uptake.questions.by_model import ModelQuestion
from uptake.questions.generate import Chooser, asked_about, is_askable
from uptake.questions.key_basis import Bases
from uptake.questions.key_check import current_line, still_true
from uptake.store import change_log, question_queue, questions, sessions, state, turns
from uptake.store.change_log import Subject
from uptake.store.sessions import Session
from uptake.store.turns import StoredTurn

_EARLY_CALLS = 2  # in one turn, before it ends
_EARLY_CALLS_IF_GROWN = 4  # each of the further ones only once the turn has doubled
_FINISHED = "what the agent has just changed"
_UNFINISHED = (
    "what the agent has changed so far. It is still working, so decline if this looks like groundwork for "
    "the real change, and do not ask about what is merely unfinished"
)


def recheck(project: Project, session: str, now: float) -> None:
    """Keep the waiting questions that are still true of the code, and withdraw the others."""
    for offer in question_queue.waiting(project.store, session, now):
        question = questions.require(project.store, offer.question)
        if seen := still_true(Bases(project.in_worktree(offer.worktree)), question):
            question_queue.confirm(
                project.store, question.id, current_line(question, seen.symbol), seen.fingerprint
            )
        else:
            question_queue.withdraw(project.store, question.id)


def choose(project: Project, session: Session, now: float) -> None:
    """From all that a turn has changed so far, whenever some of it is new."""
    store = project.store
    if state.is_paused(store, session.id, now):
        return
    recheck(project, session.id, now)
    if project.backend != BUILTIN:
        for offer, _ in _outgrown(project, session, now):
            question_queue.withdraw(store, offer.question)
    latest = turns.latest(store, session.id)
    since = min(now - question_queue.FRESH, latest.at if latest and not latest.ended else now)
    lined_up = change_log.subjects(store, session.id, since)
    if new := [subject for subject in lined_up if not subject.considered]:
        there = project.in_worktree(new[-1].worktree)
        _choose_among(there, session, [s for s in lined_up if s.worktree == there.root], new, now)
    # The rules rank every question, so one that is still waiting has held its own against the rest.
    for offer, turn in _outgrown(project, session, now):
        question_queue.set_lines(store, offer.question, turn.lines)


def _outgrown(
    project: Project, session: Session, now: float
) -> list[tuple[question_queue.Offer, StoredTurn]]:
    return [
        (offer, turn)
        for offer in question_queue.waiting(project.store, session.id, now)
        if (turn := turns.find(project.store, offer.turn)) and turns.has_outgrown(turn.lines, offer.lines)
    ]


def _choose_among(
    project: Project, session: Session, lined_up: list[Subject], new: list[Subject], now: float
) -> None:
    store = project.store
    turn_at = {at: turns.latest(store, session.id, at) for at in {s.at for s in [*lined_up, *new]}}
    growing = {turn.id: turn for subject in new if (turn := turn_at[subject.at])}
    whole = [s for s in lined_up if not s.considered or ((turn := turn_at[s.at]) and turn.id in growing)]
    changes = _still_true(project, whole)
    subjects = [change for change in changes if is_askable(change) and not asked_about(project, change)]
    fresh = {(subject.path, subject.symbol, subject.digest) for subject in new}
    if not any((change.path, change.name, change.symbol.digest) in fresh for change in subjects):
        change_log.mark_considered(store, new)
        return
    early = bool(change_log.touched_worktrees(store, session.id))
    requests = dict.fromkeys(text for turn in growing.values() for text in turns.requests(store, turn))
    about, intent = _UNFINISHED if early else _FINISHED, _intent(list(requests))
    chooser = Chooser(project, subjects, changes, about, session=session.id, intent=intent)
    waiting = [offer for offer in question_queue.waiting(store, session.id, now) if not offer.is_card]
    if project.backend == BUILTIN:
        choice = chooser.by_rules()
        if choice and waiting and choice.value <= waiting[0].value:
            return  # its turn may come
    else:
        has_question = bool(waiting or question_queue.open_in(store, session.id))
        if reason := _reason_to_wait(project, session, has_question, early, now):
            chooser.note(reason, project.backend)
            return
        with store.writing():
            sessions.update(store, session.id, early_calls=session.early_calls + early)
            for turn in growing.values():
                turns.update(store, turn.id, lines_offered=turn.lines)
        try:
            choice = chooser.by_model(background=True)
        except ModelError as error:
            if error.retry_at is None:  # it was paid for, and the same request would fail again
                change_log.mark_considered(store, new)
            raise
    change_log.mark_considered(store, new)
    if choice:
        made_in = {(subject.path, subject.symbol): turn_at[subject.at] for subject in whole}
        _offer(chooser, session, choice, made_in.get((choice.change.path, choice.change.name)), time.time())


def _intent(requests: list[str]) -> str:
    """The latest comes first, since the end is what a limit cuts off."""
    return "\n\nBefore that: ".join(reversed(requests))


def _reason_to_wait(
    project: Project, session: Session, has_question: bool, early: bool, now: float
) -> str | None:
    if has_question:
        return "question_waiting"
    if not allows_one_soon(project.store, project.settings, now):
        return "question_budget"
    turn = turns.latest(project.store, session.id)
    has_grown = turn and turns.has_outgrown(turn.lines, turn.lines_offered)
    allowed = _EARLY_CALLS_IF_GROWN if has_grown else _EARLY_CALLS
    return "turn_running" if early and session.early_calls >= allowed else None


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


def _offer(
    chooser: Chooser, session: Session, choice: ModelQuestion, turn: StoredTurn | None, now: float
) -> None:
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
            turn=turn.id if turn else None,
            lines=turn.lines if turn else 0,
        )
        question_queue.put(project.store, offer)
    # The code may have moved on while the model was thinking.
    recheck(project, session.id, now)
