"""Count the cards that `review` would deal: those that are due, and whose keys are still true."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice

from uptake.project import Project
from uptake.review.deck import Deck
from uptake.store import anchor_checks, cards, key_basis, lessons, questions
from uptake.store.anchor_checks import CHECKOUT
from uptake.store.questions import Question

_BATCH = 100  # verdicts that are saved together, so that a long count which is cut short is not lost


@dataclass
class Tally:
    """A count, and what in the work tree could change it."""

    count: int = 0
    first: str | None = None  # the most valuable card's question
    files: set[str] = field(default_factory=set)
    rests_on_any_file: bool = False
    is_whole: bool = True  # False if git could not read something


def count_due(project: Project, now: float, ahead: float = 0) -> int:
    """It parses only the code that has changed since a card was last checked."""
    with closing(_Counter(project, now)) as counter:
        return len(counter.all_true(ahead))


def tally(project: Project, now: float, most: int | None) -> Tally:
    """With `most` it counts no further, and then rests only on the files of those few cards."""
    with closing(_Counter(project, now)) as counter:
        if most is None:
            found = counter.all_true()
        else:
            found = [question.id for question in islice(counter.due(), most)]
        counter.note_true(found)
        if len(found) != most:
            counter.note_retired(set(found))
        return counter.tally


class _Counter(Deck):
    def __init__(self, project: Project, now: float) -> None:
        super().__init__(project, now)
        self.tally = Tally()
        self._checked_with: dict[str, str] = {}

    def all_true(self, ahead: float = 0) -> list[str]:
        """The cards of `due`, in its order. Those that rest on the same files are settled together."""
        store, until = self.project.store, self.now + ahead
        self._checked_with = cards.last_held(store, until)
        stands = {files: self._stands(id) for files, id in _one_of_each(self._checked_with).items()}
        due, true, doubtful = cards.due(store, until, self.now), set(), []
        for id, retired, path in due:
            if retired is None and stands.get(self._checked_with.get(id, "")):
                true.add(id)
            elif self._may_be_true(retired, path):
                self._checked_with.pop(id, None)
                doubtful.append(questions.find(store, id))
        by_file = sorted(filter(None, doubtful), key=lambda question: question.path)
        for start in range(0, len(by_file), _BATCH):
            with self.bases.saving_once():
                true.update(each.id for each in by_file[start : start + _BATCH] if self.current(each))
        return [id for id, _, _ in due if id in true]

    def _stands(self, id: str) -> bool:
        check = key_basis.last_check(self.project.store, id)
        return bool(check and check.files and self.bases.known(id, next(iter(check.files))))

    def _may_be_true(self, retired: str | None, path: str | None) -> bool:
        return retired in (None, cards.GONE) or retired != self._mark(path or "")

    def note_true(self, ids: list[str]) -> None:
        self.tally.count, self.tally.first = len(ids), next(iter(ids), None)
        for id in _one_of_each({id: self._checked_with.get(id, id) for id in ids}).values():
            if question := questions.find(self.project.store, id):
                self._note_files(question)

    def _note_files(self, question: Question) -> None:
        store = self.project.store
        files: Iterable[str] = ()
        if question.lesson:
            lesson = lessons.find(store, question.lesson)
            if lesson and (anchors := anchor_checks.get(store, lesson.n, self.project.root)):
                files = anchors.marks.keys() - {CHECKOUT}
                self.tally.rests_on_any_file |= CHECKOUT in anchors.marks
        elif not question.is_imported:
            check = key_basis.last_check(store, question.id)
            files = check.files if check else ()
            self.tally.rests_on_any_file |= not check or not check.files or bool(check.tests)
        self.tally.files.update(files)

    def note_retired(self, true: set[str]) -> None:
        """Such a card is back when its file is as it was, and code that has gone may turn up anywhere."""
        for id, retired, path in cards.due(self.project.store, self.now, self.now):
            if id not in true:
                self.tally.is_whole &= retired is not None
                self.tally.rests_on_any_file |= retired == cards.GONE
                self.tally.files.update([path] if path else [])


def _one_of_each(groups: dict[str, str]) -> dict[str, str]:
    return {group: id for id, group in groups.items()}
