"""Show a question at the end of a turn, and watch the next prompts for its answer.

Most turns have no question, so the `questions` package is imported only once there is one.
"""

from __future__ import annotations

import os

from uptake.core.errors import UptakeError
from uptake.core.times import DAY
from uptake.store import cards, change_log, jobs, question_queue, questions
from uptake.store.jobs import JobKind

TYPE_CHECKING = False
if TYPE_CHECKING:
    from uptake.agents.turn import Turn
    from uptake.store.question_queue import Offer
    from uptake.store.questions import Question


def show_question(turn: Turn) -> None:
    store, settings = turn.store, turn.settings
    waiting = question_queue.waiting(store, turn.session, turn.now)
    if not waiting or not turn.may_ask or settings["questions.observe_only"]:
        return
    from uptake.questions.budget import next_question_at

    if question_queue.open_in(store, turn.session) or next_question_at(store, settings, turn.now) > turn.now:
        return
    from uptake.questions.labels import place
    from uptake.questions.validity import ready_to_show

    for offer in waiting:
        if offer.is_card and _new_work_may_come(turn, offer):
            continue
        if not (question := ready_to_show(store, offer, turn.now)) or _holds_back(turn, offer):
            continue
        question_queue.show(store, offer, True, turn.now)
        remark = ""
        if offer.is_card:
            question = questions.require(store, question.id)  # a showing brings in its new wording
            remark = " (review)"
        elif question.authorship == "uncertain":
            remark = " (changed during the turn, perhaps not by the agent)"
        how = "Answer with /uptake:answer <text>" if _is_builtin(turn) else "Type your answer, or carry on"
        turn.reply.to_person += [
            f"uptake {question.handle} · {place(question, offer.line)}{remark}",
            question.text,
            f'{how}. Type "skip" to skip.',
        ]
        return


def _new_work_may_come(turn: Turn, card: Offer) -> bool:
    """A card about other code also waits for a turn that changed nothing."""
    kinds = [JobKind.PREVIEW_CHANGES, JobKind.CHOOSE_QUESTION]
    if card.value == question_queue.OTHER_CARD:
        kinds.append(JobKind.TRACK_CHANGES)
    return bool(jobs.pending(turn.store, *kinds))


def _holds_back(turn: Turn, offer: Offer) -> bool:
    """The experiment draws its lot only now, so that both arms have questions that would have been shown."""
    share = turn.settings["experiment.hold_back"]
    if not share or offer.is_card:
        return False
    held = int.from_bytes(os.urandom(4)) < share * 2**32
    probe_at = turn.now + turn.settings["experiment.delay_days"] * DAY
    cards.enrol(turn.store, offer.question, cards.HELD_BACK if held else cards.ASKED, probe_at, turn.now)
    if held:
        question_queue.withdraw(turn.store, offer.question)
    return bool(held)


def catch_up(turn: Turn) -> None:
    """Get a question ready for the end of this turn from earlier work, such as a change passed over."""
    store, session, now = turn.store, turn.session, turn.now
    if waiting := question_queue.waiting(store, session, now):
        from uptake.questions.validity import ready_to_show

        ready_to_show(store, waiting[0], now)  # if the person has edited its file, have that checked in time
        if not waiting[0].is_card:
            return
    passed_over = change_log.any_unconsidered(store, session, now - question_queue.WORTH_PREPARING)
    card_due = not waiting and cards.for_a_session(store, now, 1)
    if not (passed_over or card_due) or not turn.may_ask or question_queue.open_in(store, session):
        return
    from uptake.questions.budget import allows_one_soon

    if not allows_one_soon(store, turn.settings, now):
        return
    if card_due:
        jobs.enqueue(store, JobKind.OFFER_CARD, session, now)
    if passed_over and not jobs.pending(store, JobKind.CHOOSE_QUESTION):
        provider = None if _is_builtin(turn) else turn.provider
        jobs.enqueue(store, JobKind.CHOOSE_QUESTION, session, now, provider=provider)


def hear_prompt(turn: Turn) -> None:
    """A typed prompt goes to the agent as it is. It may also be the answer to the open question."""
    store, text = turn.store, turn.event.text
    offer = question_queue.open_in(store, turn.session)
    if offer is None:
        return
    from uptake.questions.answering import is_skip, model_may_see
    from uptake.questions.labels import place

    question = questions.require(store, offer.question)
    if is_skip(text):
        question_queue.withdraw(store, question.id)  # even if it was answered on another machine
        skip(turn, question)
        turn.reply.to_agent.append(
            '"skip" is the user passing on a question from uptake, a learning tool. It is not about your '
            "work: acknowledge it in a few words and do nothing else."
        )
        return
    question_queue.spend_prompt(store, offer)
    has_grader = model_may_see(question, turn.settings["model.backend"], turn.settings)
    if has_grader and not turn.paused and len(text) <= questions.MAX_ANSWER_CHARS:
        question_queue.add_candidate(store, offer, text, turn.now)
        jobs.enqueue(store, JobKind.GRADE_POSSIBLE_ANSWERS, question.id, turn.now, provider=turn.provider)
        handling = "uptake grades it in the background, so acknowledge it in a few words, without judging it"
    else:
        handling = (
            "tell them that uptake records it only when sent as /uptake:answer <text>, without judging it"
        )
    turn.reply.to_agent.append(
        f"uptake, a learning tool, has asked the user this about {place(question, offer.line)}:\n"
        f"> {question.text}\n"
        f"If their message answers it, {handling} or changing code. If they ask what it means, clarify "
        "it without giving the answer. Otherwise do what they ask and do not mention it."
    )


def skip(turn: Turn, question: Question) -> None:
    from uptake.questions.answering import record_skip

    try:
        record_skip(turn.store, question, turn.now, turn.session)
        turn.reply.to_person.append(f"uptake {question.handle}: skipped.")
    except UptakeError as error:
        turn.reply.to_person.append(f"uptake: {error}")


def _is_builtin(turn: Turn) -> bool:
    from uptake.core.options import BUILTIN

    return bool(turn.settings["model.backend"] == BUILTIN)
