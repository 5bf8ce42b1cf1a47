"""Which answers need a look at the code first, so that an old key is never used."""

from __future__ import annotations

import os

from uptake.core.errors import UptakeError
from uptake.store import cards, lessons, questions
from uptake.store.lessons import LessonStatus

TYPE_CHECKING = False
if TYPE_CHECKING:
    from uptake.store.database import Store
    from uptake.store.questions import Question


def is_about_today(store: Store, question: Question, now: float) -> bool:
    """A review is. A new question is about the code that it was shown with, whatever has happened since."""
    if not questions.shown_at(store, question.id, float("inf")):
        return True
    if any(each.grade is not None for each in questions.attempts(store, question.id)):
        return True
    # The experiment makes a card of a question when it is first shown.
    return cards.is_card(store, question.id) and (cards.probe_at(store, question.id) or 0) <= now


def is_untouched(store: Store, question: Question, root: str, now: float) -> bool:
    """Since it was last shown, when it was checked. A hook can tell this without parsing."""
    paths = [question.path] * (not question.is_imported)
    if question.lesson:
        lesson = lessons.find(store, question.lesson)
        if not lesson or lesson.status != LessonStatus.ACTIVE or lesson.digest != question.digest:
            return False
        paths = [anchor["path"] for anchor in lesson.anchors]
    shown = questions.shown_at(store, question.id, now)
    try:
        found = [os.stat(os.path.join(root, path)) for path in paths]
    except OSError:
        return False
    return all(max(info.st_mtime, info.st_ctime) < shown for info in found)


def retired_error(question: Question) -> UptakeError:
    message = f"{question.handle} is retired: what it asks about has changed, so its key may be wrong."
    return UptakeError("retired", message, "`uptake quiz` asks about the code as it is now.")
