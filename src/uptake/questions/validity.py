"""Whether a question may be out of date, as far as a hook can tell: by the store and by files' stamps.

`key_check` parses the code to settle it, and `review.answerable` does so before an answer is graded.
"""

from __future__ import annotations

import os

from uptake.core.errors import UptakeError
from uptake.store import cards, jobs, questions
from uptake.store.jobs import JobKind

TYPE_CHECKING = False
if TYPE_CHECKING:
    from uptake.store.database import Store
    from uptake.store.question_queue import Offer
    from uptake.store.questions import Question


def is_review(store: Store, question: Question, now: float) -> bool:
    """A review is about today's code. A new question is about the code that it was shown with."""
    if not questions.shown_at(store, question.id, float("inf")):
        return True
    if any(each.grade is not None for each in questions.attempts(store, question.id)):
        return True
    # The experiment makes a card of a question when it is first shown.
    return cards.is_card(store, question.id) and (cards.probe_at(store, question.id) or 0) <= now


def ready_to_show(store: Store, offer: Offer, now: float) -> Question | None:
    """The waiting question, unless its file has changed: then the worker is asked to look at it first."""
    from uptake.core.files import file_fingerprint

    question = questions.require(store, offer.question)
    if file_fingerprint(offer.worktree, question.path) == offer.fingerprint:
        return question
    jobs.enqueue(store, JobKind.RECHECK_QUESTIONS, offer.session, now)
    return None


def untouched_since_shown(store: Store, question: Question, root: str, now: float) -> bool:
    """It was checked when it was shown, so its key still holds."""
    paths = [] if question.is_imported else [question.path]
    if question.lesson:
        from uptake.store import lessons

        lesson = lessons.find(store, question.lesson)
        if not lesson or lesson.status != lessons.LessonStatus.ACTIVE or lesson.digest != question.digest:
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
