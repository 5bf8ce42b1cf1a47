"""Show a question at the end of a turn, and watch the next prompts for its answer.

Most turns have no question, so the `questions` package is imported only once there is one.
"""

from __future__ import annotations

import os

from uptake.agents.event import VOUCHING
from uptake.core.errors import UptakeError
from uptake.core.plain_text import clip, one_line
from uptake.core.times import DAY
from uptake.store import cards, change_log, jobs, question_queue, questions, turns
from uptake.store.jobs import JobKind

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from uptake.agents.turn import Turn
    from uptake.store.question_queue import Offer
    from uptake.store.questions import Question

_REQUEST_CHARS = 80


def show_question(turn: Turn, outgrown: set[str], tried: Collection[str] = ()) -> str | None:
    """Returns its id. None of `outgrown`, which were chosen from a small part of this turn.

    One that the agent has to relay is not counted yet. `tried` are those that it has failed to.
    """
    store, settings = turn.store, turn.settings
    waiting = question_queue.waiting(store, turn.session, turn.now)
    if not waiting or not turn.may_ask or settings["questions.observe_only"]:
        return None
    from uptake.questions.budget import next_question_at

    if question_queue.open_in(store, turn.session) or next_question_at(store, settings, turn.now) > turn.now:
        return None
    from uptake.questions.answering import may_quote
    from uptake.questions.excerpt import excerpt
    from uptake.questions.labels import place
    from uptake.questions.validity import ready_to_show

    for offer in waiting:
        if offer.question in outgrown or (offer.is_card and _new_work_may_come(turn, offer)):
            continue
        question = ready_to_show(store, offer, turn.now)
        if not question or not may_quote(question, settings):
            continue
        if offer.question not in tried and _holds_back(turn, offer):
            continue
        if not turn.event.relayed:
            count_as_asked(turn, offer)
        remark = ""
        if offer.is_card:
            remark = " (review)"
        elif question.authorship == "uncertain":
            remark = " (changed during the turn, perhaps not by the agent)"
        how = "Answer with /uptake:answer <text>" if _is_builtin(turn) else "Type your answer, or carry on"
        lines = [
            f"uptake {question.handle} · {place(question, offer.line)}{remark}",
            *_which_change(turn, offer),
            *excerpt(question, offer.line),
            wording(turn, question),
            f'{how}. Type "skip" to skip.',
        ]
        turn.reply.to_person.append("\n".join(lines))
        return question.id
    return None


def wording(turn: Turn, question: Question) -> str:
    return question_queue.next_wording(turn.store, question.id) or question.text


def count_as_asked(turn: Turn, offer: Offer) -> None:
    """The person has it before them."""
    if turn.settings["experiment.hold_back"] and not offer.is_card:
        _enrol(turn, offer, cards.ASKED)
    question_queue.show(turn.store, offer, True, turn.now)


def _which_change(turn: Turn, offer: Offer) -> list[str]:
    """Nothing if it is about the turn that is ending."""
    made, ending = turns.find(turn.store, offer.turn), turns.latest(turn.store, turn.session)
    if offer.is_card or (made and ending and made.id == ending.id and not ending.ended):
        return []
    if not made or not (requests := turns.requests(turn.store, made)):
        return ["About a change from an earlier turn."]
    named = clip(one_line(requests[-1]), _REQUEST_CHARS)
    if len(requests) > 1:
        return [
            f'About the earlier change for "{named}", after "{clip(one_line(requests[0]), _REQUEST_CHARS)}".'
        ]
    return [f'About the earlier change for "{named}".']


def _new_work_may_come(turn: Turn, card: Offer) -> bool:
    """A card about other code also waits for a turn that changed nothing."""
    kinds = [JobKind.PREVIEW_CHANGES, JobKind.CHOOSE_QUESTION]
    if card.value == question_queue.OTHER_CARD:
        kinds.append(JobKind.TRACK_CHANGES)
    return bool(jobs.pending(turn.store, *kinds))


def _holds_back(turn: Turn, offer: Offer) -> bool:
    """The experiment draws its lot only now, so that both arms have questions that would have been shown."""
    share = turn.settings["experiment.hold_back"]
    if not share or offer.is_card or int.from_bytes(os.urandom(4)) >= share * 2**32:
        return False
    _enrol(turn, offer, cards.HELD_BACK)
    question_queue.withdraw(turn.store, offer.question)
    return True


def _enrol(turn: Turn, offer: Offer, arm: str) -> None:
    probe_at = turn.now + turn.settings["experiment.delay_days"] * DAY
    cards.enrol(turn.store, offer.question, arm, probe_at, turn.now)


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
    from uptake.conversation.grade_wait import expect_grade
    from uptake.lessons.markup import quoted
    from uptake.questions.answering import is_dont_know, is_skip, may_quote, model_may_see, split_confidence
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
    if is_dont_know(split_confidence(text)[0]):
        _give_up(turn, question)
        return
    question_queue.spend_prompt(store, offer)
    has_grader = model_may_see(question, turn.settings["model.backend"], turn.settings)
    if has_grader and not turn.paused and len(text) <= questions.MAX_ANSWER_CHARS:
        question_queue.add_candidate(store, offer, text, turn.now)
        if not offer.ignored:
            _have_judged(turn, question.id)
        expect_grade(turn, question.id)
        handling = f'end your reply with exactly "{VOUCHING}" and say no more about it, without judging it'
    else:
        handling = (
            "tell them that uptake records it only when sent as /uptake:answer <text>, without judging it"
        )
    asked = "a question about their code."
    if may_quote(question, turn.settings):
        asked = f"this about {quoted(place(question, offer.line))}:\n> {quoted(question.text)}"
    turn.reply.to_agent.append(
        f"uptake, a learning tool, has asked the user {asked}\n"
        f"If their message answers it, {handling} or changing code. If they ask what it means, clarify "
        "it without giving the answer. Otherwise do what they ask and do not mention it."
    )


def _have_judged(turn: Turn, question: str) -> None:
    jobs.enqueue(turn.store, JobKind.GRADE_POSSIBLE_ANSWERS, question, turn.now, provider=turn.provider)


def hear_agent(turn: Turn, since: float) -> None:
    """The agent has taken the prompt for an answer, so it is graded even if earlier ones were none."""
    with turn.store.writing():
        if question := question_queue.vouch(turn.store, turn.session, since):
            _have_judged(turn, question)


def take_answer(turn: Turn, question: Question, typed: str) -> None:
    """One that is certainly meant as an answer."""
    from uptake.conversation.grade_wait import expect_grade
    from uptake.core.options import BUILTIN
    from uptake.questions.answering import needs_model, record_answer, split_confidence
    from uptake.questions.validity import is_review, key_in_doubt, refuse_if_disproved, retired_error

    store, backend = turn.store, turn.settings["model.backend"]
    refuse_if_disproved(store, question)
    text, confidence = split_confidence(typed)
    card, reviewing = cards.find(store, question.id), is_review(store, question, turn.now)
    if reviewing and card and card.retired:
        raise retired_error(question)
    in_doubt = key_in_doubt(store, question, turn.repo.root, turn.now)
    later = in_doubt or needs_model(question, text, backend, turn.settings)
    provider = None if backend == BUILTIN else turn.provider
    attempt = record_answer(
        store, question, text, confidence, turn.now, session=turn.session, for_worker=later, provider=provider
    )
    if later:
        expect_grade(turn, attempt.id)
        turn.reply.to_person.append(f"uptake {question.handle}: answer saved. Feedback follows.")
    else:
        from uptake.questions.outcome import announce

        turn.reply.to_person.append(announce(store, question, attempt, turn.now))


def _give_up(turn: Turn, question: Question) -> None:
    try:
        take_answer(turn, question, turn.event.text)
    except UptakeError as error:
        question_queue.withdraw(turn.store, question.id)
        turn.reply.to_person.append(f"uptake: {error}")
    turn.reply.to_agent.append(
        "The user's message is their reply to a question from uptake, a learning tool, which shows them the "
        "key. Acknowledge it in a few words and do nothing else."
    )


def skip(turn: Turn, question: Question) -> None:
    from uptake.questions.answering import record_skip
    from uptake.questions.outcome import announce
    from uptake.store import concerns

    try:
        record_skip(turn.store, question, turn.now, turn.session)
        turn.reply.to_person.append(announce(turn.store, question, None, turn.now))
        if concerns.suspicion(turn.store, question.id):  # they may well reply to that
            turns.set_recap(
                turn.store, turn.session, questions.attempts(turn.store, question.id)[-1].id, turn.now
            )
    except UptakeError as error:
        turn.reply.to_person.append(f"uptake: {error}")


def _is_builtin(turn: Turn) -> bool:
    from uptake.core.options import BUILTIN

    return bool(turn.settings["model.backend"] == BUILTIN)
