"""From changed symbols to a stored question, with a model or with the built-in rules."""

from __future__ import annotations

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from uptake.code.complexity import branches_in, has_behaviour, risk
from uptake.code.references import References
from uptake.code.sighting import constants_of
from uptake.code.symbol_diff import SymbolChange
from uptake.core.log import LogEntry, log
from uptake.core.options import BUILTIN
from uptake.core.paths import role_of
from uptake.models.backend import ModelError, Request
from uptake.models.call import call_model
from uptake.project import Project
from uptake.questions.builtin import draft_questions
from uptake.questions.builtin.decisions import decisions
from uptake.questions.by_model import Declined, ModelQuestion, parse_choice, selection_request
from uptake.questions.code_listing import listing
from uptake.questions.key_check import same_constants
from uptake.questions.prompt_context import Material, gather, weight
from uptake.store import cards, change_log, questions
from uptake.store.questions import Question

_RECENT = 8
_SEARCHED = 5
_CHECKED, _DOUBTFUL = 0.7, 0.6  # what is left of the priority of code once passed, or of uncertain authorship
_CODE_CHARS = 8000


def is_askable(change: SymbolChange) -> bool:
    return bool(change.after) and role_of(change.path) == "code" and has_behaviour(change.path, change.symbol)


def asked_about(project: Project, change: SymbolChange) -> list[Question]:
    asked = questions.about(project.store, change.path, change.name, change.symbol.digest)
    return [
        question for question in asked if same_constants(question, change.file.after or "", change.symbol)
    ]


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
    since: str | None = None  # the commit before the change, if `revision` ends a range

    @cached_property
    def references(self) -> References:
        return References(self.project.root, self.revision, self.project.settings["privacy.ignore"])

    @cached_property
    def material(self) -> Material:
        settings = self.project.settings
        ranked = list(self.subjects)
        if not self.is_whole:
            ranked.sort(key=lambda change: -weight(change) * self._priority(change))
        chosen = set(map(id, ranked))
        others = [change for change in self.changes if id(change) not in chosen]
        return gather(
            ranked, others, self.references, settings["context.max_chars"], settings["context.max_paths"]
        )

    def request(self) -> Request:
        recent = questions.recent(self.project.store, _RECENT)
        return selection_request(self.project, self.material, self.about, recent)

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
            shown = self.material.shown
            reply = call_model(
                self.project, self.request(), lambda data: parse_choice(data, shown), self.session, background
            )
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
        change = choice.change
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
            start_line=change.symbol.start_line,
            line=choice.line,
            code=listing(change, most_chars, constants),
            revision=self.revision,
            authorship=self.authorship(change),
        )
        self.note("asked", source)
        return questions.add(self.project.store, question)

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

    def _rank(self, choice: ModelQuestion) -> tuple[float, float]:
        return self.risks[choice.change.path, choice.change.name] if self.is_whole else 0, choice.value

    def _priority(self, change: SymbolChange) -> float:
        """Unchecked code that is complex, often changed or widely called comes first."""
        store, key = self.project.store, (change.path, change.name)
        if key not in self.risks:
            changes = change_log.times_changed(store, *key)
            self.risks[key] = risk(branches_in(change.symbol), changes, self._callers.get(key, 0))
        checked = (cards.last_grade(store, *key) or 0) >= cards.PASS
        doubtful = self.authorship(change) == "uncertain"
        return math.sqrt(self.risks[key]) * (_CHECKED if checked else 1) * (_DOUBTFUL if doubtful else 1)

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
