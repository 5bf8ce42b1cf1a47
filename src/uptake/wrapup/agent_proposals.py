"""Take an agent's lesson as a proposal, which waits for the person like any from a wrap-up."""

from __future__ import annotations

from dataclasses import replace

from uptake.core.errors import UptakeError
from uptake.lessons import edit
from uptake.lessons.drafts import LessonDraft
from uptake.project import Project
from uptake.store import lessons, proposals, signals
from uptake.store.lessons import Lesson, LessonStatus
from uptake.store.proposals import Proposal
from uptake.store.signals import AGENT, OBSERVATION, Signal, SignalState
from uptake.wrapup import by_rules, repeats
from uptake.wrapup.candidates import LessonCandidate, judge, topic_of
from uptake.wrapup.signals import capture

KNOWN, DECLINED = "known", "declined"
MAX_WAITING = 100  # from agents: more would never be reviewed
_OUTCOMES = {
    LessonStatus.ACTIVE: KNOWN,
    LessonStatus.MERGED: KNOWN,
    LessonStatus.PROPOSED: LessonStatus.PROPOSED,
    LessonStatus.REJECTED: DECLINED,
    LessonStatus.ARCHIVED: DECLINED,
}


def propose(project: Project, draft: LessonDraft, now: float) -> tuple[Lesson, str]:
    """The proposal, or the lesson that answers it already, and which. No kept lesson is changed."""
    said = Signal(
        at=now,
        session=draft.session,
        kind=OBSERVATION,
        source=AGENT,
        found_by="note",
        text=draft.content,
        quote=draft.content,
        detail={},
        state=SignalState.WRAPPED,
    )
    candidate = LessonCandidate(by_rules.from_words(said.text, said).kind, draft.content, [said])
    repeated, candidate.contradicts = repeats.among_active(project, candidate, None)
    if repeated:
        return repeated, KNOWN
    judge(candidate, topic_of(project))
    store = project.store
    with store.writing():
        if earlier := _earlier(project, candidate):
            return earlier, _OUTCOMES[earlier.status]
        if sum(each.source == AGENT for each in lessons.every(store, LessonStatus.PROPOSED)) >= MAX_WAITING:
            message = f"{MAX_WAITING} of an agent's proposals are waiting already."
            raise UptakeError("too_many", message, "Review them with `uptake wrap-up`.")
        # A failed gate is shown and does not hold it back: the agent has said that it waits.
        lesson = edit.add(project, replace(draft, source=AGENT), now, LessonStatus.PROPOSED)
        capture.keep(project, [said], draft.session)
        proposal = Proposal(
            lesson=lesson.id,
            at=now,
            kind=candidate.kind,
            gates=candidate.gates,
            signals=[(signals.find(store, said.key) or said).id],
            parts={"contradicts": candidate.contradicts},
        )
        proposals.put(store, proposal)
    return lesson, LessonStatus.PROPOSED


def _earlier(project: Project, candidate: LessonCandidate) -> Lesson | None:
    store = project.store
    if (twin := lessons.with_content(store, candidate.content)) and twin.status in _OUTCOMES:
        return twin
    if edit.was_purged(store, candidate.content):
        raise UptakeError("purged", "This lesson was erased for good.", "Do not propose it again.")
    found = (
        repeats.earlier_proposal(project, candidate, status)
        for status in (LessonStatus.REJECTED, LessonStatus.PROPOSED)
    )
    return next(filter(None, found), None)
