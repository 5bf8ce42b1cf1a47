"""Wrap up: turn pending signals into proposals. Nothing becomes active here, and no file is written."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from filelock import FileLock

from uptake.core.batching import batched
from uptake.core.errors import UptakeError
from uptake.core.options import BUILTIN
from uptake.lessons import edit
from uptake.lessons.drafts import LessonDraft
from uptake.project import Project
from uptake.store import lessons, past_sessions, proposals, signals
from uptake.store.lessons import Lesson, LessonStatus
from uptake.store.proposals import BEHAVIOUR, FACT, JUDGMENT, PROCEDURE, Proposal
from uptake.store.signals import HYPOTHESIS, PERSON, RULES, HypothesisOutcome, Signal, SignalState
from uptake.wrapup import approval, by_rules, hypotheses, repeats, undecided
from uptake.wrapup.candidates import LessonCandidate, judge, topic_of
from uptake.wrapup.drafted_checks import drafting
from uptake.wrapup.drafted_checks.past import Past
from uptake.wrapup.ideas import Idea, parked_ideas
from uptake.wrapup.routes import destinations

_AT_A_TIME = 80  # signals. Except of past sessions, the rest wait for the next wrap-up


@dataclass
class WrapUp:
    signals: list[Signal]
    hypotheses: list[Signal] = field(default_factory=list)
    noted: list[Lesson] = field(default_factory=list)
    known: list[Lesson] = field(default_factory=list)  # already kept or rejected, so not asked again
    ideas: list[Idea] = field(default_factory=list)


def wrap_up(
    project: Project,
    sessions: Sequence[str | None],
    past: Sequence[str],
    progress: Callable[[int, int], None],
    now: float,
) -> WrapUp:
    # Not one transaction, which would lock hooks out while a model or a search runs.
    with FileLock(project.home / "wrap-up.lock"):
        earlier = {lesson.id for lesson in undecided.proposed(project)}
        result = _wrap_up(project, sessions, now)
        _wrap_up_past(project, past, result, progress, now)
        result.noted += _draft_checks(project, earlier, now)
    # A later batch may have brought one up again.
    result.known = list({each.id: each for each in result.known}.values())
    noted = lessons.numbered(project.store, dict.fromkeys(each.n for each in result.noted))
    result.noted = [each for each in noted if each.status == LessonStatus.NOTED]
    return result


def _wrap_up(project: Project, sessions: Sequence[str | None], now: float) -> WrapUp:
    store = project.store
    every = sorted((s for each in sessions for s in signals.of_session(store, each)), key=lambda s: s.at)
    pending = [signal for signal in every if signal.state == SignalState.PENDING]
    if len(pending) > _AT_A_TIME:
        project.warn(f"{len(pending) - _AT_A_TIME:,} more notes wait. Run `uptake wrap-up` again for them.")
    first = {signal.id for signal in sorted(pending, key=_is_routine)[:_AT_A_TIME]}
    taken, result = [signal for signal in pending if signal.id in first], WrapUp([])
    if not pending:
        return result
    # A guess that was left open may have been settled since.
    read = [signal for signal in every if signal in taken or signal.outcome == HypothesisOutcome.OPEN]
    _take_in(project, read, result, now)
    return result


def _wrap_up_past(
    project: Project, past: Sequence[str], result: WrapUp, progress: Callable[[int, int], None], now: float
) -> None:
    """All of their signals. What the person said goes first, so that one call sees what they repeated."""
    every = (signal for session in past for signal in signals.of_session(project.store, session))
    pending = [signal for signal in every if signal.state == SignalState.PENDING]
    pending.sort(key=lambda signal: (signal.source != PERSON, -signal.at))
    done = 0
    for batch in batched(pending, _AT_A_TIME):
        progress(done, len(pending))
        try:
            _take_in(project, sorted(batch, key=lambda signal: signal.at), result, now)
        except UptakeError as error:
            project.warn(f"{len(pending) - done:,} notes of past sessions still wait. {error}")
            return
        done += len(batch)


def _take_in(project: Project, read: list[Signal], result: WrapUp, now: float) -> None:
    store = project.store
    for rank, candidate in enumerate(_joined(_candidates(project, read))):
        candidate.parts["rank"] = rank  # a model puts the most valuable first
        named = edit.find(project, candidate.repeats) if candidate.repeats else None
        if settled := _settled(project, candidate, named):
            _add_evidence(project, settled, candidate)
            result.known.append(settled)
        elif (lesson := _propose(project, candidate, named, now)) and lesson.status == LessonStatus.NOTED:
            result.noted.append(lesson)
    taken = [signal for signal in read if signal.state == SignalState.PENDING]
    guesses = [signal for signal in read if signal.kind == HYPOTHESIS]
    result.signals += taken
    result.hypotheses += guesses
    result.ideas += parked_ideas(project, taken)
    with store.writing():
        for guess in guesses:
            signals.resolve(store, guess)
        signals.set_state(store, taken, SignalState.WRAPPED)


def _draft_checks(project: Project, earlier: set[str], now: float) -> list[Lesson]:
    """For all that waits. Returns the new repeats that are set aside, since not even a check came of them."""
    rules, new_repeats = [], []
    for lesson in undecided.proposed(project):
        proposal = proposals.find(project.store, lesson.id)
        if repeated := proposal and approval.repeated_by(project, proposal):
            rules.append(repeated)
            if lesson.id not in earlier:
                new_repeats.append(lesson)
        elif proposal and proposal.kind != JUDGMENT:
            rules.append(lesson)
    drafting.draft(Past(project), rules)
    idle = (lesson for lesson in new_repeats if approval.review(project, lesson).is_idle)
    return [
        edit.revise(project, each, "there is nothing to decide", now, status=LessonStatus.NOTED)
        for each in idle
    ]


def _is_routine(signal: Signal) -> bool:
    """The rules find many of these in a long session, and they seldom lead to a lesson."""
    return signal.found_by == RULES and signal.source != PERSON


def _candidates(project: Project, read: list[Signal]) -> list[LessonCandidate]:
    hypotheses.resolve(read)
    if project.backend == BUILTIN:
        return list(by_rules.candidates(read))
    from uptake.models.routing import is_withheld, route_of

    names = {signal.session for signal in read}
    routes = {name: route_of(project, name) for name in names if not is_withheld(project, name)}
    kept_here = [signal for signal in read if signal.session not in routes]
    groups: dict[object, list[Signal]] = {}
    for signal in read:
        if signal.session in routes:
            groups.setdefault(routes[signal.session], []).append(signal)
    found = [candidate for group in groups.values() for candidate in _by_model(project, group)]
    return [*found, *by_rules.candidates(kept_here)]


def _by_model(project: Project, read: list[Signal]) -> list[LessonCandidate]:
    """One call, for signals whose sessions have one provider."""
    from uptake.wrapup import by_model

    found = list(by_rules.candidates(read))
    try:
        return by_model.candidates(project, read, found)
    except UptakeError as error:
        if any(
            past and past.is_sent for past in (past_sessions.find(project.store, s.session) for s in read)
        ):
            raise  # their signals cost many calls, and would be used up
        project.warn(f"The built-in rules stand in for the model. {error}")
        return found


def _joined(found: list[LessonCandidate]) -> list[LessonCandidate]:
    """The same thing said twice is one candidate with twice the evidence."""
    kept: list[LessonCandidate] = []
    for candidate in found:
        if twin := next((each for each in kept if repeats.are_twins(each, candidate)), None):
            twin.rest_on(candidate.signals)
            if twin.in_passing and not candidate.in_passing:  # the plainer wording stands for both
                candidate.rest_on(twin.signals)
                kept[kept.index(twin)] = candidate
        else:
            kept.append(candidate)
    return kept


def _settled(project: Project, candidate: LessonCandidate, named: Lesson | None) -> Lesson | None:
    """What the person has decided on it already, if that still answers it. Sets what it repeats too."""
    repeated, candidate.contradicts = repeats.among_active(project, candidate, named)
    candidate.repeats = repeated.id if repeated else None
    happened = candidate.signals[-1].at
    if repeated and repeats.active_since(project, repeated) > happened:
        return repeated  # it was kept afterwards, so it did not fail
    if named and named.status == LessonStatus.REJECTED:
        return named
    if rejected := repeats.earlier_proposal(project, candidate, LessonStatus.REJECTED):
        return rejected
    forgotten = lessons.with_content(project.store, candidate.content)
    return (
        forgotten
        if forgotten and forgotten.status == LessonStatus.ARCHIVED and forgotten.revised_at > happened
        else None
    )


def _propose(project: Project, candidate: LessonCandidate, named: Lesson | None, now: float) -> Lesson | None:
    store = project.store
    if waiting := _earlier(project, candidate, named, LessonStatus.PROPOSED):
        _add_evidence(project, waiting, candidate)
        return waiting
    if (draft := _draft(project, candidate)) is None:
        return None
    # What was only noted may pass now that it has come up again.
    noted = _earlier(project, candidate, named, LessonStatus.NOTED)
    if noted and (before := proposals.find(store, noted.id)):
        candidate.rest_on(filter(None, (signals.find(store, id) for id in before.signals)))
    judge(candidate, topic_of(project))
    repeated = edit.find(project, candidate.repeats) if candidate.repeats else None
    by_hook = not repeated and not candidate.most_sessions and _would_load(project, candidate.kind)
    with store.writing():
        if noted and not candidate.passes:
            lesson = noted
        else:
            lesson = edit.add(
                project, draft, now, LessonStatus.PROPOSED if candidate.passes else LessonStatus.NOTED
            )
        proposal = Proposal(
            lesson=lesson.id,
            at=now,
            kind=candidate.kind,
            everywhere=candidate.everywhere,
            gates=candidate.gates,
            signals=[],
            parts=candidate.parts | {"contradicts": candidate.contradicts, "store_only": by_hook},
            repeats=candidate.repeats,
            failure=repeats.why_it_failed(project, repeated, candidate.signals[-1]) if repeated else None,
        )
        proposals.put(store, proposal)
        _add_evidence(project, lesson, candidate)
    return lesson


def _earlier(
    project: Project, candidate: LessonCandidate, named: Lesson | None, status: LessonStatus
) -> Lesson | None:
    """A model knows the same thing in other words, so its choice comes first."""
    if named and named.status == status and not candidate.repeats:
        return named
    return repeats.earlier_proposal(project, candidate, status)


def _would_load(project: Project, kind: str) -> bool:
    """Whether its route is a file that the client loads, whatever the task."""
    if kind == FACT:
        return destinations.configured(project, "routes.fact") is None
    return kind == BEHAVIOUR or (kind == PROCEDURE and destinations.runbook(project) is None)


def _draft(project: Project, candidate: LessonCandidate) -> LessonDraft | None:
    """None if it was purged, or if nothing but a secret is left of it."""
    if not candidate.repeats and edit.was_purged(project.store, candidate.content):
        return None
    try:
        return LessonDraft(
            candidate.content,
            candidate.title,
            category=candidate.category,
            tags=candidate.tags,
            anchors=repeats.anchors_of(project, candidate.paths),
            source="wrap-up",
            session=candidate.signals[-1].session,
        )
    except UptakeError as error:
        project.warn(f"Nothing is proposed from {candidate.signals[-1].handle}. {error.message}")
        return None


def _add_evidence(project: Project, lesson: Lesson, candidate: LessonCandidate) -> None:
    for signal in candidate.signals:
        lessons.add_evidence(project.store_for(lesson.scope), lesson, signal.source, signal.quote, signal.at)
    with project.store.writing():
        if proposal := proposals.find(project.store, lesson.id):
            cited = dict.fromkeys([*proposal.signals, *(signal.id for signal in candidate.signals)])
            proposals.put(project.store, proposal.but(signals=list(cited)))
