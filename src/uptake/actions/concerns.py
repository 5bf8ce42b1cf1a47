"""Hand a suspected bug to the agent, or say what became of it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from uptake.core.errors import UptakeError
from uptake.project import Project
from uptake.questions.answering import may_quote, record_skip
from uptake.questions.labels import place
from uptake.questions.validity import refuse_if_disproved
from uptake.store import concerns, question_queue, questions
from uptake.store.concerns import ConcernState as ConcernState
from uptake.store.questions import Question

if TYPE_CHECKING:
    from uptake.questions.concern_check import Standing

_BY_COMMAND = "`uptake fix {id} --{flag}`"


@dataclass(frozen=True)
class Handover:
    question: Question
    request: str
    skipped: bool  # the question was open until now


def listed(project: Project, now: float) -> list[Standing]:
    """The open ones. With none on record, no parser is loaded."""
    if not concerns.still_open(project.store):
        return []
    from uptake.questions.concern_check import open_concerns

    return open_concerns(project, now)


def require_told(project: Project, id: str, now: float) -> Question:
    """For an agent that acts by itself, which must not be able to close a question and read its key."""
    question = questions.require(project.store, id)
    if questions.is_open(project.store, question.id, now):
        hint = "Pass on the user's answer, or their skip, with `answer_question` first."
        raise UptakeError("not_answered", f"{question.handle} has no answer yet.", hint)
    return question


def hand_over(
    project: Project, id: str | None, now: float, session: str | None = None, saying: str = _BY_COMMAND
) -> Handover:
    """The request holds the key, so a question that is still open is closed as skipped.

    `saying` is how the agent is to report an outcome.
    """
    from uptake.actions.fix_request import fix_request
    from uptake.questions.concern_check import Look

    store, question = project.store, _meant(project, id, session, now)
    refuse_if_disproved(store, question)
    concern, is_open = concerns.find(store, question.id), questions.is_open(store, question.id, now)
    if concern is None:
        _require_own_concern(question, is_open)
    project.settings.require_rules()
    if not may_quote(question, project.settings):
        message = f"{question.handle} is about a private file, which no agent is given."
        raise UptakeError("private", message, f"`uptake show {question.handle}` has the question.")
    look = Look(project, now)
    found = look.at(question)
    if found.symbol is None:
        message = f"The code of {question.handle} is {found.where or 'gone'}."
        raise UptakeError("not_here", message, "Run this where it is." if found.where else "")
    with store.writing():
        if is_open:
            record_skip(store, question, now, session)
        if concerns.find(store, question.id) is None:
            concerns.add(store, question.id, "", now, look.view.head)
    return Handover(found.question, fix_request(found, concern.text if concern else "", saying), is_open)


def close(
    project: Project, id: str | None, state: ConcernState, now: float, session: str | None = None
) -> Question:
    """Saying the same twice is no error."""
    store, question = project.store, _meant(project, id, session, now)
    with store.writing():
        if (concern := concerns.find(store, question.id)) is None:
            raise UptakeError(
                "no_concern",
                f"No bug is suspected in {question.handle}.",
                "`uptake status` lists possible bugs.",
            )
        if not concerns.close(store, question.id, state, now) and concern.state != state:
            message = f"The possible bug in {question.handle} is closed already, as {concern.state.in_words}."
            raise UptakeError("closed", message)
        if state == ConcernState.NOT_REPRODUCED:
            question_queue.withdraw(store, question.id)
            if questions.is_open(store, question.id, now):  # nobody should answer against a false key
                record_skip(store, question, now, session)
    return question


def _require_own_concern(question: Question, is_open: bool) -> None:
    """The person may see a bug in a key where the model saw none."""
    if question.lesson or question.is_imported or question.is_proved:
        raise UptakeError("no_concern", f"{question.handle} is not about what today's code does.")
    if is_open:
        hint = "Answer or skip it first. If the expected answer shows a bug, run this again."
        raise UptakeError("no_concern", f"No bug is suspected in {question.handle}.", hint)


def _meant(project: Project, id: str | None, session: str | None, now: float) -> Question:
    """With no id: the only open concern, or the one that the person has just been told."""
    if id:
        return questions.require(project.store, id)
    standing, last = listed(project, now), questions.last_shown(project.store, session or "")
    told = [each for each in standing if last and each.question.id == last.id and each.text is not None]
    if len(meant := told or standing) == 1:
        return questions.require(project.store, meant[0].question.id)
    if not standing:
        hint = f"If the answer to {last.handle} shows a bug, give that id." if last else ""
        raise UptakeError("no_concern", "No possible bug is open.", hint)
    names = "; ".join(f"{each.question.handle}, {place(each.question)}" for each in standing[-5:])
    raise UptakeError(
        "usage", f"{len(standing)} possible bugs are open, so give an id.", f"The latest: {names}."
    )
