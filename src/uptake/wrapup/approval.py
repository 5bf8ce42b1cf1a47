"""The person's decisions on proposals: approve, reject and undo."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from uptake.core.errors import UptakeError
from uptake.core.files import file_error
from uptake.lessons import edit
from uptake.lessons.already_loaded import is_loaded
from uptake.project import Project
from uptake.store import lessons, proposals, signals
from uptake.store.lessons import Lesson, LessonStatus
from uptake.store.proposals import BEHAVIOUR, Proposal
from uptake.store.signals import PERSON, Signal
from uptake.wrapup import repeats
from uptake.wrapup.drafted_checks import deciding
from uptake.wrapup.drafted_checks.deciding import Offer
from uptake.wrapup.routes import apply, remove
from uptake.wrapup.routes.destinations import STORE, agents
from uptake.wrapup.routes.plan import plan
from uptake.wrapup.routes.route import Route
from uptake.wrapup.routes.update_files import for_repeat

PERSONAL = "personal"  # as a route: a rule for every project
ROUTES = (*proposals.KINDS, PERSONAL, STORE)


@dataclass
class Review:
    """A proposal with all that approving it would do."""

    lesson: Lesson
    proposal: Proposal
    evidence: list[Signal]
    route: Route = field(default_factory=Route)
    repeated: Lesson | None = None
    trigger: dict[str, Any] = field(default_factory=dict)  # changes to the repeated lesson
    offer: Offer | None = None  # a check, for the repeated lesson if there is one
    obstacle: UptakeError | None = None
    written: list[str] = field(default_factory=list)  # the files that its approval changed

    @property
    def is_idle(self) -> bool:
        """It repeats a lesson, and approving it would change nothing."""
        return bool(self.repeated and not (self.trigger or self.offer or self.route.writes or self.obstacle))

    @property
    def sessions(self) -> int:
        """In how many the person had to say it."""
        return len({signal.session for signal in self.evidence if signal.source == PERSON})


def best_first(reviews: Iterable[Review]) -> list[Review]:
    """What the person said most often, then as it was ranked. One that cannot be written comes last."""
    return sorted(
        reviews,
        key=lambda each: (
            each.obstacle is not None,
            -each.sessions,
            each.proposal.at,
            each.proposal.parts.get("rank", 0),
        ),
    )


def review(project: Project, lesson: Lesson) -> Review:
    proposal = proposals.find(project.store, lesson.id)
    if proposal is None:
        raise UptakeError(
            "not_proposed", f"{lesson.handle} is not a proposal.", "`uptake wrap-up --dry-run` lists them."
        )
    found = Review(
        lesson, proposal, list(filter(None, (signals.find(project.store, id) for id in proposal.signals)))
    )
    found.repeated = repeated_by(project, proposal)
    found.offer = deciding.offer_for(project, found.repeated or lesson)
    try:
        if found.repeated is None:
            found.route = plan(project, lesson, proposal)
        else:
            _remedy(project, found, found.repeated)
    except UptakeError as error:
        found.obstacle = error
    except OSError as error:
        found.obstacle = file_error(error)
    return found


def repeated_by(project: Project, proposal: Proposal) -> Lesson | None:
    repeated = edit.find(project, proposal.repeats) if proposal.repeats else None
    return repeated if repeated and repeated.status == LessonStatus.ACTIVE else None


def _remedy(project: Project, found: Review, repeated: Lesson) -> None:
    """A better trigger if it came late or never. A better place if it was ignored, or none is known."""
    proposal = found.proposal
    if proposal.failure != repeats.IGNORED and not proposal.parts.get("rerouted"):
        found.trigger = repeats.better_trigger(project, repeated, found.evidence)
    if found.trigger:
        return
    loaded = all(is_loaded(project.store, repeated.handle, project.root, agent) for agent in agents(project))
    if not loaded or proposals.placements(project.store, found.lesson.id):
        found.route = plan(project, *for_repeat(proposal, repeated))
    elif repeated.enforce:
        found.route.notes.append(
            f"It is loaded in every session, and has a check. `uptake show {repeated.handle}` has it, "
            f"and `uptake enforce {repeated.handle} --block` makes it refuse every time."
        )
    elif not found.offer:
        found.route.notes.append(
            "It is loaded in every session already. "
            f"Reword it with `uptake edit {repeated.handle}`, or enforce it with a check."
        )


def reroute(project: Project, lesson: Lesson, route: str) -> None:
    with apply.alone(project):
        _reroute(project, lesson, route)


def _reroute(project: Project, lesson: Lesson, route: str) -> None:
    _clear(project, lesson)
    proposal = review(project, lesson).proposal
    proposal.parts |= {"store_only": route == STORE, "rerouted": True}
    if route != STORE:
        proposal.kind, proposal.everywhere = BEHAVIOUR if route == PERSONAL else route, route == PERSONAL
    proposals.put(project.store, proposal)


def approve(
    project: Project, lesson: Lesson, now: float, route: str | None = None, with_check: bool = True
) -> Review:
    """Write it, then make it active."""
    store = project.store
    with apply.alone(project):
        lesson = edit.require(project, lesson.id)
        if lesson.status not in edit.UNKEPT:
            found = review(project, lesson)
            if lesson.status == LessonStatus.ARCHIVED or (route and route != _route_of(found.proposal)):
                hint = "`uptake restore ID` brings a lesson back, and `uptake undo` takes back an approval."
                raise UptakeError("not_proposed", f"{lesson.handle} is {lesson.status} already.", hint)
            return Review(lesson, found.proposal, found.evidence)
        if route:
            _reroute(project, lesson, route)
        found = review(project, lesson)
        if found.obstacle:
            raise found.obstacle
        found.written = apply.write(project, found.route, now)
        with store.writing():
            repeated = found.repeated
            proposals.add_approval(
                store, lesson.id, {name: getattr(repeated, name) for name in found.trigger} or None, now
            )
            if repeated:
                edit.revise(project, repeated, "given a better trigger", now, **found.trigger)
                for signal in found.evidence:
                    lessons.add_evidence(
                        project.store_for(repeated.scope), repeated, signal.source, signal.quote, signal.at
                    )
            status, keeper = (LessonStatus.MERGED, repeated.id) if repeated else (LessonStatus.ACTIVE, None)
            found.lesson = edit.revise(project, lesson, "approved", now, status=status, merged_into=keeper)
            if found.offer and with_check:
                found.offer = deciding.approve(project, found.offer, now, lesson)
                found.lesson = edit.require(project, lesson.id)
            elif found.offer:
                deciding.reject(project, found.offer, lesson)
                found.offer = None
            elif with_check:
                deciding.warn_if_outdated(project, repeated or lesson)
    return found


def reject(project: Project, lesson: Lesson, now: float) -> Lesson:
    with apply.alone(project):
        lesson = edit.require(project, lesson.id)
        if lesson.status not in edit.UNKEPT:
            message = f"{lesson.handle} is {lesson.status}, and not a proposal."
            raise UptakeError("not_proposed", message, f"`uptake forget {lesson.handle}` archives it.")
        _clear(project, lesson)
        if proposals.find(project.store, lesson.id) and (offer := review(project, lesson).offer):
            deciding.reject(project, offer)
        return edit.revise(project, lesson, "rejected", now, status=LessonStatus.REJECTED)


def _route_of(proposal: Proposal) -> str:
    if proposal.parts.get("store_only"):
        return STORE
    return PERSONAL if proposal.everywhere and proposal.kind == BEHAVIOUR else proposal.kind


def _clear(project: Project, lesson: Lesson) -> None:
    """What an approval that was cut short has left."""
    placed = proposals.placements(project.store, lesson.id)
    remove.take_back(project, placed, undoing=True).warn_of_kept(project, lesson.handle)
