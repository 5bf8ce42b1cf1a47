"""Show a question at the end of a turn, and watch the next prompts for its answer."""

from __future__ import annotations

import os

from uptake.core.options import BUILTIN
from uptake.core.times import DAY
from uptake.questions.budget import WORTH_PREPARING, next_question_at
from uptake.questions.labels import place
from uptake.questions.typed_answer import is_skip, split_confidence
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
    if question_queue.open_in(store, turn.session) or next_question_at(store, settings, turn.now) > turn.now:
        return
    for offer in waiting:
        if offer.is_card and _new_work_may_come(turn, offer):
            continue
        if not (question := _still_true(turn, offer)) or _holds_back(turn, offer):
            continue
        question_queue.show(store, offer, True, turn.now)
        if offer.is_card:
            question = questions.require(store, question.id)  # a showing brings in its new wording
        doubt = " (changed during the turn, perhaps not by the agent)" * (question.authorship == "uncertain")
        doubt = " (review)" if offer.is_card else doubt
        how = "Answer with /uptake:answer <text>" if _is_builtin(turn) else "Type your answer, or carry on"
        turn.reply.to_person += [
            f"uptake {question.handle} · {place(question, offer.line)}{doubt}",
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


def _still_true(turn: Turn, offer: Offer) -> Question | None:
    """The question, unless its file has changed: then the worker has to look at it first."""
    from uptake.core.files import file_fingerprint

    question = questions.require(turn.store, offer.question)
    if file_fingerprint(offer.worktree, question.path) == offer.fingerprint:
        return question
    jobs.enqueue(turn.store, JobKind.RECHECK_QUESTIONS, turn.session, turn.now)
    return None


def catch_up(turn: Turn) -> None:
    """Get a question ready for the end of this turn from earlier work, such as a change passed over."""
    store, session, now = turn.store, turn.session, turn.now
    if waiting := question_queue.waiting(store, session, now):
        _still_true(turn, waiting[0])  # the person may have edited its file, so have that checked in time
        if not waiting[0].is_card:
            return
    passed_over = change_log.any_unconsidered(store, session, now - WORTH_PREPARING)
    card_due = not waiting and cards.for_a_session(store, now, 1)
    if not (passed_over or card_due) or not turn.may_ask or question_queue.open_in(store, session):
        return
    if next_question_at(store, turn.settings, now) > now + WORTH_PREPARING:
        return
    if card_due:
        jobs.enqueue(store, JobKind.OFFER_CARD, session, now)
    if passed_over and not jobs.pending(store, JobKind.CHOOSE_QUESTION):
        jobs.enqueue(
            store,
            JobKind.CHOOSE_QUESTION,
            session,
            now,
            provider=None if _is_builtin(turn) else turn.provider,
        )


def hear_prompt(turn: Turn) -> None:
    """A typed prompt goes to the agent as it is. It may also be the answer to the open question."""
    store, text = turn.store, turn.event.text
    offer = question_queue.open_in(store, turn.session)
    if offer is None:
        return
    question = questions.require(store, offer.question)
    if is_skip(text):
        skip(turn, question)
        turn.reply.to_agent.append(
            '"skip" is the user passing on a question from uptake, a learning tool. It is not about your '
            "work: acknowledge it in a few words and do nothing else."
        )
        return
    question_queue.spend_prompt(store, offer)
    if _has_grader(turn, question) and not turn.paused and len(text) <= questions.MAX_ANSWER_CHARS:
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
    questions.add_attempt(turn.store, question.id, turn.session, "skipped", turn.now)
    turn.reply.to_person.append(f"uptake {question.handle}: skipped.")


def answer(turn: Turn, question: Question, text: str) -> None:
    text, confidence = split_confidence(text)
    attempt = questions.add_answer(turn.store, question.id, turn.session, text, turn.now, confidence)
    if not _has_grader(turn, question):
        turn.reply.to_person += [
            f"uptake {question.handle} key: {question.key}",
            "Grade yourself with /uptake:grade 0-3 (0 missed, 1 vague, 2 mostly right, 3 right).",
        ]
    else:
        jobs.enqueue(turn.store, JobKind.GRADE_ANSWER, attempt.id, turn.now, provider=turn.provider)
        turn.reply.to_person.append(f"uptake {question.handle}: answer saved. Feedback follows after a turn.")


def _has_grader(turn: Turn, question: Question) -> bool:
    """The path may have been made private since the question was asked."""
    from uptake.core.paths import is_followed

    return not _is_builtin(turn) and (
        not question.path or is_followed(question.path, turn.settings["privacy.ignore"])
    )


def _is_builtin(turn: Turn) -> bool:
    return bool(turn.settings["model.backend"] == BUILTIN)
