"""Walk through a branch: choose its stops, open their questions, and sum up."""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from uptake.actions import check, concerns
from uptake.context.lessons import lessons_for
from uptake.core import git_refs
from uptake.core.git_fetch import warn
from uptake.models.backend import Request
from uptake.models.fitting import as_sent
from uptake.project import Project
from uptake.questions.walk import memory
from uptake.questions.walk.branch import span_of
from uptake.questions.walk.choosing import Guide, place_of
from uptake.questions.walk.memory import Choice, Progress
from uptake.questions.walk.reading import Reading, Unseen, read
from uptake.questions.walk.request import tells
from uptake.questions.walk.route import Stop
from uptake.review.scheduling import refresh
from uptake.store import question_queue, questions
from uptake.store.lessons import PROJECT, Lesson
from uptake.store.questions import AttemptOutcome

if TYPE_CHECKING:
    from uptake.questions.concern_check import Standing

DEFAULT_COUNT = 5
_LESSONS = 8


@dataclass
class Walk:
    project: Project
    reading: Reading
    choice: Choice
    stops: list[Stop]  # in reading order

    @property
    def by_model(self) -> bool:
        return self.choice.seen is not None

    @cached_property
    def unseen(self) -> dict[Unseen, list[str]]:
        """Files, and as PATH::SYMBOL the changed symbols that the model was not shown."""
        places = list(map(place_of, self.reading.subjects))
        seen = {*(places if self.choice.seen is None else self.choice.seen)}
        seen.update((stop.path, stop.symbol) for stop in self.stops)
        unseen = dict(self.reading.unseen)
        symbols = ["::".join(place) for place in places if place not in seen]
        unseen[Unseen.DID_NOT_FIT] = [*symbols, *unseen[Unseen.DID_NOT_FIT]]
        return {reason: names for reason, names in unseen.items() if names}

    def outcome(self, stop: Stop) -> AttemptOutcome | None:
        """None if its question has been neither answered nor skipped."""
        tried = questions.attempts(self.project.store, stop.question.id) if stop.question else []
        if any(attempt.is_answer for attempt in tried):
            return AttemptOutcome.ANSWERED
        return AttemptOutcome.SKIPPED if tried else None

    def open(self, stop: Stop, session: str | None, now: float) -> None:
        """Its question is being put to the person."""
        if stop.question and not self.outcome(stop):
            question_queue.show_on_request(self.project.store, stop.question, session, self.project.root, now)

    def concerns(self, now: float) -> list[Standing]:
        """The open ones in the files that changed, whichever question raised them."""
        paths = set(self.reading.paths)
        return [each for each in concerns.listed(self.project, now) if each.question.path in paths]

    @cached_property
    def breaches(self) -> list[check.Breach]:
        """Of the lessons' checks, in the whole change."""
        return check.breaches_in(self.project, self.reading.span)

    def shown_breaches(self, names_private: bool) -> list[check.Breach]:
        hidden = set() if names_private else set(self.reading.unseen[Unseen.PRIVATE])
        return [breach for breach in self.breaches if breach.path not in hidden]

    def lessons(self, now: float, to_publish: bool = False) -> list[Lesson]:
        private = set(self.reading.unseen[Unseen.PRIVATE])
        paths = [path for path in self.reading.paths if path not in private]
        queries = [f"{os.path.splitext(stop.path)[0]} {stop.change.symbol.base_name}" for stop in self.stops]
        found = [lesson for lesson, _ in lessons_for(self.project, queries, paths, now)]
        if to_publish:
            keys = [stop.question.key for stop in self.stops if stop.question]  # one may be kept as a lesson
            found = [each for each in found if each.scope == PROJECT and not each.borrowed]
            found = [each for each in found if not tells(each.content, keys)]
        return found[:_LESSONS]


@dataclass(frozen=True)
class Preview:
    reading: Reading
    request: Request | None  # the first
    is_outline: bool = False
    is_remembered: bool = False


def start(project: Project, typed: str | None, count: int | None, now: float) -> Walk:
    guide = _guide(project, typed, count, None)
    return _walk(guide, _choose(guide, now))


def preview(project: Project, typed: str | None, count: int | None) -> Preview:
    guide = _guide(project, typed, count, None)
    if not guide.reading.subjects:
        return Preview(guide.reading, None)
    return Preview(
        guide.reading, as_sent(project, guide.first_request()), guide.is_large, guide.is_remembered
    )


def go_on(
    project: Project, typed: str | None, count: int | None, session: str, now: float
) -> tuple[Walk, int]:
    """A conversation's walk, and the index of its next stop. One past the last stop is the ending.

    It keeps to its stops even if the code changes on the way, as it does when a concern is fixed.
    """
    branch, reached = git_refs.branch(project.root), memory.progress(project.store, session, now)
    if reached and reached.branch == branch and reached.is_for(typed, count):
        guide = _guide(project, reached.typed, reached.choice.count, session)
    else:
        guide = _guide(project, typed, count, session)
        reached = Progress(now, typed, branch, _choose(guide, now))
    walk = _walk(guide, reached.choice)
    index = sum(place_of(stop.change) in reached.passed for stop in walk.stops)
    if index < len(walk.stops):
        reached.at = now
        reached.passed.append(place_of(walk.stops[index].change))
    memory.keep_progress(project.store, session, reached if index < len(walk.stops) else None)
    return walk, index


def _guide(project: Project, typed: str | None, count: int | None, session: str | None) -> Guide:
    reading = read(project.root, span_of(project.root, typed), project.settings["privacy.ignore"])
    if not reading.paths and git_refs.cut_off(project.root):
        warn(git_refs.SHALLOW)
    return Guide(project, reading, count or DEFAULT_COUNT, session)


def _choose(guide: Guide, now: float) -> Choice:
    """With its stops in reading order."""
    if not guide.reading.subjects:
        return Choice(guide.count, [])
    refresh(guide.project.store, now)  # what is checked follows from the cards
    choice = guide.choose(now)
    if choice.warning:
        guide.project.warn(choice.warning)
    return guide.in_reading_order(choice)


def _walk(guide: Guide, choice: Choice) -> Walk:
    stops = [stop for kept in choice.stops if (stop := guide.stop_at(kept))]
    return Walk(guide.project, guide.reading, choice, stops)
