"""The cards that are due and still true."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from uptake.core.files import file_fingerprint
from uptake.core.paths import FOLLOWED, is_private, may_read
from uptake.project import Project
from uptake.questions.key_basis import Bases
from uptake.review import scheduling
from uptake.store import cards, lessons, questions
from uptake.store.lessons import LessonStatus
from uptake.store.questions import Question, is_disproved

if TYPE_CHECKING:
    from uptake.code.symbol_index import SymbolIndex

_PRIVATE = "private"
_FIRST_PAGE = 50  # cards; most reviews need no more, so the rest is not sorted


class Deck:
    """Use it in a `closing`."""

    def __init__(self, project: Project, now: float) -> None:
        self.project, self.now = project, now
        self._marks: dict[str, str] = {}
        self._undermined: set[str] = set()
        self.bases = Bases(project)
        scheduling.refresh(project.store, now)

    def close(self) -> None:
        if "_index" in vars(self):
            self._index.close()

    def due(self, ahead: float = 0) -> Iterator[Question]:
        """The most valuable first. Each is checked only when its turn comes, so the first is quick."""
        store, seen = self.project.store, set[str]()
        for limit in (_FIRST_PAGE, -1):
            for id, retired, path in cards.due(store, self.now + ahead, self.now, limit):
                # Code whose file has gone may turn up anywhere.
                if id not in seen and (retired in (None, cards.GONE) or retired != self._mark(path or "")):
                    seen.add(id)
                    # A review may last, and a lesson can be purged meanwhile.
                    if (question := questions.find(store, id)) and (placed := self.current(question)):
                        yield placed

    def current(self, question: Question) -> Question | None:
        """The question, placed where its code now is. None, and retired, if its key may no longer be true."""
        if is_disproved(self.project.store, question.id):
            cards.retire(self.project.store, question.id, cards.GONE)
            return None
        gaps = self._gaps()
        placed = self._of_lesson(question) if question.lesson else self._of_code(question)
        if not placed and self._gaps() > gaps:
            return None  # git could not read something, so this is no verdict
        mark = None
        if not placed:
            # A key that gave way under an intact symbol can come back by a change to another file.
            mark = cards.GONE if question.id in self._undermined else self._mark(question.path)
        cards.retire(self.project.store, question.id, mark)
        return placed

    def _gaps(self) -> int:
        return self.bases.view.gaps + (self._index.view.gaps if "_index" in vars(self) else 0)

    def _mark(self, path: str) -> str:
        if path not in self._marks:
            private = path and not may_read(path, self.project.settings["privacy.ignore"], FOLLOWED)
            self._marks[path] = (
                _PRIVATE if private else file_fingerprint(self.project.root, path) or cards.GONE
            )
        return self._marks[path]

    def _of_lesson(self, question: Question) -> Question | None:
        from uptake.lessons.lookup import anchor_checks_of
        from uptake.store.anchor_checks import AnchorState

        lesson = lessons.find(self.project.store, question.lesson or "")
        if not lesson or lesson.status != LessonStatus.ACTIVE or lesson.digest != question.digest:
            return None
        check = anchor_checks_of(self.project, [lesson], self.now).get(lesson.id)
        return question if check is None or check.state == AnchorState.HOLDS else None

    def _of_code(self, question: Question) -> Question | None:
        from uptake.code.sighting import is_named, sight
        from uptake.questions.key_check import current_line, still_true

        root = self.project.root
        if question.is_imported:
            return None if is_private(question.path, self.project.settings["privacy.ignore"]) else question
        if self._mark(question.path) == _PRIVATE:
            return None
        if self.bases.known(question.id, question.path) is False:
            self._undermined.add(question.id)
            return None
        seen = still_true(self.bases, question)
        if seen is None and not is_named(root, question.path, question.symbol):
            from uptake.code.versions import Trace

            trace = Trace(question.path, question.symbol, question.body_digest)
            moved = self._index.follow([trace]).get(trace)
            if moved and moved.body_digest == question.body_digest:
                question = question.but(path=moved.path, symbol=moved.name, digest=moved.digest)
                cards.note_move(self.project.store, question.id, moved.path, moved.name, moved.digest)
                seen = still_true(self.bases, question)
        if seen is None and sight(root, question.path, question.symbol, question.digest):
            self._undermined.add(question.id)
        return question.but(line=current_line(question, seen.symbol)) if seen else None

    @cached_property
    def _index(self) -> SymbolIndex:
        from uptake.code.symbol_index import SymbolIndex

        return SymbolIndex(self.project)


class CardState(NamedTuple):
    question: Question  # where its code now is
    due_at: float | None
    is_retired: bool


def card_state(project: Project, question: Question, now: float) -> CardState:
    with closing(Deck(project, now)) as deck:
        card = cards.find(project.store, question.id)
        has_key = bool(card or questions.answers(project.store, question.id))
        placed = deck.current(question) if has_key else None
    return CardState(placed or question, card.due_at if card and placed else None, has_key and not placed)
