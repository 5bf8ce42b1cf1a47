"""What checks need from the other moments: the steps that pass, and word of checks that wait."""

from __future__ import annotations

from uptake.agents.event import START, TOOL
from uptake.core.errors import UptakeError
from uptake.store import checks, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from uptake.agents.turn import Turn

_TOLD, _TOLD_GONE = "checks_told", "checks_gone"


def keep_up(turn: Turn) -> None:
    """It does no harm if it is repeated."""
    event = turn.event
    if event.moment == TOOL:
        if event.command and (event.passed or event.error):
            try:
                _note_steps(turn)
            except (OSError, UptakeError):  # git failed: the step counts as not run, and the event goes on
                return
    elif event.moment == START or event.typed:
        turn.search_stores(lambda: _look_over(turn))


def _note_steps(turn: Turn) -> None:
    event, root = turn.event, turn.repo.root
    if not (steps := turn.search_stores(lambda: {s for store in turn.stores for s in checks.steps(store)})):
        return
    from uptake.checks.calls import Call

    call = Call(turn.repo, event.folder or event.cwd, event.command or "")
    for step in steps:
        if event.passed and call.proves(step):
            from uptake.core.git_stamp import tree_stamp

            checks.note_pass(turn.store, root, step, tree_stamp(root), turn.now)
        elif event.error and call.ends_with(step):
            checks.drop_pass(turn.store, root, step)


def _tell_withdrawn(turn: Turn) -> None:
    """The person may be relying on a check that somebody else has removed."""
    gone = [handle for store in turn.stores for handle in checks.withdrawn(store)]
    if not turn.someone_there or gone == (told := state.get(turn.store, _TOLD_GONE, [])):
        return
    from uptake.core.plain_text import first_few

    with turn.store.writing():
        state.put(turn.store, _TOLD_GONE, gone)
        if news := [handle for handle in gone if handle not in told]:
            text = f"uptake: a check that you accepted has been removed from {first_few(news, 10)}."
            state.tell(turn.store, turn.session, text, turn.now)


def _look_over(turn: Turn) -> None:
    waiting: dict[str, str] = {}
    for store in turn.stores:
        checks.mark_if_needed(store)
        waiting |= checks.waiting(store)
    _tell_withdrawn(turn)
    if not waiting or not turn.someone_there:
        return
    from uptake.core.ids import fingerprint
    from uptake.core.plain_text import count, first_few

    marks = {handle: fingerprint(stated.encode()) for handle, stated in waiting.items()}
    with turn.store.writing():
        told = state.get(turn.store, _TOLD, {})
        if news := [handle for handle in marks if told.get(handle) != marks[handle]]:
            state.put(turn.store, _TOLD, marks)
            id = news[0] if len(news) == 1 else "ID"
            text = (
                f"uptake has {count(len(news), 'new or changed check')} from elsewhere: "
                f"{first_few(news, 10)}. "
                f"Such a check refuses nothing until you accept it with `uptake enforce {id}`. "
                f"`uptake show {id}` says what it does."
            )
            state.tell(turn.store, turn.session, text, turn.now)
