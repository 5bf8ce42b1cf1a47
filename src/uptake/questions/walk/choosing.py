"""Choose the stops of a walk: from memory, with one or two model calls, or by size."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

from uptake.code.symbol_diff import SymbolChange
from uptake.core.errors import UptakeError
from uptake.core.options import BUILTIN
from uptake.core.plain_text import first_few
from uptake.models.backend import Request
from uptake.models.fitting import call_fitted, size_that_fits
from uptake.project import Project
from uptake.questions.by_model import ModelQuestion, Needs
from uptake.questions.generate import Chooser, asked_about
from uptake.questions.key_check import current_line
from uptake.questions.material import Material
from uptake.questions.needs import look_up
from uptake.questions.prompt_context import novelty
from uptake.questions.walk import memory, request
from uptake.questions.walk.memory import Choice, KeptStop, Place
from uptake.questions.walk.reading import Reading
from uptake.questions.walk.request import Proposed, Reply
from uptake.questions.walk.route import Stop, Uses, reason_for
from uptake.store import cards, concerns, questions
from uptake.store.questions import Question

T = TypeVar("T")

_LEAST = 3  # stops
_SPARE_PICKS = 3  # some turn out to be dull
_CHARS_FOR_A_NAME = 60  # of the room for code, where an outline must fit a small context
_ENOUGH = 0.8  # of the added lines. If less fits, the model picks from an outline first
# Several questions take longer than one. A client waits about two minutes for a command.
_PATIENCE, _PATIENCE_IN_A_CONVERSATION = 4, 2


def place_of(change: SymbolChange) -> Place:
    return change.path, change.name


@dataclass
class Guide:
    project: Project
    reading: Reading
    count: int
    session: str | None = None

    @cached_property
    def uses(self) -> Uses:
        return Uses(self._chooser.ranked, self._chooser.references.dependencies)

    @cached_property
    def is_large(self) -> bool:
        return self._shows_too_little(self._material)

    def _shows_too_little(self, material: Material) -> bool:
        return sum(map(novelty, material.shown)) < _ENOUGH * sum(map(novelty, self._chooser.subjects))

    def first_request(self) -> Request:
        if not self.is_large:
            return self._stops_request(self._material)
        return self._picks_request(size_that_fits(self.project, self._picks_request, self._chooser.rooms))

    @property
    def is_remembered(self) -> bool:
        choice = memory.chosen(self.project.store, self._digest)
        return choice is not None and choice.count >= self.count

    def _remembered(self) -> Choice | None:
        """The last choice for this very code, if it is long enough and its keys still hold."""
        choice = memory.chosen(self.project.store, self._digest)
        if choice is None or choice.count < self.count:
            return None
        choice.stops = choice.stops[: self.count]
        holds = all(not kept.question or self._question_of(kept) for kept in choice.stops)
        return choice if holds else None

    def choose(self, now: float) -> Choice:
        if choice := self._remembered():
            return choice
        source, reply, seen, warning = BUILTIN, Reply([], []), None, ""
        if self.project.backend != BUILTIN:
            try:
                reply, material = self._by_model()
            except UptakeError as error:
                warning = f"The stops were chosen by size, in place of the model. {error}"
            else:
                source, seen = self.project.backend, list(map(place_of, material.shown))
        if reply.faults:
            warning = f"Part of the model's reply was left out: {first_few(reply.faults, 2)}."
        proposed = reply.stops[: self.count]
        taken = {id(each.change) for each in proposed}
        wanted = self.count if source == BUILTIN else min(self.count, _LEAST)
        rest = [change for change in self._chooser.ranked if id(change) not in taken]
        proposed += map(Proposed, rest[: max(0, wanted - len(proposed))])
        choice = Choice(self.count, [self._keep(each, source, now) for each in proposed], seen, warning)
        if source == self.project.backend and self.reading.is_whole:
            memory.keep_chosen(self.project.store, self._digest, choice)
        return choice

    def in_reading_order(self, choice: Choice) -> Choice:
        kept = {stop.place: stop for stop in choice.stops}
        ordered = self.uses.in_reading_order([self._subjects[place] for place in kept])
        return Choice(choice.count, [kept[place_of(change)] for change in ordered], choice.seen)

    def stop_at(self, kept: KeptStop) -> Stop | None:
        """None if its symbol has gone from the change since."""
        change = self._subjects.get(kept.place)
        if change is None:
            return None
        return Stop(change, kept.why or reason_for(change, self.uses), self._question_of(kept))

    def _by_model(self) -> tuple[Reply, Material]:
        chooser = self._chooser
        first, material = None, self._material
        if not self.is_large:
            first, material = self._ask(chooser.material_in, request.parse_first)
        if first is None or self._shows_too_little(material):  # the context may have turned out small
            material_in = self._narrowed(self._picks()).material_in
            needs = Needs([], "These are the symbols that I picked from the branch's outline.")
        elif isinstance(first, Reply):
            return first, material
        else:
            needs = first
            material_in = chooser.gathering(look_up(needs.names, chooser.ranked, chooser.references))
        reply, material = self._ask(material_in, request.parse_stops, needs)
        stops = [
            replace(each, question=each.question and replace(each.question, needed=tuple(material.supplied)))
            for each in reply.stops
        ]
        return Reply(stops, reply.faults), material

    def _ask(
        self,
        material_in: Callable[[int], Material],
        parse: Callable[[object, Sequence[SymbolChange]], T],
        needs: Needs | None = None,
    ) -> tuple[T, Material]:
        reply, sent = call_fitted(
            self.project,
            lambda room: self._stops_request(material_in(room), needs),
            self._chooser.rooms,
            lambda data, room: parse(data, material_in(room).shown),
            self.session,
            patience=_PATIENCE_IN_A_CONVERSATION if self.session else _PATIENCE,
        )
        return reply, material_in(sent)

    def _picks(self) -> list[SymbolChange]:
        store, name = self.project.store, f"{self._digest} {self.count}"
        if places := memory.picked(store, name):
            return [self._subjects[place] for place in places]
        picks, _ = call_fitted(
            self.project,
            self._picks_request,
            self._chooser.rooms,
            lambda data, room: request.parse_picks(data, self._outlined(room), self.count + _SPARE_PICKS),
            self.session,
        )
        memory.keep_picked(store, name, list(map(place_of, picks)))
        return picks

    def _outlined(self, room: int) -> Sequence[SymbolChange]:
        listed = request.outlined(self._chooser.ranked)
        return listed if room == self._chooser.rooms[-1] else listed[: room // _CHARS_FOR_A_NAME]

    def _picks_request(self, room: int) -> Request:
        chooser, most = self._chooser, self.count + _SPARE_PICKS
        intent = chooser.purpose_in(room)
        return request.picks_request(self.project, self._outlined(room), chooser.about, intent, most, room)

    def _stops_request(self, material: Material, needs: Needs | None = None) -> Request:
        chooser = self._chooser
        count, intent = min(self.count, len(material.shown)), chooser.purpose_in(material.max_chars)
        return request.stops_request(self.project, material, chooser.about, intent, count, needs)

    @cached_property
    def _material(self) -> Material:
        """As much of the whole branch as one request holds."""
        material_in, rooms = self._chooser.material_in, self._chooser.rooms
        return material_in(
            size_that_fits(self.project, lambda room: self._stops_request(material_in(room)), rooms)
        )

    def _keep(self, proposed: Proposed, source: str, now: float) -> KeptStop:
        change, store = proposed.change, self.project.store
        earlier = self._askable(change)
        new = proposed.question
        if source == BUILTIN and not earlier:
            new = self._narrowed([change]).by_rules()
        question = self._to_reuse(earlier, new)
        if question is None and new:
            question = self._chooser.keep(new, source, now)
        hidden = [each.key for each in earlier]
        hidden += [concern.text for each in earlier if (concern := concerns.find(store, each.id))]
        is_safe = not request.tells(proposed.why, hidden)
        why = proposed.why if is_safe else ""
        return KeptStop(place_of(change), why, question.id if question else None)

    def _to_reuse(self, earlier: Sequence[Question], new: ModelQuestion | None) -> Question | None:
        """Unchanged code keeps its question, unless the new one is a model's first or has found more."""
        if new:
            if same := [each for each in earlier if each.text == new.question]:
                return same[-1]
            earlier = [each for each in earlier if each.source != BUILTIN]
            if new.concern:
                earlier = [each for each in earlier if concerns.find(self.project.store, each.id)]
        return earlier[-1] if earlier else None

    def _askable(self, change: SymbolChange) -> list[Question]:
        """Not one that the experiment holds back, which is a card that was never tried."""
        store, asked = self.project.store, asked_about(self.project, change)
        return [
            each for each in asked if not cards.is_card(store, each.id) or questions.attempts(store, each.id)
        ]

    def _question_of(self, kept: KeptStop) -> Question | None:
        change = self._subjects[kept.place]
        for question in self._askable(change) if kept.question else ():
            if question.id == kept.question:
                return question.but(line=current_line(question, change.symbol))
        return None

    def _narrowed(self, subjects: Sequence[SymbolChange]) -> Chooser:
        """The rest of the branch's code is left out, and its tests and settings are not."""
        walked = set(map(id, self.reading.subjects))
        others = [change for change in self.reading.changes if id(change) not in walked]
        narrowed = replace(self._chooser, subjects=subjects, changes=others)
        narrowed.references = self._chooser.references
        return narrowed

    @cached_property
    def _chooser(self) -> Chooser:
        reading, span = self.reading, self.reading.span
        return Chooser(
            self.project,
            reading.subjects,
            reading.changes,
            span.title,
            span.new,
            self.session,
            since=span.old,
        )

    @cached_property
    def _subjects(self) -> dict[Place, SymbolChange]:
        return {place_of(change): change for change in self.reading.subjects}

    @cached_property
    def _digest(self) -> str:
        """Of the code's syntax, so that a commit, a comment or a reformatting keeps the choice."""
        facts = [
            (*place_of(change), change.before and change.before.digest, change.symbol.digest)
            for change in self.reading.subjects
        ]
        return hashlib.sha256(ascii([self.project.backend == BUILTIN, facts]).encode()).hexdigest()[:16]
