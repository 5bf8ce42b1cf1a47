"""How a concern is put to the person. Hooks import this."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from uptake.store.questions import Question


def suspicion_text(question: Question, concern: str, in_conversation: bool) -> str:
    """A model has only read the code, and the person knows what was meant."""
    fix = f"/uptake:fix {question.handle}" if in_conversation else f"uptake fix {question.handle}"
    return (
        f"This may be a bug: {concern} Is that what you want?\n"
        f"If not, have the agent test it and fix it: {fix}\n"
        f"If so: {fix} --dismiss"
    )
