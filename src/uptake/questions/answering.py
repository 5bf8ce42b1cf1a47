"""Record an answer or a skip, from a conversation, a terminal or an MCP client. Hooks import this."""

from __future__ import annotations

from uptake.core.errors import UptakeError
from uptake.core.options import BUILTIN
from uptake.store import jobs, questions
from uptake.store.jobs import JobKind
from uptake.store.questions import AttemptOutcome

TYPE_CHECKING = False
if TYPE_CHECKING:
    from uptake.core.settings import Settings
    from uptake.store.database import Store
    from uptake.store.questions import Attempt, Question


_DONT_KNOW = ("i dont know", "i do not know", "dont know", "idk", "no idea", "i have no idea", "dunno")
_MARKS = dict.fromkeys(map(ord, ".!\"'`\u2018\u2019\u201c\u201d\u2026"))


def is_dont_know(text: str) -> bool:
    """Only when that is all that they say. A guess after it is for the grader."""
    return len(text) < 40 and " ".join(text.lower().translate(_MARKS).split()) in _DONT_KNOW


def is_skip(text: str) -> bool:
    """The prompt shows the word in quotation marks, and some people type those too."""
    return text.strip().lower().strip(".!\"'`\u201c\u201d") == "skip"


def read_grade(text: str) -> int | None:
    score = text.rstrip(".,:").removesuffix("/3")
    return int(score) if score in ("0", "1", "2", "3") else None


def split_confidence(text: str) -> tuple[str, int | None]:
    """An answer may end in !1, !2 or !3."""
    words = text.rsplit(maxsplit=1)
    return (words[0], int(words[1][1])) if words[1:] and words[1] in ("!1", "!2", "!3") else (text, None)


def may_quote(question: Question, settings: Settings) -> bool:
    """The path may have been made private since the question was asked."""
    from uptake.core.paths import FOLLOWED, may_read

    if settings.closed_by:
        return False
    return not question.path or may_read(question.path, settings["privacy.ignore"], FOLLOWED)


def model_may_see(question: Question, backend: str, settings: Settings) -> bool:
    # While the rules cannot be read no call is made: the answer waits with its job, which asks this again.
    return backend != BUILTIN and bool(settings.closed_by or may_quote(question, settings))


def needs_model(question: Question, text: str, backend: str, settings: Settings) -> bool:
    return not question.is_proved and not is_dont_know(text) and model_may_see(question, backend, settings)


def record_answer(
    store: Store,
    question: Question,
    text: str,
    confidence: int | None,
    now: float,
    *,
    session: str | None = None,
    for_worker: bool = False,
    provider: str | None = None,
    delay: float = 0,
) -> Attempt:
    """With `for_worker` its grading is queued. Otherwise it gets a grade only if that needs no model."""
    with store.writing():
        attempt = questions.add_answer(store, question.id, session, text, now, confidence)
        if for_worker:
            jobs.enqueue(store, JobKind.GRADE_ANSWER, attempt.id, now, provider=provider, delay=delay)
        else:
            grade_without_model(store, question, attempt, now)
    return attempt


def grade_without_model(store: Store, question: Question, attempt: Attempt, now: float) -> None:
    if is_dont_know(attempt.answer or ""):
        questions.add_grade(store, attempt.id, 0, questions.PERSON, "", now)
    elif question.is_proved:
        from uptake.questions.mutation.grade_prediction import check

        check(store, question, attempt, now)


def record_skip(store: Store, question: Question, now: float, session: str | None = None) -> None:
    """A second skip changes nothing, and is no error. A skip cannot take an answer back."""
    with store.writing():
        if questions.is_open(store, question.id, now):
            questions.add_attempt(store, question.id, session, AttemptOutcome.SKIPPED, now)
        elif questions.attempts(store, question.id)[-1].is_answer:
            message = f"{question.handle} is answered, so there is nothing to skip."
            raise UptakeError("closed", message, f"`uptake show {question.handle}` has your answer.")
