"""What happens at each moment of a conversation.

Modules are imported where they are needed, because each hook pays for every import.
"""

from __future__ import annotations

import os

from uptake.agents.event import COMPACTING, END, PROMPT, START, TOOL, TURN_END, vouches
from uptake.core.plain_text import storable
from uptake.core.repo import LESSONS_FOLDER
from uptake.store import change_log, jobs, sessions, state, turns
from uptake.store.jobs import JobKind

TYPE_CHECKING = False
if TYPE_CHECKING:
    from uptake.agents.turn import Turn
    from uptake.changes.snapshots import Taken
    from uptake.lessons.delivery import Wanted

_SETTLE = 0.5  # edits come in bursts


def handle(turn: Turn) -> None:
    """All of an event's writes are one transaction, so one that fails can be replayed.

    Those round the wait for a grade stand apart, and do no harm if they are repeated.
    """
    if turn.event.moment == TOOL:
        _tool(turn)
        return
    if turn.event.moment == COMPACTING:  # it may print nothing: that would join the summariser's instructions
        with turn.store.writing():
            _see(turn)
            jobs.enqueue(turn.store, JobKind.READ_TRANSCRIPT, turn.session, turn.now)
        return
    if turn.event.moment == END and (known := sessions.find(turn.store, turn.session)) and known.ended_at:
        return  # a client may say so several times
    from uptake.changes.snapshots import set_boundary, take_snapshot

    if turn.event.moment == PROMPT and turn.event.turn:
        session = sessions.find(turn.store, turn.session)
        turn.is_mid_turn = bool(session and session.turn == turn.event.turn)
    elif turn.event.moment == TURN_END:
        _await_feedback(turn)
    taken = {}
    if not turn.settings.closed_by:  # the touches wait, and the next snapshot covers them
        ignore = turn.settings["privacy.ignore"]
        taken = {worktree: take_snapshot(turn.store, worktree, ignore) for worktree in _boundaries(turn)}
    watches = bool(turn.event.compaction_mark) and turn.event.typed and turn.live
    if watches:
        from uptake.conversation.compaction import is_context_new, watch_from_here
    briefs = watches and is_context_new(turn)
    wanted = _lessons_wanted(turn) if turn.event.typed else []
    with turn.store.writing():
        _see(turn)
        outgrown = _outgrown(turn, taken)
        for worktree, snapshot in taken.items():
            set_boundary(turn, worktree, snapshot)
            _notice_commit(turn, worktree, snapshot[0].head)
        if turn.live and turn.someone_there and turn.event.moment != END:
            _report_settings(turn)
            if not turn.event.relayed:
                turn.reply.to_person += state.take_notices(turn.store, turn.session, turn.now)
        if turn.live and (turn.event.typed or turn.event.compacted):
            _recap(turn, again=briefs or turn.event.compacted)
        if turn.event.moment == TURN_END:
            _turn_end(turn, outgrown)
        else:
            {START: _start, PROMPT: _prompt, END: _end}[turn.event.moment](turn)
        if watches:
            watch_from_here(turn)
        if briefs:
            _brief(turn)
        elif turn.event.typed:
            _hand_over_late(turn)
        _deliver(turn, wanted)
        if turn.event.relayed and turn.event.moment != TURN_END:
            from uptake.conversation import relay

            relay.pass_on(turn, relay.load(turn), may_speak=False)
    if turn.event.with_output and turn.live:
        from uptake.conversation.slash_output import add_output

        add_output(turn)


def _await_feedback(turn: Turn) -> None:
    running = turns.latest(turn.store, turn.session)
    if not running or running.ended:
        return
    if turn.event.said is None and (running.awaits or _has_open_question(turn)):
        from uptake.agents import last_reply

        turn.event.vouched = vouches(last_reply(turn.event))
    if turn.event.vouched:
        from uptake.conversation.open_question import hear_agent

        hear_agent(turn, running.at)
    if running.awaits and turn.live and turn.someone_there:
        from uptake.conversation.grade_wait import wait_for_grade

        wait_for_grade(turn, running)


def _has_open_question(turn: Turn) -> bool:
    from uptake.store import question_queue

    return bool(question_queue.open_in(turn.store, turn.session))


def _outgrown(turn: Turn, taken: dict[str, Taken]) -> set[str]:
    if turn.event.moment != TURN_END:
        return set()
    from uptake.store import question_queue

    if not question_queue.waiting(turn.store, turn.session, turn.now):
        return set()
    from uptake.conversation.unseen_work import outgrown_questions

    return outgrown_questions(turn, taken)


def _recap(turn: Turn, again: bool) -> None:
    if turn.settings.closed_by:
        return
    if attempt := turns.take_recap(turn.store, turn.session, again):
        from uptake.conversation.recap import give_recap

        give_recap(turn, attempt)


def _lessons_wanted(turn: Turn) -> list[Wanted]:
    if not turn.stores:
        return []
    from uptake.lessons.delivery import wanted_now

    return turn.search_stores(lambda: wanted_now(turn))


def _deliver(turn: Turn, wanted: list[Wanted]) -> None:
    if wanted:
        from uptake.lessons.delivery import deliver

        deliver(turn, wanted)


def _see(turn: Turn) -> None:
    event = turn.event
    sessions.see(
        turn.store, turn.session, event.agent, turn.repo.root, event.attended, turn.provider, turn.now
    )
    if event.transcript and event.moment != TOOL:
        sessions.update(turn.store, turn.session, transcript=storable(event.transcript))


def _boundaries(turn: Turn) -> set[str]:
    """The work trees to snapshot now."""
    event = turn.event
    worktrees = set(filter(os.path.isdir, change_log.touched_worktrees(turn.store, turn.session)))
    if event.moment in (TURN_END, END):
        return worktrees
    # A prompt typed mid-turn, like one replayed late, may find a tool's work on disk before its touch.
    return set() if turn.is_mid_turn or not turn.live else worktrees | {turn.repo.root}


def _report_settings(turn: Turn) -> None:
    if fault := turn.settings.closed_by:
        text = f"uptake reads no file and calls no model until a setting is fixed. {fault}"
        state.tell_once(turn.store, "settings", text, turn.now)
    elif problems := turn.settings.problems:
        text = f"uptake makes no model calls until a setting is fixed. {problems[0]}"
        state.tell_once(turn.store, "settings", text, turn.now)
    else:
        state.settle(turn.store, "settings")


def _tool(turn: Turn) -> None:
    from uptake.changes.touches import touches_of

    touches, wanted = touches_of(turn.event, turn.repo, turn.now), _lessons_wanted(turn)
    running = turns.latest(turn.store, turn.session)
    was_awaiting = running and running.awaits and not turn.event.subagent
    if touches or wanted or was_awaiting:
        with turn.store.writing():
            _see(turn)
            if running and was_awaiting:  # a turn that does work is never held up
                turns.update(turn.store, running.id, awaits=None)
            for touch in touches:
                change_log.add_touch(turn.store, turn.session, touch)
            if touches and turn.may_ask:
                jobs.enqueue(turn.store, JobKind.PREVIEW_CHANGES, turn.session, turn.now, delay=_SETTLE)
            _deliver(turn, wanted)


def _start(turn: Turn) -> None:
    from uptake.agents.ancestry import note_program

    if data_folder := state.get(turn.store, state.SET_UP, {}).get("data_folder"):
        note_program(turn.event.agent, data_folder, (turn.repo.root, turn.repo.main_root))
    if turn.event.launch is not None:
        state.put(turn.store, f"launch:{turn.session}", turn.event.launch)
    else:
        state.drop(turn.store, f"launch:{turn.session}")
    if turn.event.borrowed:
        state.tell_once(turn.store, f"borrowed:{turn.event.agent}", _about_borrowing(turn), turn.now)
    jobs.enqueue(turn.store, JobKind.START_UPKEEP, turn.repo.root, turn.now)
    if turn.may_ask:
        jobs.enqueue(turn.store, JobKind.OFFER_CARD, turn.session, turn.now, "start")
    if turn.event.compacted:
        sessions.note_compaction(turn.store, turn.session, turn.now)
    elif turn.live and turn.event.attended and not turn.paused:
        from uptake.wrapup.reminder import waiting_signals

        if text := waiting_signals(turn.store, turn.session):
            turn.reply.to_person.append(text)
        jobs.enqueue(
            turn.store, JobKind.READ_EARLIER_TRANSCRIPTS, turn.session, turn.now, {"told": bool(text)}
        )
    # A client whose prompts are watched is briefed at the first of them, as it is after a compaction.
    if not turn.event.compaction_mark:
        _brief(turn)


def _about_borrowing(turn: Turn) -> str:
    """`init` was not run for this client, so it did not say whose plan these sessions would spend."""
    from uptake.core.clients import BY_BACKEND, CLIENTS

    agent = turn.event.agent
    text = f"uptake works here, but has no commands until `uptake init --agent {agent}`."
    if chosen := BY_BACKEND.get(turn.settings["model.backend"]):
        client = chosen if turn.settings.values.get("model.any_client") else CLIENTS[agent]
        text += f" Its model calls about this session go to {client.sends_to}."
    return text


def _brief(turn: Turn) -> None:
    from uptake.store import handovers

    if turn.stores or handovers.exist(turn.store):
        from uptake.lessons.briefing import brief

        brief(turn)


def _hand_over_late(turn: Turn) -> None:
    from uptake.store import handovers

    if handovers.awaited_by(turn.store, turn.session, turn.now):
        from uptake.lessons.hand_over import give_late

        give_late(turn)


def _prompt(turn: Turn) -> None:
    sessions.update(turn.store, turn.session, turn=turn.event.turn, early_calls=0)
    _keep_request(turn)
    _notice_lesson_files(turn)
    if turn.event.slash:
        from uptake.conversation.slash_commands import run_slash

        run_slash(turn)
    elif turn.event.typed:
        from uptake.conversation.open_question import catch_up, hear_prompt

        hear_prompt(turn)
        if not turn.settings.closed_by:
            catch_up(turn)


def _keep_request(turn: Turn) -> None:
    store, event = turn.store, turn.event
    # The person's own slash command is a request too. A notice from the client goes on with the last one.
    is_request = event.typed or (not event.slash and event.text.startswith("/"))
    text = event.text if is_request and turn.may_ask else ""
    if turn.is_mid_turn and (running := turns.latest(store, turn.session)):
        turns.add_prompt(store, running, text)
    elif is_request or event.slash:
        from uptake.store import question_queue

        question_queue.drop_held(store, turn.session, turn.now)
        turns.begin(store, turn.session, text, turn.now)


def _notice_lesson_files(turn: Turn) -> None:
    """Git replaces a file that it updates, so a pull shows in the folder's time."""
    folder, key = os.path.join(turn.repo.root, LESSONS_FOLDER), f"lessons_folder:{turn.repo.root}"
    changed_at = os.stat(folder).st_mtime_ns if os.path.isdir(folder) else None
    if changed_at != state.get(turn.store, key):
        state.put(turn.store, key, changed_at)
        jobs.enqueue(turn.store, JobKind.CHECK_ANCHORS, turn.repo.root, turn.now)


def _notice_commit(turn: Turn, worktree: str, head: str | None) -> None:
    key = f"head:{worktree}"
    if head != state.get(turn.store, key) and turn.may_ask:
        from uptake.store import concerns

        state.put(turn.store, key, head)
        if concerns.any_unmentioned(turn.store):
            jobs.enqueue(turn.store, JobKind.MENTION_CONCERNS, worktree, turn.now)


def _turn_end(turn: Turn, outgrown: set[str]) -> None:
    from uptake.conversation.open_question import show_question

    sessions.update(turn.store, turn.session, turn=None)
    may_show = turn.live and not turn.settings.closed_by
    if turn.event.relayed:
        from uptake.conversation import relay

        so_far = relay.load(turn)
        may_speak = relay.hear_reply(turn, so_far)
        if may_show and may_speak and len(so_far.missed) < relay.MOST_MISSES:
            so_far.question = show_question(turn, outgrown, so_far.missed)
        relay.pass_on(turn, so_far, may_speak)
    elif may_show:
        show_question(turn, outgrown)
    if running := turns.latest(turn.store, turn.session):
        turns.update(turn.store, running.id, ended=True, awaits=None)


def _end(turn: Turn) -> None:
    sessions.update(turn.store, turn.session, ended_at=turn.now, turn=None)
    from uptake.store import question_queue

    question_queue.drop_held(turn.store, turn.session, turn.now)
    # The client may still be writing the transcript's last rows.
    jobs.enqueue(turn.store, JobKind.READ_TRANSCRIPT, turn.session, turn.now, delay=_SETTLE)
    jobs.enqueue(turn.store, JobKind.EXTRACT_LESSONS, turn.repo.root, turn.now)
