"""Record what a key rests on besides its own symbol, and tell whether all of that is as it was."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

from uptake.code.repo_view import RepoView
from uptake.core.files import file_fingerprint
from uptake.project import Project
from uptake.store import key_basis, proofs
from uptake.store.key_basis import CODE, TESTS, BasisCheck
from uptake.store.questions import Question

if TYPE_CHECKING:
    from uptake.code.dependencies import Dependencies
    from uptake.code.modules import Dependency
    from uptake.questions.suite_basis import Suite

DEPTH, MOST = 4, 60  # helpers of helpers, and symbols in all, the nearest first
_USED, _READ = "used", "read"  # by the symbol, or only by the model that wrote the key
_COMMITS = 20  # after a question, among which its code is looked for


class Support(NamedTuple):
    """One symbol that a key rests on."""

    body_digest: str
    role: str
    name: str
    path: str


def record(
    project: Project,
    question: Question,
    dependencies: Dependencies,
    subject: Dependency,
    read: Iterable[Dependency] = (),
) -> None:
    """`dependencies` is the look at the code from which the question was made: it may have changed since."""
    used = _reached(dependencies, subject, MOST)
    places = {(each.path, each.name) for each in used} | {(subject.path, subject.symbol.name)}
    others = [_support(each, _READ) for each in read if (each.path, each.symbol.name) not in places]
    key_basis.add(project.store, question.id, CODE, [*used, *others])
    if not question.revision and not question.is_proved:  # those wait for their first check
        paths = [subject.path, *(each.path for each in (*used, *others))]
        files = {path: dependencies.modules.view.fingerprint(path) for path in paths}
        check = BasisCheck(question=question.id, holds=True, ever_held=True, files=files, tests=[])
        key_basis.note_check(project.store, check)


class Bases:
    """One look at the work tree, for any number of keys. A verdict is kept until a file of its changes."""

    def __init__(self, project: Project) -> None:
        self.store, self.view = project.store, RepoView(project.root, project.settings["privacy.ignore"])
        self._unsaved: list[Callable[[], None]] | None = None
        self._stamp = cache(self._stamp_of)
        self._dependencies = cache(self._dependencies_at)
        self._suite = cache(self._suite_at)

    @contextmanager
    def saving_once(self) -> Iterator[None]:
        """For thousands of keys: one transaction at the end, so that no lock is held while code is parsed."""
        unsaved: list[Callable[[], None]] = []
        self._unsaved = unsaved
        yield
        self._unsaved = None
        if unsaved:
            with self.store.writing():
                for save in unsaved:
                    save()

    def known(self, id: str, path: str) -> bool | None:
        """The verdict, if it needs no parsing."""
        check = key_basis.last_check(self.store, id)
        if check is None or check.tests or path not in check.files or None in check.files.values():
            return None
        is_current = all(self._stamp(each) == stamp for each, stamp in check.files.items())
        return bool(check.holds) if is_current else None

    def holds(self, question: Question) -> bool:
        """The question is placed where its symbol now is, and that has not changed."""
        if (verdict := self.known(question.id, question.path)) is not None:
            return verdict
        then, now = self._recorded(question), self._used_by(question, None, 2 * MOST)
        holds, is_settled = self._compare(then, now)
        paths = [question.path, *(each.path for each in (*then, *now))]
        last = key_basis.last_check(self.store, question.id)
        holds = holds and (not question.is_proved or self._same_tests(question))
        check = BasisCheck(
            question=question.id,
            holds=holds,
            ever_held=holds or not question.revision or bool(last and last.ever_held),
            files={path: self._stamp(path) for path in paths} if is_settled else {},
            tests=self._suite(None).places if question.is_proved else [],
        )
        if last is None or vars(last) != vars(check):
            self._save(partial(key_basis.note_check, self.store, check))
        return holds

    def gave_way(self, question: Question) -> bool:
        """It held once, and no longer does. A question on an old commit is about that commit."""
        if question.is_imported or question.lesson or self._subject(question, None) is None:
            return False
        if self.holds(question):
            return False
        check = key_basis.last_check(self.store, question.id)
        return bool(check and check.ever_held)

    def _save(self, write: Callable[[], None]) -> None:
        if self._unsaved is None:
            write()
        else:
            self._unsaved.append(write)

    def _compare(self, then: Sequence[Support], now: Sequence[Support]) -> tuple[bool, bool]:
        """Whether all is as it was, and whether only a change to these files could alter that."""
        in_place = {(each.path, each.name): each.body_digest for each in now}
        places = {(each.path, each.name) for each in then}
        arrived = Counter(each.body_digest for each in now if (each.path, each.name) not in places)
        for each in then:
            digest = in_place.get((each.path, each.name))
            if digest is None and each.role == _READ:
                symbol = self.view.symbols(each.path).get(each.name)
                digest = symbol.body_digest if symbol else None
            if digest is None:
                if not arrived[each.body_digest]:
                    return False, False  # it may yet turn up in any file
                arrived[each.body_digest] -= 1
            elif digest != each.body_digest:
                return False, True
        return True, True

    def _recorded(self, question: Question) -> list[Support]:
        if (items := key_basis.find(self.store, question.id, CODE, len(Support._fields))) is not None:
            return [Support(*item) for item in items]
        derived = self._derived(question)
        self._save(partial(key_basis.add, self.store, question.id, CODE, derived))
        return derived

    def _derived(self, question: Question) -> list[Support]:
        """For a question of 0.1.0: from the code of its time, as far as that can be found."""
        if (commit := self.view.known_commit(question.revision)) and self._subject(question, commit):
            return self._used_by(question, commit, MOST)
        now = self._used_by(question, None, MOST)
        if self._untouched(question, {each.path for each in now}):
            return now
        before = self._commit_before(question)
        head, path = self.view.head, (question.path,)
        later = self.view.log(head, paths=path, since=int(question.at))[::-1][:_COMMITS] if head else []
        # It was usually asked about uncommitted work, which the next commit of its file took in.
        for commit in filter(None, (before, *(each.id for each in later))):
            if self._subject(question, commit):
                return self._used_by(question, commit, MOST)
        return [self._as_before(question, each, before) for each in now]

    def _as_before(self, question: Question, support: Support, commit: str | None) -> Support:
        if commit is None or self._untouched(question, [support.path]):
            return support
        symbol = self.view.symbols(support.path, commit).get(support.name)
        return support._replace(body_digest=symbol.body_digest) if symbol else support

    def _same_tests(self, question: Question) -> bool:
        from uptake.questions.suite_basis import total

        proof, suite = proofs.find(self.store, question.id), self._suite(None)
        then = key_basis.find(self.store, question.id, TESTS, 2)
        if then is None:  # it is new, or of 0.1.0
            commit = self.view.known_commit(question.revision)
            if not commit and not self._untouched(question, suite.files):
                commit = self._commit_before(question)
            then = list(map(list, self._suite(commit).basis(question, proof)))
            self._save(partial(key_basis.add, self.store, question.id, TESTS, then))
        now = suite.basis(question, proof, {item[0]: item[1] for item in then})
        return total(digest for _, digest in then) == total(digest for _, digest in now)

    def _used_by(self, question: Question, commit: str | None, most: int) -> list[Support]:
        subject = self._subject(question, commit)
        return _reached(self._dependencies(commit), subject, most) if subject else []

    def _subject(self, question: Question, commit: str | None) -> Dependency | None:
        from uptake.code.modules import Dependency

        there = self.view.symbols(question.path, commit).values()
        same = [each for each in there if each.body_digest == question.body_digest]
        symbol = min(same, key=lambda each: each.name != question.symbol, default=None)
        return Dependency(question.path, symbol) if symbol else None

    def _untouched(self, question: Question, paths: Iterable[str]) -> bool:
        files = (os.path.join(self.view.root, path) for path in paths)
        return all(os.path.exists(file) and os.path.getmtime(file) <= question.at for file in files)

    def _commit_before(self, question: Question) -> str | None:
        found = self.view.log(self.view.head, limit=1, until=int(question.at)) if self.view.head else []
        return found[0].id if found else None

    def _stamp_of(self, path: str) -> str | None:
        return file_fingerprint(self.view.root, path) if self.view.may_read(path) else None

    def _dependencies_at(self, commit: str | None) -> Dependencies:
        from uptake.code.dependencies import Dependencies

        return Dependencies(self.view, commit)

    def _suite_at(self, commit: str | None) -> Suite:
        from uptake.questions.suite_basis import Suite

        return Suite(self.view, commit)


def _reached(dependencies: Dependencies, subject: Dependency, most: int) -> list[Support]:
    found, level = {(subject.path, subject.symbol.name): subject}, [subject]
    for _ in range(DEPTH):
        known = len(found)
        for user in level:
            if len(found) <= most:
                for each in dependencies.of(*user):
                    found.setdefault((each.path, each.symbol.name), each)
        level = list(found.values())[known:]
    return [_support(each, _USED) for each in list(found.values())[1 : most + 1]]


def _support(dependency: Dependency, role: str) -> Support:
    return Support(dependency.symbol.body_digest, role, dependency.symbol.name, dependency.path)
