"""Find the waiting questions that were chosen from a small part of their turn."""

from __future__ import annotations

from uptake.core.paths import role_of
from uptake.store import change_log, question_queue, turns

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from uptake.agents.turn import Turn
    from uptake.changes.snapshots import Taken
    from uptake.store.turns import StoredTurn

_BYTES_PER_LINE = 30


def outgrown_questions(turn: Turn, taken: Mapping[str, Taken]) -> set[str]:
    """Call it before the turn's touches are cleared."""
    store, found = turn.store, set()
    for offer in question_queue.waiting(store, turn.session, turn.now):
        if made := turns.find(store, offer.turn):
            roots = () if made.ended else taken
            lines = made.lines + sum(_unseen_lines(turn, made, root, taken[root]) for root in roots)
            if turns.has_outgrown(lines, offer.lines):
                found.add(offer.question)
    return found


def _unseen_lines(turn: Turn, running: StoredTurn, worktree: str, taken: Taken) -> int:
    """Since the worker last measured. Too high a guess only holds a question until it has done so again."""
    since = max(running.looked_at, running.at)
    touches = [touch for touch in change_log.touches(turn.store, turn.session, worktree) if touch.at > since]
    edited: dict[str, int] = {}
    for touch in touches:
        if touch.path and touch.marks is not None:
            edited[touch.path] = edited.get(touch.path, 0) + len(touch.marks)
    whole = {touch.path for touch in touches if touch.marks is None}
    ran_command = any(touch.path is None for touch in touches)
    # A command, or a tool that writes a file whole, does not say how much of it changed.
    for path, (changed_ns, size, _) in taken[0].files.items():
        if changed_ns > since * 1e9 and (path in whole or (ran_command and path not in edited)):
            edited[path] = (size or 0) // _BYTES_PER_LINE
    return sum(lines for path, lines in edited.items() if role_of(path) == "code")
