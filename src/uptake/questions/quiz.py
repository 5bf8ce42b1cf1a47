"""Find a question on demand: about uncommitted work, the branch, a commit or a range, or unchecked code."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

from uptake.changes.agent_symbols import Scope, Written
from uptake.code import history
from uptake.code.history import Span
from uptake.code.symbol_diff import SymbolChange
from uptake.core.errors import UptakeError
from uptake.core.options import BUILTIN
from uptake.core.paths import FOLLOWED, may_read
from uptake.models.backend import Request
from uptake.models.fitting import as_sent
from uptake.project import Project
from uptake.questions import named, riskiest
from uptake.questions.by_model import ModelQuestion
from uptake.questions.generate import Chooser, asked_about, is_askable
from uptake.questions.key_basis import Bases
from uptake.questions.key_check import current_line, still_true
from uptake.questions.recent_work import RecentWork
from uptake.store import cards, question_queue, questions
from uptake.store.questions import Attempt, Question

_LATEST = 20  # stored questions that are looked through
_DECLINES = 2  # after which no more calls are spent on one kind of source


@dataclass
class Quiz:
    project: Project
    revision: str | None
    session: str | None = None
    source: Callable[[], Iterator[Chooser]] | None = None  # instead of the work tree and its commits
    scope: Scope | None = None  # instead of those, the unchecked code in it
    chosen: Sequence[Written] = ()  # first, and in this order, a question on each of these
    by_rules: bool = field(init=False)
    _given: set[str] = field(default_factory=set)
    _covered: set[tuple[str, str]] = field(default_factory=set)  # the symbols that those were about

    def __post_init__(self) -> None:
        self.by_rules = self.project.backend == BUILTIN

    @cached_property
    def unchecked(self) -> list[Written]:
        """In the order in which to ask. Whoever sets `scope` sets this too."""
        return riskiest.unchecked(self.project)

    @property
    def looked_at(self) -> str:
        if self.scope:
            return "the unchecked code"
        own = "the work on this branch" if not self.revision and self._left_on_branch else None
        return self.revision or own or "your uncommitted work or the latest commits"

    def has_subjects(self) -> bool:
        return self._first_chooser() is not None

    def request(self) -> Request | None:
        """What a model would be sent first."""
        self.by_rules = False
        chooser = self._first_chooser()
        return as_sent(self.project, chooser.request()) if chooser else None

    def next_question(self, now: float) -> Question | None:
        """A question, marked as shown. One that is still unanswered comes before a new one is paid for."""
        question = next(filter(None, self._candidates(now)), None)
        if question is None:
            return None
        self._given.add(question.id)
        self._covered.add((question.path, question.symbol))
        question_queue.show_on_request(self.project.store, question, self.session, self.project.root, now)
        shown = questions.require(self.project.store, question.id)  # showing a card may reword it
        return question.but(text=shown.text)

    def _candidates(self, now: float) -> Iterator[Question | None]:
        if not (self.revision or self.source or self.scope):
            yield self._waiting()
        yield self._on_one_of(self.chosen, now)
        yield from (self._find(choosers, now) for choosers in self._sources())
        if self.scope:  # they asked for this code, so even the plainest question is better than none
            yield self._on_one_of(self.unchecked, now, may_call=False)

    def _first_chooser(self) -> Chooser | None:
        chosen = (chooser for _, chooser in self._one_by_one(self.chosen))
        return next(chain(chosen, chain.from_iterable(self._sources())), None)

    def _one_by_one(self, listed: Iterable[Written]) -> Iterator[tuple[Written, Chooser]]:
        for each in listed:
            place = each.symbol.path, each.symbol.name
            if place not in self._covered and (change := riskiest.as_if_new(self.project.root, *place)):
                chooser = Chooser(self.project, [change], [change], named.ABOUT, session=self.session)
                chooser.risks, chooser.is_whole = {place: each.risk}, True
                yield each, chooser

    def _on_one_of(self, listed: Sequence[Written], now: float, may_call: bool = True) -> Question | None:
        """On the first that the experiment does not hold, and on no other symbol."""
        if not listed:
            return None
        held = named.Held(self.project.store, now)
        found = next(self._one_by_one(each for each in listed if each.symbol not in held), None)
        if found is None:
            return None
        each, chooser = found
        [change] = chooser.subjects
        standing = named.standing(self.project, each, change)
        if by_a_model := [question for question in standing if question.source != BUILTIN]:
            return by_a_model[0]
        choice = self._by_model(chooser) if may_call and not each.latest_card else None
        if choice and choice.change.name == change.name:
            return chooser.keep(choice, self.project.backend, now)
        if standing:
            return standing[0]
        return chooser.keep(chooser.by_rules() or named.explain_it(chooser), BUILTIN, now)

    def _by_model(self, chooser: Chooser) -> ModelQuestion | None:
        """None if it declines, and once it has failed."""
        if self.by_rules:
            return None
        try:
            return chooser.by_model()
        except UptakeError as error:
            self.project.warn(f"The built-in rules stand in for the model. {error}")
            self.by_rules = True
            return None

    def _waiting(self) -> Question | None:
        for question in questions.never_shown(self.project.store, _LATEST):
            on_branch = {(change.path, change.name) for change in self._left_on_branch}
            if on_branch and (question.path, question.symbol) not in on_branch:
                continue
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
            choice = self._by_model(chooser)
            if self.by_rules:
                choice = chooser.by_rules()
            else:
                declines += 1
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

    def _sources(self) -> Iterator[Iterator[Chooser]]:
        """Each is read only if those before it gave nothing."""
        if self.source:
            yield self.source()
        elif self.scope:
            yield self._riskiest(self._is_open)
            yield self._riskiest(self._was_passed_over)
        elif self.revision:
            yield self._named_change(history.resolve(self.project.root, self.revision))
        else:
            yield from self._latest_work()

    def _latest_work(self) -> Iterator[Iterator[Chooser]]:
        recent = self._recent
        if recent.is_on_branch:
            yield self._changes(recent.own)
        if self._left_on_branch:
            yield self._whole(self._left_on_branch)
        else:
            yield self._changes(recent.before_branch if recent.is_on_branch else recent.spans)
            if not self.by_rules:
                yield self._riskiest(self._is_open)
        if self.by_rules and self._is_first_try():
            yield self._whole(recent.some_code())

    def _is_first_try(self) -> bool:
        """Someone who tries uptake on a fresh clone gets a plain question sooner than none."""
        store = self.project.store
        if self._given or self.project.is_set_up or self._recent.current(self._recent.spans[0]):
            return False
        return not any(questions.attempts(store, each.id) for each in questions.recent(store, _LATEST))

    @cached_property
    def _recent(self) -> RecentWork:
        return RecentWork(self.project)

    @cached_property
    def _left_on_branch(self) -> list[SymbolChange]:
        """What this branch has changed, and nobody has answered on."""
        recent = self._recent
        changed = chain.from_iterable(map(recent.current, recent.own if recent.is_on_branch else []))
        return [
            change
            for change in changed
            if not any(cards.is_card(self.project.store, q.id) for q in asked_about(self.project, change))
        ]

    def _riskiest(self, is_open: Callable[[SymbolChange], bool]) -> Iterator[Chooser]:
        yield from riskiest.choosers(self.project, riskiest.risks_of(self.unchecked), self.session, is_open)

    def _whole(self, changes: Sequence[SymbolChange]) -> Iterator[Chooser]:
        yield from riskiest.choosers(
            self.project, riskiest.by_branching(changes), self.session, self._is_open
        )

    def _changes(self, spans: Sequence[Span]) -> Iterator[Chooser]:
        for span in spans:
            if subjects := list(filter(self._is_open, self._recent.current(span))):
                yield self._chooser(span, subjects)

    def _named_change(self, span: Span) -> Iterator[Chooser]:
        """They asked for this change, so its tests will do, and so will a second question on it."""
        changes = self._recent.changes(span)
        subjects = list(filter(is_askable, changes))
        if not subjects and not self.by_rules:
            subjects = [change for change in changes if change.after]
        if subjects:
            yield self._chooser(span, list(filter(self._is_open, subjects)) or subjects)

    def _chooser(self, span: Span, subjects: list[SymbolChange]) -> Chooser:
        changes = self._recent.changes(span)
        since = span.old if span.new else None
        return Chooser(self.project, subjects, changes, span.title, span.new, self.session, since=since)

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
