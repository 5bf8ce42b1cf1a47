"""From changed symbols to a stored question, with a model or with the built-in rules."""

from __future__ import annotations

import math
import re
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

from uptake.code.complexity import branches_in, has_behaviour, risk
from uptake.code.modules import Dependency
from uptake.code.references import References
from uptake.code.sighting import constants_of
from uptake.code.symbol_diff import SymbolChange
from uptake.core.log import LogEntry, log
from uptake.core.options import BUILTIN
from uptake.core.paths import may_read, role_of
from uptake.core.plain_text import clean, clip
from uptake.models.backend import ModelError, Request
from uptake.models.fitting import call_fitted, chars_up_to, size_that_fits
from uptake.models.routing import may_join
from uptake.project import Project
from uptake.questions import key_basis
from uptake.questions.builtin import draft_questions
from uptake.questions.builtin.decisions import decisions
from uptake.questions.by_model import (
    MAX_INTENT_CHARS,
    Declined,
    ModelQuestion,
    Needs,
    parse_choice,
    parse_first,
    selection_request,
)
from uptake.questions.code_listing import listing
from uptake.questions.key_check import same_constants
from uptake.questions.material import Material
from uptake.questions.needs import look_up
from uptake.questions.prompt_context import gather, novelty, weight
from uptake.store import cards, change_log, concerns, questions
from uptake.store.questions import Question

_RECENT = 8
_SEARCHED = 5
_MESSAGES = 30
_TRAILER = re.compile(r"^(?:[\w-]+-by: |\W*Generated with ).*\n?", re.IGNORECASE | re.MULTILINE)
_CHECKED, _DOUBTFUL = 0.7, 0.6  # what is left of the priority of code once passed, or of uncertain authorship
_CODE_CHARS = 8000
# Where a context is small, the characters of code that earn one of intent, a recent question, and a name.
_CODE_FOR_INTENT, _CODE_FOR_RECENT, _CODE_FOR_NAME = 4, 2000, 500


def is_askable(change: SymbolChange) -> bool:
    return bool(change.after) and role_of(change.path) == "code" and has_behaviour(change.path, change.symbol)


def asked_about(project: Project, change: SymbolChange) -> list[Question]:
    asked = questions.about(project.store, change.path, change.name, change.symbol.digest)
    bases, text = key_basis.Bases(project), change.file.after or ""
    return [each for each in asked if same_constants(each, text, change.symbol) and not bases.gave_way(each)]


@dataclass
class Chooser:
    project: Project
    subjects: Sequence[SymbolChange]  # what may be asked about
    changes: Sequence[SymbolChange]  # everything that changed with them
    about: str  # for the model: where the change comes from
    revision: str | None = None
    session: str | None = None
    risks: dict[tuple[str, str], float] = field(default_factory=dict)  # by path and name, where known
    is_whole: bool = False  # the subjects are not edits, and come in order of risk
    intent: str = ""  # what the person asked for. Without it, the messages of the commits stand in
    since: str | None = None  # the commit before the change, if that spans several

    @cached_property
    def references(self) -> References:
        return References(self.project.root, self.revision, self.project.settings["privacy.ignore"])

    @cached_property
    def rooms(self) -> list[int]:
        """The characters of code that a request may be built for. The setting is the most."""
        return chars_up_to(self.project.settings["context.max_chars"])

    @cached_property
    def material_in(self) -> Callable[[int], Material]:
        return self.gathering(None)

    def request(self) -> Request:
        """The first. A second follows only if the model asks to see more."""
        room = size_that_fits(self.project, self._first_request, self.rooms)
        return self._first_request(room)

    def by_rules(self) -> ModelQuestion | None:
        drafts = draft_questions(self.subjects, lambda change: self.references.to(change.path, change.symbol))
        if self.is_whole:
            drafts += [draft for change in self.subjects for draft in decisions(change)]
        choices = [
            ModelQuestion(d.change, d.kind, d.question, d.key, d.line, d.value * self._priority(d.change))
            for d in drafts
        ]
        best = max(filter(self._is_new, choices), key=self._rank, default=None)
        if best is None:
            self.note("declined", BUILTIN)
        return best

    def by_model(self, background: bool = False) -> ModelQuestion | None:
        backend = self.project.backend
        try:
            reply = self._ask(background)
        except ModelError as error:
            self.note(error.code, backend, error.message)
            raise
        if isinstance(reply, Declined):
            self.note("declined", backend, reply.reason)
        elif self._is_new(reply):
            return reply
        else:
            self.note("duplicate", backend)
        return None

    def keep(self, choice: ModelQuestion, source: str, now: float) -> Question:
        change, cell = choice.change, choice.change.symbol.cell
        constants = constants_of(change.path, change.file.after or "", change.symbol)
        most_chars = min(_CODE_CHARS, self.project.settings["context.max_chars"])
        question = Question(
            at=now,
            session=self.session,
            kind=choice.kind,
            text=choice.question,
            key=choice.key,
            source=source,
            path=change.path,
            symbol=change.name,
            digest=change.symbol.digest,
            body_digest=change.symbol.body_digest,
            start_line=choice.line - change.symbol.lines_above if cell else change.symbol.start_line,
            line=cell.number if cell else choice.line,
            code=listing(change, most_chars, constants),
            revision=self.revision,
            authorship=self.authorship(change),
        )
        self.note("asked", source)
        head = self.references.view.head if choice.concern else None
        with self.project.store.writing():
            questions.add(self.project.store, question)
            subject = Dependency(change.path, change.symbol)
            key_basis.record(self.project, question, self.references.dependencies, subject, choice.needed)
            if choice.concern:
                concerns.add(self.project.store, question.id, choice.concern, now, head)
        return question

    def note(self, outcome: str, backend: str, detail: str = "") -> None:
        entry = LogEntry(
            at=time.time(),
            kind="selection",
            name=backend,
            outcome=outcome,
            session=self.session,
            detail=detail,
        )
        log(self.project.repo, entry)

    def authorship(self, change: SymbolChange) -> str | None:
        return change_log.authorship_of(self.project.store, change.path, change.name, change.symbol.digest)

    def _ask(self, background: bool) -> ModelQuestion | Declined:
        project, session = self.project, self.session
        first, _ = call_fitted(
            project,
            self._first_request,
            self.rooms,
            lambda data, room: parse_first(data, self.material_in(room).shown),
            session,
            background,
        )
        if not isinstance(first, Needs):
            return first
        self.note("needs_more", project.backend, ", ".join(first.names))
        material_in = self.gathering(look_up(first.names, self.ranked, self.references))
        reply, sent = call_fitted(
            project,
            lambda room: self._request(material_in(room), first),
            self.rooms,
            lambda data, room: parse_choice(data, material_in(room).shown),
            session,
            background,
        )
        if isinstance(reply, Declined):
            return reply
        return replace(reply, needed=tuple(material_in(sent).supplied))

    def _first_request(self, room: int) -> Request:
        return self._request(self.material_in(room))

    def _request(self, material: Material, needs: Needs | None = None) -> Request:
        joins = may_join(self.project, self.session)
        recent = [
            each
            for each in questions.recent(self.project.store, _RECENT)
            if joins(each.session) and may_read(each.path, self.project.settings["privacy.ignore"])
        ]
        room = material.max_chars
        if room < self.rooms[-1]:
            recent = sorted(recent, key=lambda each: -each.at)[: room // _CODE_FOR_RECENT]
        return selection_request(self.project, material, self.about, self.purpose_in(room), recent, needs)

    def gathering(self, needed: Mapping[str, Sequence[Dependency]] | None) -> Callable[[int], Material]:
        """The material for any of `rooms`, with what the model has asked to see."""
        settings, chosen = self.project.settings, set(map(id, self.subjects))
        others = [change for change in self.changes if id(change) not in chosen]

        @cache
        def material_in(room: int) -> Material:
            material = gather(
                self.ranked, others, self.references, room, settings["context.max_paths"], needed
            )
            if room < self.rooms[-1]:
                material.most_listed = min(material.most_listed, room // _CODE_FOR_NAME)
            return material

        return material_in

    def purpose_in(self, room: int) -> str:
        return self.purpose if room == self.rooms[-1] else clip(clean(self.purpose), room // _CODE_FOR_INTENT)

    @cached_property
    def ranked(self) -> list[SymbolChange]:
        if self.is_whole:
            return list(self.subjects)
        return sorted(self.subjects, key=lambda change: -novelty(change) * self._openness(change))

    @cached_property
    def purpose(self) -> str:
        """The intent, or else the messages of the commits."""
        if self.intent or not (self.revision or self.since):
            return self.intent
        earlier, most = ([f"^{self.since}"], _MESSAGES) if self.since else ([], 1)
        commits = self.references.view.log(
            self.revision or "HEAD", *earlier, limit=most, merges=not self.since
        )
        messages = [clean(_TRAILER.sub("", commit.message)).strip() for commit in reversed(commits)]
        share = MAX_INTENT_CHARS // max(1, len(messages))
        return "\n\n".join(clip(message, share - 3) for message in messages)

    def _rank(self, choice: ModelQuestion) -> tuple[float, float]:
        return self.risks[choice.change.path, choice.change.name] if self.is_whole else 0, choice.value

    def _priority(self, change: SymbolChange) -> float:
        """Unchecked code that is complex, often changed or widely called comes first."""
        store, key = self.project.store, (change.path, change.name)
        if key not in self.risks:
            changes = change_log.times_changed(store, *key)
            self.risks[key] = risk(branches_in(change.symbol), changes, self._callers.get(key, 0))
        return math.sqrt(self.risks[key]) * self._openness(change)

    def _openness(self, change: SymbolChange) -> float:
        checked = (cards.last_grade(self.project.store, change.path, change.name) or 0) >= cards.PASS
        doubtful = self.authorship(change) == "uncertain"
        return (_CHECKED if checked else 1) * (_DOUBTFUL if doubtful else 1)

    @cached_property
    def _callers(self) -> dict[tuple[str, str], int]:
        """Only for the likeliest few, since each is a search of the repository."""
        leading = (
            sorted(self.subjects, key=weight, reverse=True)[:_SEARCHED] if len(self.subjects) > 1 else []
        )
        return {
            (c.path, c.name): sum(not use.is_test for use in self.references.to(c.path, c.symbol))
            for c in leading
        }

    def _is_new(self, choice: ModelQuestion) -> bool:
        return all(question.text != choice.question for question in asked_about(self.project, choice.change))
