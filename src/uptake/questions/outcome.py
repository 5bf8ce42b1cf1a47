"""What the person sees after an answer or a skip, in a conversation and at a terminal. Hooks import this."""

from __future__ import annotations

from uptake.core.record import Record
from uptake.questions.labels import SCALE, grade_text, is_worth_a_lesson
from uptake.questions.suspicion import suspicion_text
from uptake.store import cards, concerns, key_basis, questions, state, turns
from uptake.store.questions import is_disproved

TYPE_CHECKING = False
if TYPE_CHECKING:
    from uptake.store.database import Store
    from uptake.store.questions import Attempt, Question

VERDICT, KEY, CONCERN, NEXT_STEP = "verdict", "key", "concern", "next_step"
KEY_LABEL = "Expected answer: "


class Part(Record):
    kind: str  # a terminal styles each kind, and asks for a next step instead of naming its command
    text: str


def outcome(
    question: Question, attempt: Attempt | None, in_conversation: bool, concern: str | None = None
) -> list[Part]:
    """`attempt` is None for a skip, which keeps the key back: the question can still be answered."""
    suspected = (
        [Part(kind=CONCERN, text=suspicion_text(question, concern, in_conversation))] if concern else []
    )
    if attempt is None:
        return [Part(kind=VERDICT, text="skipped."), *suspected]
    handle, grade = question.handle, attempt.grade
    if grade is None:
        verdict = "not graded, so compare your answer with this one."
    else:
        verdict = f"{grade_text(grade)}. {attempt.feedback or ''}".strip()
    regrade = f"/uptake:grade {handle} 0-3" if in_conversation else f"uptake override {handle} --grade 0-3"
    steps = []
    if grade is None:
        steps.append(f"Grade yourself ({SCALE}): {regrade}")
    elif attempt.grader != questions.PERSON:
        discuss = "Ask the agent why, or say that you disagree. " if in_conversation else ""
        steps.append(f"{discuss}To change the grade: {regrade}")
    if grade is not None and is_worth_a_lesson(question, grade) and not concern:  # a bug is no lesson
        steps.append(f"To keep that answer as a lesson: uptake remember --question {handle}")
    return [
        Part(kind=VERDICT, text=verdict),
        Part(kind=KEY, text=KEY_LABEL + question.key),
        *(Part(kind=NEXT_STEP, text=step) for step in steps),
        *suspected,
    ]


def is_key_retired(store: Store, question: Question) -> bool:
    """The code has moved on from it, or never did as it says, so it would mislead whoever is told it now."""
    card, check = cards.find(store, question.id), key_basis.last_check(store, question.id)
    gave_way = bool((card and card.retired) or (check and check.ever_held and not check.holds))
    return gave_way or is_disproved(store, question.id)


def announce(
    store: Store, question: Question, attempt: Attempt | None, now: float, with_key: bool = True
) -> str:
    """The outcome as a conversation shows it. The agent hears of an answer at the next prompt."""
    if attempt:
        attempt = questions.find_attempt(store, attempt.id)  # with its latest grade
    if attempt and attempt.session:
        turns.set_recap(store, attempt.session, attempt.id, now)
    concern = concerns.suspicion(store, question.id) if with_key else None
    parts = outcome(question, attempt, in_conversation=True, concern=concern)
    return f"uptake {question.handle}: " + "\n".join(
        f"\n{part.text}" if part.kind == CONCERN else part.text
        for part in parts
        if with_key or part.kind != KEY
    )


def announce_later(store: Store, question: Question, attempt: Attempt, now: float) -> None:
    """From the worker: the session's next hook shows it."""
    with store.writing():
        state.tell(store, attempt.session, announce(store, question, attempt, now), now)
