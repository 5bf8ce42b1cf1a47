"""Hand lessons to the agent when they matter: few, whole, and once in each context."""

from __future__ import annotations

import os

from uptake.core.ids import new_id
from uptake.core.plain_text import storable
from uptake.core.times import HOUR
from uptake.store import deliveries, followed, jobs, lesson_queries, lessons, mentions
from uptake.store.jobs import JobKind
from uptake.store.lessons import PROJECT, LessonStatus

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from uptake.agents.turn import Turn
    from uptake.store.database import Store
    from uptake.store.lessons import Lesson

    Wanted = tuple[Lesson, str, str]  # with the moment and the reason

AT_A_TIME = 3
_FOR_A_MENTION = 2  # of all the lessons that name a file
_CONSIDERED = 30
_WORDS_IN_COMMAND = 100
_QUOTES = str.maketrans(dict.fromkeys("'\"`=<>|;&(),", " "))


def wanted_now(turn: Turn) -> list[Wanted]:
    """For a prompt or a tool. This only reads, so it is done before the write lock is taken."""
    event = turn.event
    if not may_deliver(turn):
        return []
    found: list[Wanted] = []
    if event.error:
        found += matching(turn, event.error, "error", "the error")
    if event.typed and not event.subagent:
        found += matching(turn, event.text, "prompt", "the prompt")
    if paths := _paths(turn):
        anchored = lesson_queries.anchored_at(turn.store, paths, 10 * _CONSIDERED)
        found += [(lesson, "file", f"it is about {place}") for lesson, place in anchored]
        naming = mentions.most_about(turn.store, paths[:_CONSIDERED], _FOR_A_MENTION)
        found += [(lesson, "file", f"it names {path}") for lesson, path in naming]
    for held in deliveries.held(turn.store, turn.session, turn.context, turn.now - HOUR):
        found += [
            (lesson, held.moment, held.reason) for lesson in lessons.numbered(turn.store, [held.lesson])
        ]
    return _new_here(turn, found)


def may_deliver(turn: Turn) -> bool:
    return turn.live and turn.settings["delivery.max_tokens"] > 0 and not turn.paused


def matching(turn: Turn, text: str, moment: str, what: str) -> list[Wanted]:
    from uptake.lessons.search.matching import match

    def loaded_anyway(store: Store) -> set[int]:
        return followed.loaded_by(store, turn.repo.root, turn.event.agent)

    matches = match(turn.stores, storable(text), loaded_anyway)
    return [(found.lesson, moment, f"{what} has {found.reason}") for found in matches]


def deliver(
    turn: Turn, wanted: Sequence[Wanted], preface: Sequence[str] = (), standing: Sequence[Wanted] = ()
) -> None:
    """Give all of `standing` and the best of `wanted`, if they hold and fit. The write lock is held."""
    if not wanted and not preface and not standing:
        return
    from uptake.lessons import markup
    from uptake.text.tokens import tokens

    room = turn.settings["delivery.max_tokens"] - tokens(markup.framed(preface))
    # Hooks of parallel tools may have delivered some meanwhile.
    standing = _new_here(turn, standing, len(standing))
    given: list[str] = []
    if standing:
        notes = [each[0] for each in standing]
        fits = len(notes) <= _CONSIDERED and sum(tokens(_note(turn, each, True)) for each in notes) <= room
        kept_free = 0 if fits else tokens(markup.left_out(notes))
        given, left = _give(turn, standing, room - kept_free, _CONSIDERED, whole=True)
        if left:
            given.append(markup.left_out(left))
        room -= sum(map(tokens, given))
    given += _give(turn, _new_here(turn, wanted), room, AT_A_TIME)[0]
    if given or preface:
        turn.reply.to_agent.append(markup.framed([*preface, *given]))


def _give(
    turn: Turn, wanted: Sequence[Wanted], room: int, most: int, whole: bool = False
) -> tuple[list[str], list[Lesson]]:
    """The notes that are given, and the lessons for which there was no room."""
    from uptake.lessons.already_loaded import is_loaded, is_withdrawn
    from uptake.text.tokens import tokens

    context = turn.context
    given: list[str] = []
    left: list[Lesson] = []
    for lesson, moment, reason in wanted:
        if len(given) == most:
            left.append(lesson)
        elif is_loaded(turn.store, lesson.handle, turn.repo.root, turn.event.agent, moment == "file"):
            if lesson.scope == PROJECT:  # or curation would archive it as unused
                lessons.note_use(turn.store, [lesson], turn.now)
        elif is_withdrawn(turn.store, lesson, turn.repo.root):
            continue
        elif _holds(turn, lesson, context, moment, reason):
            note = _note(turn, lesson, whole)
            if tokens(note) <= room:
                given.append(note)
                room -= tokens(note)
                _record(turn, lesson, context, moment, reason, tokens(note))
            else:
                left.append(lesson)
    return given, left


def _note(turn: Turn, lesson: Lesson, whole: bool) -> str:
    """The fullest form that would fit on its own. Only a rule for every session is given `whole` if long."""
    from uptake.lessons import markup
    from uptake.text.tokens import tokens

    def fits(note: str) -> bool:
        return tokens(markup.framed([note])) <= int(turn.settings["delivery.max_tokens"])

    # A rule is one of many in its file, which has no more to say of it.
    file = None if lesson.borrowed or lesson.source == followed.INSTRUCTIONS else lesson.source_file
    if file and not os.path.isfile(os.path.join(turn.repo.root, file)):
        file = None
    if (whole or not lesson.gist) and fits(note := markup.note(lesson, file)):
        return note
    if lesson.gist and fits(note := markup.gist(lesson, file)):
        return note
    return markup.pointer(lesson, file)


def _new_here(turn: Turn, wanted: Sequence[Wanted], most: int = _CONSIDERED) -> list[Wanted]:
    if not wanted:
        return []
    # By their text, which a project and the user may both have kept.
    seen = {d.digest for d in deliveries.in_context(turn.store, turn.session, turn.context)}
    new = []
    for each in wanted:
        lesson = each[0]
        if lesson.status == LessonStatus.ACTIVE and lesson.digest not in seen:
            seen.add(lesson.digest)
            new.append(each)
    return new[:most]


def _holds(turn: Turn, lesson: Lesson, context: str, moment: str, reason: str) -> bool:
    if all("glob" in anchor for anchor in lesson.anchors):
        return True
    from uptake.lessons.anchor_status import valid_check
    from uptake.store.anchor_checks import AnchorState

    if check := valid_check(turn.store, lesson, turn.repo.root, turn.now):
        deliveries.release(turn.store, turn.session, context, lesson.n)
        return check.state == AnchorState.HOLDS
    held = deliveries.Held(
        session=turn.session, context=context, lesson=lesson.n, at=turn.now, moment=moment, reason=reason
    )
    deliveries.hold(turn.store, held)
    jobs.enqueue(turn.store, JobKind.CHECK_ANCHORS, turn.repo.root, turn.now)
    return False


def _record(turn: Turn, lesson: Lesson, context: str, moment: str, reason: str, size: int) -> None:
    delivery = deliveries.Delivery(
        id=new_id(turn.now),
        lesson=lesson.id,
        handle=lesson.handle,
        digest=lesson.digest,
        session=turn.session,
        context=context,
        turn=turn.event.turn,
        at=turn.now,
        moment=moment,
        reason=reason,
        tokens=size,
    )
    deliveries.add(turn.store, delivery)
    if lesson.scope == PROJECT:
        lessons.note_use(turn.store, [lesson], turn.now)


def _paths(turn: Turn) -> list[str]:
    """The files that a tool opened or edited. A command may do either to any file that it names."""
    event = turn.event
    if not (event.reads or event.edits or event.command):
        return []
    if not (lesson_queries.has_places(turn.store) or mentions.exist(turn.store)):
        return []
    words = dict.fromkeys((event.command or "")[:5000].translate(_QUOTES).split())
    named = [os.path.join(event.cwd, word) for word in list(words)[:_WORDS_IN_COMMAND]]
    paths = [*event.reads, *(event.edits or ()), *filter(os.path.isfile, named)]
    return [storable(inside) for path in paths if (inside := turn.repo.relative(path))]
