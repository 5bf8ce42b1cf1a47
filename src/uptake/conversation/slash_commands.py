"""The slash commands that the prompt hook carries out itself.

The hook sees the person's words exactly as typed, so they never pass through a model or a shell.
"""

from __future__ import annotations

from uptake.core.errors import UptakeError
from uptake.core.plain_text import clean
from uptake.core.times import HOUR, parse_duration, roughly
from uptake.store import jobs, question_queue, questions, state, turns

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from uptake.agents.turn import Turn
    from uptake.store.database import Store
    from uptake.store.questions import Question

_ARGUMENTS = "slash_arguments"  # session -> [when, text, command]


def run_slash(turn: Turn) -> None:
    name = turn.event.slash or ""
    command = _COMMANDS.get(name)
    # For any other command the client runs `uptake slash`, which collects the arguments here.
    typed = "" if command else clean(turn.event.text)[: questions.MAX_ANSWER_CHARS]
    recent = _recent_arguments(turn.store, turn.now)
    state.put(turn.store, _ARGUMENTS, recent | {turn.session: [turn.now, typed, name[:30]]})
    if command:
        try:
            command(turn, turn.event.text)
        except UptakeError as error:
            turn.reply.to_person.append(f"uptake: {error}")


def take_arguments(store: Store, session: str, now: float) -> str:
    """What the person typed after the slash command that `session` is running."""
    with store.writing():
        recent = _recent_arguments(store, now)
        at, typed, name = recent.get(session, (now, "", None))
        state.put(store, _ARGUMENTS, recent | {session: [at, "", name]})
    return str(typed)


def last_typed(store: Store, session: str, now: float) -> str | None:
    """The latest command that the person typed in `session`, within the hour."""
    entry = _recent_arguments(store, now).get(session)
    return entry[2] if entry else None


def _recent_arguments(store: Store, now: float) -> dict[str, Any]:
    return {who: entry for who, entry in state.get(store, _ARGUMENTS, {}).items() if entry[0] > now - HOUR}


def _first_word(text: str) -> tuple[str, str]:
    first, rest = [*text.split(maxsplit=1), "", ""][:2]
    return first, rest


def _question(turn: Turn, text: str) -> tuple[Question, str]:
    """The question that `text` starts by naming, or else the last one shown; and the rest of the text."""
    first, rest = _first_word(text)
    name = first.lower().rstrip(":,")
    if name.startswith("q-") and len(name) >= 6 and not name[2:].strip("0123456789abcdef"):
        return questions.require(turn.store, name), rest
    if question := questions.last_shown(turn.store, turn.session):
        return question, text
    raise UptakeError("no_question", "No question has been asked yet.", "/uptake:quiz asks one.")


def _answer(turn: Turn, text: str) -> None:
    from uptake.conversation.open_question import take_answer

    take_answer(turn, *_question(turn, text))


def _skip(turn: Turn, text: str) -> None:
    from uptake.conversation.open_question import skip

    skip(turn, _question(turn, text)[0])


def _grade(turn: Turn, text: str) -> None:
    from uptake.questions.answering import read_grade
    from uptake.questions.outcome import announce, is_key_retired

    question, rest = _question(turn, text)
    typed, note = _first_word(rest)
    if (score := read_grade(typed)) is None:
        raise UptakeError("bad_grade", "A grade is 0, 1, 2 or 3.", "For example: /uptake:grade 2")
    if (offer := question_queue.open_in(turn.store, turn.session)) and offer.question == question.id:
        # A card answered in their head is a new review, and no correction of the one before.
        questions.add_attempt(
            turn.store, question.id, turn.session, questions.AttemptOutcome.ANSWERED, turn.now
        )
    questions.override(turn.store, question, score, note, turn.now)
    attempt = questions.answers(turn.store, question.id)[-1]
    with_key = not is_key_retired(turn.store, question)
    turn.reply.to_person.append(announce(turn.store, question, attempt, turn.now, with_key))
    turns.set_recap(turn.store, turn.session, attempt.id, turn.now)  # it may have been answered elsewhere


def _pause(turn: Turn, text: str) -> None:
    words = [word.removeprefix("--") for word in text.lower().split()]
    session = turn.session if "session" in words else None
    duration = " ".join(word for word in words if word not in ("this", "session", "project", "for"))
    seconds = parse_duration(duration) if duration else None
    state.pause(turn.store, session, seconds and turn.now + seconds, turn.now)
    ending = f"for {roughly(seconds)}" if seconds else "until /uptake:resume"
    turn.reply.to_person.append(f"uptake is paused in this {'session' if session else 'project'} {ending}.")


def _resume(turn: Turn, _: str) -> None:
    lifted = state.resume(turn.store, ["", turn.session], turn.now)
    jobs.hurry(turn.store, turn.now)
    turn.reply.to_person.append("uptake has resumed." if lifted else "uptake was not paused.")


_COMMANDS = {"answer": _answer, "skip": _skip, "grade": _grade, "pause": _pause, "resume": _resume}
