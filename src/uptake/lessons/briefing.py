"""What the agent is told when its context is new: where work was left, and the lessons that bear on that."""

from __future__ import annotations

from uptake.core.times import DAY
from uptake.lessons import delivery
from uptake.lessons.hand_over import note_for, where_work_was_left
from uptake.lessons.standing import standing
from uptake.store import deliveries, lesson_queries, lessons, sessions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from uptake.agents.turn import Turn
    from uptake.lessons.delivery import Wanted
    from uptake.store.handovers import Handover

_RECENT = 30 * DAY


def brief(turn: Turn) -> None:
    if turn.event.resumed or not delivery.may_deliver(turn):
        return
    closing = note_for(turn)
    wanted = turn.search_stores(lambda: _wanted(turn, closing)) if turn.stores else []
    always = turn.search_stores(lambda: standing(turn)) if turn.stores else []
    delivery.deliver(turn, wanted, where_work_was_left(turn, closing) if closing else (), always)


def _wanted(turn: Turn, closing: Handover | None) -> list[Wanted]:
    wanted = _still_needed(turn)
    if closing and closing.next:
        wanted += delivery.matching(turn, closing.next, "briefing", "the next step")
    return wanted + _from_last_session(turn, closing)


def _still_needed(turn: Turn) -> list[Wanted]:
    """Compaction in mid-turn drops what the prompt brought, and no new prompt follows."""
    session = sessions.find(turn.store, turn.session)
    earlier = deliveries.in_turn(turn.store, turn.session, session.turn) if session and session.turn else []
    return [
        (lesson, "briefing", "this turn needed it before compaction")
        for given in earlier
        if given.moment != "file"
        for store in turn.stores
        if (lesson := lessons.find(store, given.lesson))
    ]


def _from_last_session(turn: Turn, closing: Handover | None) -> list[Wanted]:
    """Anchored lessons are left for their files."""
    found = [lessons.find(turn.store, closing.lesson)] if closing and closing.lesson else []
    if last := sessions.before(turn.store, turn.session):
        found += lesson_queries.latest_of(turn.store, last.id, turn.now - _RECENT, turn.now, 10)
    return [
        (lesson, "briefing", "it was learned last time") for lesson in found if lesson and not lesson.anchors
    ]
