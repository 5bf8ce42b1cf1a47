"""Follow a session's changes in the background, and line them up to be asked about."""

from __future__ import annotations

import os
from functools import partial
from typing import Any

from uptake.changes.authorship import agent_changes
from uptake.changes.snapshots import finish_snapshot, take_snapshot
from uptake.changes.work_period import WorkPeriod
from uptake.code.symbol_diff import SymbolChange
from uptake.core.ids import fingerprint
from uptake.core.options import BUILTIN
from uptake.project import Project
from uptake.questions.generate import is_askable
from uptake.questions.prefetch import recheck
from uptake.store import cards, change_log, jobs, sessions, turns
from uptake.store.change_log import Snapshot, Subject, Touch
from uptake.store.jobs import JobKind


def track(project: Project, span: dict[str, Any], now: float) -> None:
    """Record the agent's changes between two boundaries."""
    store, session = project.store, span["session"]
    before = Snapshot(**span["before"]) if span["before"] else None
    touches = [Touch(**touch) for touch in span["touches"]]
    after, ignore = Snapshot(**span["after"]), project.settings["privacy.ignore"]
    blobs = finish_snapshot(store, project.root, after, ignore) if _ran_commands(touches) else {}
    period = WorkPeriod(
        project.root, before, after, touches, lambda key: blobs.get(key, change_log.blob(store, key))
    )
    found = agent_changes(period, ignore)
    anchors = [
        (c.path, c.name, c.after.digest if c.after else "", c.symbol.body_digest, who) for c, who in found
    ]
    with store.writing():
        for anchor in anchors:
            change_log.add_change(store, session, *anchor, period.after.at)
    if span["ask"]:
        _line_up(project, session, period, found, now)


def preview(project: Project, session: str, now: float) -> None:
    """Look at a turn that is still running. Nothing is recorded as a change yet."""
    store = project.store
    for worktree in filter(os.path.isdir, change_log.touched_worktrees(store, session)):
        there = project.in_worktree(worktree)
        ignore = there.settings["privacy.ignore"]
        with store.writing():  # as one reading, since a hook may end the turn at any time
            before = change_log.baseline(store, session, worktree)
            touches = change_log.touches(store, session, worktree)
        if touches:
            after, blobs = take_snapshot(store, worktree, ignore)
            blobs |= finish_snapshot(store, worktree, after, ignore) if _ran_commands(touches) else {}
            with store.writing():
                change_log.add_blobs(store, blobs, now)
            period = WorkPeriod(worktree, before, after, touches, partial(change_log.blob, store))
            found = agent_changes(period, ignore)
            # If the turn ended meanwhile, the snapshot may hold the person's work too.
            if _same(before, change_log.baseline(store, session, worktree)):
                _line_up(there, session, period, found, now)


def _ran_commands(touches: list[Touch]) -> bool:
    """A command may have written in any submodule. Those that a tool edited are in every snapshot."""
    return any(touch.path is None for touch in touches)


def _same(one: Snapshot | None, other: Snapshot | None) -> bool:
    return (one and one.at) == (other and other.at)


def _line_up(
    project: Project, session: str, period: WorkPeriod, found: list[tuple[SymbolChange, str]], now: float
) -> None:
    store = project.store
    changed_at = max(touch.at for touch in period.touches)  # by which a subject's turn is known
    askable = [change for change, _ in found if is_askable(change)]
    blobs: dict[str, str] = {}
    lined_up = []
    for change, authorship in found:
        if change.after:
            key = None if change.file.before is None else fingerprint(change.file.before.encode())
            blobs |= {key: change.file.before or ""} if key else {}
            subject = Subject(
                session=session,
                worktree=project.root,
                path=change.path,
                symbol=change.name,
                digest=change.after.digest,
                authorship=authorship,
                at=changed_at,
                before=key,
                considered=not is_askable(change),
            )
            lined_up.append(subject)
    recheck(project, session, now)
    with store.writing():
        change_log.add_blobs(store, blobs, now)
        for subject in lined_up:
            change_log.add_subject(store, subject)
        if turn := turns.latest(store, session, changed_at):
            lines = sum(len(change.added) + len(change.removed) for change in askable)
            turns.update(store, turn.id, looked_at=period.after.at, lines=max(lines, turn.lines))
        if cards.outdated(store)[0] or cards.for_a_session(store, now, 1):
            jobs.enqueue(store, JobKind.OFFER_CARD, session, now)
        if askable and (owner := sessions.find(store, session)):
            provider = None if project.backend == BUILTIN else owner.provider
            jobs.enqueue(store, JobKind.CHOOSE_QUESTION, session, now, provider=provider)
