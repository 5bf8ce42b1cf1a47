"""Whether a question may be out of date, as far as a hook can tell: by the store and by files' stamps.

`key_check` parses the code to settle it, and `review.answerable` does so before an answer is graded.
"""

from __future__ import annotations

import os

from uptake.core.errors import UptakeError
from uptake.store import cards, jobs, key_basis, questions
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
    """The waiting question, unless a file under its key has changed: then the worker looks at it first."""
    from uptake.core.files import quick_fingerprint

    question = questions.require(store, offer.question)
    check = key_basis.last_check(store, question.id)
    stamps = {**(check.files if check else {}), question.path: offer.fingerprint}
    is_same = all(quick_fingerprint(offer.worktree, path) == stamp for path, stamp in stamps.items())
    if is_same and (check is None or check.holds):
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
    return _older(root, paths, questions.shown_at(store, question.id, now)) and not basis_touched(
        store, question, root, now
    )


def basis_touched(store: Store, question: Question, root: str, now: float) -> bool:
    """Whether a helper or a test under its key may have changed since it was shown."""
    check = key_basis.last_check(store, question.id)
    if check is None or not check.ever_held:
        return False
    present = [path for path, stamp in check.files.items() if stamp]
    shown = questions.shown_at(store, question.id, now)
    return not (check.holds and present and _older(root, [*present, *check.tests], shown))


def key_in_doubt(store: Store, question: Question, root: str, now: float) -> bool:
    """Then only the worker can tell whether the key still holds, and it looks before it grades."""
    if is_review(store, question, now):
        return not untouched_since_shown(store, question, root, now)
    return basis_touched(store, question, root, now)


def _older(root: str, paths: list[str], moment: float) -> bool:
    try:
        found = [os.stat(os.path.join(root, path)) for path in paths]
    except OSError:
        return False
    return all(max(info.st_mtime, info.st_ctime) < moment for info in found)


def refuse_if_disproved(store: Store, question: Question) -> None:
    from uptake.store.questions import is_disproved

    if is_disproved(store, question.id):
        message = f"{question.handle} is withdrawn: what it claims did not reproduce."
        raise UptakeError("retired", message, "`uptake quiz` asks another.")


def retired_error(question: Question) -> UptakeError:
    message = f"{question.handle} is withdrawn: its code or tests have changed, so its answer may be wrong."
    return UptakeError("retired", message, "`uptake quiz` asks about the code as it is now.")
