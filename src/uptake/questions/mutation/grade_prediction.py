"""Grade an answer against what the tests did, with no model. It is here so that a hook can do it."""

from __future__ import annotations

from uptake.questions.mutation.predictions import key_of, read
from uptake.store import proofs, questions
from uptake.store.proofs import ProofOutcome

TYPE_CHECKING = False
if TYPE_CHECKING:
    from uptake.store.database import Store
    from uptake.store.proofs import Proof
    from uptake.store.questions import Attempt, Question


def check(store: Store, question: Question, attempt: Attempt, now: float) -> None:
    """Grade the attempt. One that predicts nothing clearly is left for the person to grade."""
    proof = proofs.find(store, question.id)
    earlier = (each for each in questions.attempts(store, question.id) if each.id != attempt.id)
    is_repeat = any(each.outcome == "answered" for each in earlier)
    if proof and (found := judge(proof, question.text, attempt.answer or "", is_repeat)):
        attempt.grade, attempt.feedback = found
        questions.add_grade(store, attempt.id, found[0], questions.TESTS, found[1], now)


def judge(proof: Proof, question: str, answer: str, is_repeat: bool = False) -> tuple[int, str] | None:
    """A grade and its reason, or None if the answer is not clear enough for one."""
    said = read(answer, question, proof.failed + proof.passed)
    if said.fails is None:
        return None
    if proof.outcome == ProofOutcome.UNNOTICED:
        if said.fails:
            return None if is_repeat else (0, "No test noticed.")  # they may have closed the gap since
        return 3, "No test noticed, as you said."
    if not said.fails:
        return 0, "The tests did notice."
    if proof.outcome == ProofOutcome.HUNG:
        return (3, "They hung, as you said.") if said.hangs else (2, "They did not pass, but they hung.")
    if not proof.failed:
        return 2, "The tests did fail. Which of them cannot be checked."
    if said.all_fail:
        return (1, "A test did fail, but others passed.") if proof.passed else (2, "The tests did fail.")
    if said.is_bare:
        return 1, "A test did fail, but you did not say which or why."
    if not said.named:
        return 2, "A test did fail, as you said. You named none, so compare the rest yourself."
    failed, passed = ({key_of(name) for name in names} for names in (proof.failed, proof.passed))
    right, wrong = said.named & failed, said.named - failed
    if not wrong:
        return 3, "What you named did fail."
    if not right:
        # A name that did not run may be misspelt, or come after the failure at which the runner stopped.
        return (1, "A test did fail, but not one that you named.") if wrong <= passed else None
    if not wrong <= passed:
        return None
    if len(right) >= len(wrong) and not passed - failed <= wrong:
        return 2, "Some of those that you named failed, and some passed."
    return 1, "A test did fail, but too many of those that you named passed."
