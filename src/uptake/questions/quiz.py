"""Find a question on demand: about uncommitted work, a commit or a range, else about unchecked code."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

from uptake.changes.agent_symbols import Scope, Written
from uptake.code import history
from uptake.code.history import Span
from uptake.code.pool import Progress
from uptake.code.sighting import sight
from uptake.code.symbol_diff import SymbolChange, symbol_changes
from uptake.core.errors import UptakeError
from uptake.core.options import BUILTIN
from uptake.core.paths import FOLLOWED, may_read
from uptake.models.backend import Request
from uptake.models.call import outgoing
from uptake.project import Project
from uptake.questions import riskiest
from uptake.questions.generate import Chooser, asked_about, is_askable
from uptake.questions.key_basis import Bases
from uptake.questions.key_check import current_line, still_true
from uptake.store import cards, question_queue, questions
from uptake.store.questions import Attempt, Question

_DECLINES = 2  # after which no more calls are spent on one kind of source


@dataclass
class Quiz:
    project: Project
    revision: str | None
    session: str | None = None
    source: Callable[[], Iterator[Chooser]] | None = None  # instead of the work tree and its commits
    scope: Scope | None = None  # instead of those, the unchecked code in it
    progress: Progress | None = None
    by_rules: bool = field(init=False)
    _given: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.by_rules = self.project.backend == BUILTIN

    @cached_property
    def unchecked(self) -> list[Written]:
        return riskiest.unchecked(self.project, self.scope or Scope(), self.progress)

    def request(self) -> Request | None:
        """What a model would be sent first."""
        chooser = next(chain.from_iterable(self._sources()), None)
        return outgoing(chooser.request()) if chooser else None

    def next_question(self, now: float) -> Question | None:
        """A question, marked as shown. One that is still unanswered comes before a new one is paid for."""
        question = None if self.revision or self.source or self.scope else self._waiting()
        for choosers in self._sources():
            question = question or self._find(choosers, now)
        if question is None:
            return None
        self._given.add(question.id)
        question_queue.show_on_request(self.project.store, question, self.session, self.project.root, now)
        return question

    def _waiting(self) -> Question | None:
        for question in questions.never_shown(self.project.store, 20):
            if may_read(question.path, self.project.settings["privacy.ignore"], FOLLOWED) and (
                seen := still_true(Bases(self.project), question)
            ):
                question.line = current_line(question, seen.symbol)
                return question
        return None

    def _find(self, choosers: Iterator[Chooser], now: float) -> Question | None:
        declines = 0
        for chooser in choosers:
            if question := self._unanswered(chooser.subjects):
                return question
            choice = None
            if not self.by_rules:
                try:
                    choice = chooser.by_model()
                    declines += 1
                except UptakeError as error:
                    self.project.warn(f"The built-in rules stand in for the model. {error}")
                    self.by_rules = True
            if self.by_rules:
                choice = chooser.by_rules()
            if choice:
                question = chooser.keep(choice, BUILTIN if self.by_rules else self.project.backend, now)
                return self._placed(question)
            if declines >= _DECLINES:
                break
        return None

    def _unanswered(self, subjects: Sequence[SymbolChange]) -> Question | None:
        for change in subjects:
            for question in asked_about(self.project, change):
                as_good = self.by_rules or question.source != BUILTIN
                if (
                    as_good
                    and question.id not in self._given
                    and not cards.is_card(self.project.store, question.id)
                    and all(map(self._leaves_open, questions.attempts(self.project.store, question.id)))
                ):
                    question.line = current_line(question, change.symbol)
                    return self._placed(question)
        return None

    def _leaves_open(self, attempt: Attempt) -> bool:
        """Whoever asks for unchecked code gets a skipped question again, once the others are used up."""
        return bool(self.scope) and not attempt.is_answer

    def _placed(self, question: Question) -> Question:
        """Point at the work tree when the code is there too."""
        if seen := still_true(Bases(self.project), question):
            stored = questions.require(self.project.store, question.id)
            question.line = current_line(stored, seen.symbol)
        return question

    def _sources(self) -> list[Iterator[Chooser]]:
        """Each is read only if those before it gave nothing."""
        if self.source:
            return [self.source()]
        if self.scope:
            return [self._riskiest(self._is_open), self._riskiest(self._was_passed_over)]
        return [self._changes()] if self.revision else [self._changes(), self._riskiest(self._is_open)]

    def _riskiest(self, is_open: Callable[[SymbolChange], bool]) -> Iterator[Chooser]:
        yield from riskiest.choosers(self.project, self.unchecked, self.session, is_open)

    def _changes(self) -> Iterator[Chooser]:
        project = self.project
        for span in (
            [history.resolve(project.root, self.revision)] if self.revision else history.latest(project.root)
        ):
            changes = symbol_changes(
                history.file_changes(project.root, span, project.settings["privacy.ignore"])
            )
            subjects = list(filter(is_askable, changes))
            if self.revision:
                # They asked for this change, so its tests will do, and so will a second question on it.
                subjects = subjects or (
                    [] if self.by_rules else [change for change in changes if change.after]
                )
                subjects = list(filter(self._is_open, subjects)) or subjects
            else:
                subjects = [
                    change for change in subjects if self._is_open(change) and self._is_current(span, change)
                ]
            if subjects:
                yield Chooser(project, subjects, changes, span.title, span.new, self.session, since=span.old)

    def _is_open(self, change: SymbolChange) -> bool:
        store, asked = self.project.store, asked_about(self.project, change)
        return not any(
            q.id in self._given or cards.is_card(store, q.id) or questions.attempts(store, q.id)
            for q in asked
        )

    def _was_passed_over(self, change: SymbolChange) -> bool:
        """Its questions were skipped, or never graded. One that the experiment holds back is a card."""
        asked = asked_about(self.project, change)
        return bool(asked) and not any(
            q.id in self._given or cards.is_card(self.project.store, q.id) for q in asked
        )

    def _is_current(self, span: Span, change: SymbolChange) -> bool:
        return span.new is None or bool(
            sight(self.project.root, change.path, change.name, change.symbol.digest)
        )
