"""Where the front end draws no hook's message, the agent says it, and its reply shows whether it did.

A message waits among the notices, and a question in its queue, until then. Each is handed over twice at most.
"""

from __future__ import annotations

import re
import zlib

from uptake.agents.event import END, PROMPT, TURN_END
from uptake.core.plain_text import clip, inert
from uptake.core.record import Record
from uptake.lessons.markup import frameless
from uptake.store import question_queue, questions, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from uptake.agents.turn import Turn

TRIES = 2
MOST_MISSES = 3  # in a row, after which a session is asked no more questions: each costs a model's turn
_MAX_CHARS = 8500  # the client replaces a hook's output of over 10,000 with a preview
_MESSAGE_CHARS = 4000


class Relay(Record):
    """What one session's agent has been asked to say."""

    handed: dict[str, int]  # how often, by the checksum of each message
    missed: list[str]  # the questions that it did not say, since the last that it did
    question: str | None = None
    is_speaking: bool = False  # its turn was made to go on for that


def load(turn: Turn) -> Relay:
    return Relay(**state.get(turn.store, _key(turn), {"handed": {}, "missed": []}))


def hear_reply(turn: Turn, relay: Relay) -> bool:
    """At the end of a turn. Returns whether the agent may be made to speak again."""
    may_speak = not (relay.is_speaking or turn.event.continued)
    _settle_question(turn, relay)
    if relay.handed:
        from uptake.agents.relaying import was_said

        tries, relay.handed = relay.handed, {}
        for text in list(_notices(turn)):
            times = tries.get(_mark(text), 0)
            if not times or (times < TRIES and not was_said(_for_agent(turn, text), turn.event.said or "")):
                state.tell(turn.store, turn.session, text, turn.now)
                relay.handed[_mark(text)] = times
    return may_speak


def pass_on(turn: Turn, relay: Relay, may_speak: bool) -> None:
    """Leave in the reply only what the agent is to say now. A question is the last of its messages."""
    moment, told = turn.event.moment, turn.reply.to_person
    if moment != TURN_END:
        _settle_question(turn, relay)  # the person has interrupted it
    asked = [told.pop()] if relay.question else []
    while told:
        state.tell(turn.store, turn.session, told.pop(0), turn.now)
    if turn.live and (moment == PROMPT or may_speak):
        room = _MAX_CHARS - sum(map(len, [*turn.reply.to_agent, *asked]))
        told += map(frameless, [*_hand_over(turn, relay, room), *asked])
    relay.is_speaking = moment == TURN_END and bool(told)
    if moment != END and (relay.handed or relay.missed or relay.is_speaking):
        state.put(turn.store, _key(turn), vars(relay))
    else:
        state.drop(turn.store, _key(turn))


def _settle_question(turn: Turn, relay: Relay) -> None:
    id, relay.question = relay.question, None
    waiting = question_queue.waiting(turn.store, turn.session, turn.now) if id else []
    if not (offer := next((each for each in waiting if each.question == id), None)):
        return
    from uptake.agents.relaying import was_said
    from uptake.conversation.open_question import count_as_asked, wording

    if was_said(inert(wording(turn, questions.require(turn.store, offer.question))), turn.event.said or ""):
        count_as_asked(turn, offer)
        relay.missed = []
        return
    relay.missed.append(offer.question)
    if relay.missed.count(offer.question) >= TRIES:
        question_queue.withdraw(turn.store, offer.question)  # `quiz` still has it


def _hand_over(turn: Turn, relay: Relay, room: int) -> list[str]:
    handed = []
    for text in list(_notices(turn)):
        times = relay.handed.get(_mark(text), 0)
        if times >= TRIES:  # both turns were interrupted
            del relay.handed[_mark(text)]
            continue
        state.tell(turn.store, turn.session, text, turn.now)
        if len(message := _for_agent(turn, text)) <= room:
            room -= len(message)
            handed.append(message)
            relay.handed[_mark(text)] = times + 1
    return handed


def _notices(turn: Turn) -> Iterator[str]:
    while taken := state.take_notices(turn.store, turn.session, turn.now):
        yield from taken


def _for_agent(turn: Turn, text: str) -> str:
    """Feedback has the key, which may be about a private file, or of a card that has been asked again."""
    about = re.match(r"uptake (q-[0-9a-f]+):", text)
    if about and (question := questions.find(turn.store, about[1])):
        from uptake.questions.answering import may_quote
        from uptake.questions.outcome import KEY_LABEL

        offer = question_queue.open_in(turn.store, turn.session)
        is_open = offer and offer.question == question.id and f"\n{KEY_LABEL}" in text
        if is_open or not may_quote(question, turn.settings):
            return f"{about[0]} this is kept from the agent. Run `uptake show {about[1]}` in a terminal."
    return clip(inert(text), _MESSAGE_CHARS)


def _mark(text: str) -> str:
    return f"{zlib.crc32(text.encode()):08x}"


def _key(turn: Turn) -> str:
    return f"relay:{turn.session}"
