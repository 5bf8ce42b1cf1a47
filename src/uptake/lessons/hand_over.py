"""Start a session where the last one ended: from the person's `close`, or else from the model's note."""

from __future__ import annotations

from uptake.core.plain_text import clip, inert, one_line
from uptake.core.times import DAY, roughly
from uptake.lessons import delivery
from uptake.store import handovers, sessions, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from uptake.agents.turn import Turn
    from uptake.store.handovers import Handover
    from uptake.store.sessions import Session

_RECENT = 30 * DAY
_SESSIONS_BRIEFED = 3  # after a note; by then the work has moved on
_OVERLAP = 60  # seconds by which a session's last step may be dated after the next one's start
_SHOWN, _SHOWN_KEPT = "handed_over", 10  # in `state`: the latest sessions, each with the time of its note
_LINE_CHARS = 110


def note_for(turn: Turn) -> Handover | None:
    """The note for a new context. The person sees it once."""
    if note := _due(turn):
        _show(turn, note)
    return note


def give_late(turn: Turn) -> None:
    """After `/clear`, the next session starts while the model is still writing the note."""
    if delivery.may_deliver(turn) and (note := _due(turn)) and _show(turn, note):
        delivery.deliver(turn, [], where_work_was_left(turn, note))


def where_work_was_left(turn: Turn, note: Handover) -> list[str]:
    from uptake.lessons import markup
    from uptake.text.tokens import tokens

    room, told = turn.settings["delivery.max_tokens"] * 2 // 3, []
    ago = roughly(max(0, turn.now - note.at))
    for label, text in ((f"Where work was left {ago} ago", note.summary), ("Planned next", note.next)):
        line = markup.quoted(f"{label}: {text}")
        if text and tokens(line) > room:
            line = f"{label}: too long to include. `uptake timeline` has it."
        if text:
            told.append(line)
            room -= tokens(line)
    return told


def _due(turn: Turn) -> Handover | None:
    store = turn.store
    note = next(iter(handovers.latest(store)), None)
    written = _written(turn)
    if written and not (note and (note.at >= written.at or note.session == written.session)):
        note = written
    if note is None or note.at < turn.now - _RECENT:
        return None
    return note if sessions.attended_since(store, note.at, turn.session) < _SESSIONS_BRIEFED else None


def _written(turn: Turn) -> Handover | None:
    ours = sessions.find(turn.store, turn.session)
    for note in handovers.written_before(turn.store, turn.session):
        theirs = sessions.find(turn.store, note.session or "")
        if ours and theirs and note.at <= ours.started_at + _OVERLAP and _may_have(turn, ours, theirs):
            return note
    return None


def _may_have(turn: Turn, ours: Session, theirs: Session) -> bool:
    """The note is a session's text that nobody has approved, so it stays with that session's provider."""
    if not (ours.attended and theirs.attended and ours.worktree == theirs.worktree):
        return False
    return bool(turn.settings.values.get("model.any_client")) or _provider(turn, ours) == _provider(
        turn, theirs
    )


def _provider(turn: Turn, session: Session) -> tuple[object, ...]:
    endpoint = session.provider.partition("-")[2]
    return session.agent, endpoint, state.get(turn.store, f"launch:{session.id}") or None


def _show(turn: Turn, note: Handover) -> bool:
    """False if this session has had it."""
    shown = state.get(turn.store, _SHOWN, [])
    if [turn.session, note.at] in shown:
        return False
    state.put(turn.store, _SHOWN, [*shown, [turn.session, note.at]][-_SHOWN_KEPT:])
    if turn.someone_there and note.session != turn.session:
        ago, text = roughly(max(0, turn.now - note.at)), inert(one_line(note.summary))
        step = f" Next: {clip(inert(one_line(note.next)), _LINE_CHARS)}" if note.next else ""
        turn.reply.to_person.append(f"uptake: {ago} ago: {clip(text, _LINE_CHARS)}{step}")
    return True
