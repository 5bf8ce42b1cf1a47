"""Before a tool runs: refuse a call that breaks a check which the person has accepted."""

from __future__ import annotations

import time
from functools import cache

from uptake.checks.calls import Call
from uptake.checks.check import check_of, describe
from uptake.core.errors import UptakeError
from uptake.store import checks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from uptake.agents.turn import Turn
    from uptake.checks.check import Check
    from uptake.store.lessons import Lesson
    from uptake.store.refusals import Refusal

    Breach = tuple[Lesson, Check, str]  # with the command or path that breaks it

LOOP = 3  # refusals by one lesson in one context, after each of which the person is told
_AT_ONCE = 1  # seconds within which another call was made before the agent could read the refusal
_ANCHOR_SECONDS = 5
_EDITS, _KEPT_EDITS = "breaching_edits", 20
_KEPT_CHARS, _READ_CHARS, _LESSON_CHARS, _MOST_REASONS = 200, 5000, 2000, 4


def check_call(turn: Turn) -> None:
    if not turn.live or turn.paused:
        return
    if not (found := [each for each in turn.search_stores(lambda: _breaches(turn)) if _holds(turn, each[0])]):
        return
    from uptake.store import refusals

    with turn.store.writing():
        context = turn.context
        earlier = {
            lesson.id: refusals.in_context(turn.store, lesson.id, turn.session, context)
            for lesson, _, _ in found
        }
        is_new_edit = _is_new_edit(turn)
        refused = [each for each in found if _refuses(each, earlier[each[0].id], turn.now, is_new_edit)]
        del refused[_MOST_REASONS:]
        for breach in refused or found:
            outcome = refusals.REFUSED if refused else refusals.OVERRIDDEN
            _record(turn, breach, context, outcome)
            times = 1 + sum(each.outcome == outcome for each in earlier[breach[0].id])
            _tell_person(turn, breach, bool(refused), times)
    turn.reply.refusal = "\n\n".join(map(_reason, refused))


def _breaches(turn: Turn) -> list[Breach]:
    event = turn.event
    call = Call(turn.repo, event.folder or event.cwd, event.command or "", event.planned)

    @cache
    def has_passed(step: str) -> bool:
        from uptake.core.git_stamp import tree_stamp

        stamp = checks.stamp_of_pass(turn.store, turn.repo.root, step)
        return stamp is not None and stamp == tree_stamp(turn.repo.root)

    found = []
    for store in turn.stores:
        for number, stated in checks.in_force(store).items():
            try:
                check = check_of(stated) if call.may_concern(stated) else None
            except UptakeError:  # `doctor` names it, and the others still apply
                continue
            if check and call.breach(check, has_passed):
                from uptake.store import lessons

                for lesson in lessons.numbered(store, [number]):
                    if what := call.breach(check, has_passed, lesson.content):
                        found.append((lesson, check, _shown(what)))
    return found


def _shown(what: str) -> str:
    from uptake.core.plain_text import clean, clip, one_line

    return clip(one_line(clean(what[:_READ_CHARS])), _KEPT_CHARS)


def _holds(turn: Turn, lesson: Lesson) -> bool:
    """If the code that it cites has just been edited, this waits for the worker's verdict."""
    if not lesson.anchors:
        return True
    from uptake.core.spawn_worker import wake
    from uptake.lessons.anchor_status import valid_check
    from uptake.store import jobs
    from uptake.store.anchor_checks import AnchorState

    if not (verdict := valid_check(turn.store, lesson, turn.repo.root)):
        jobs.enqueue(turn.store, jobs.JobKind.CHECK_ANCHORS, turn.repo.root, turn.now)
        wake(turn.repo)
    while not verdict and time.time() < turn.now + _ANCHOR_SECONDS:
        time.sleep(0.05)
        verdict = valid_check(turn.store, lesson, turn.repo.root)
    return verdict is not None and verdict.state == AnchorState.HOLDS


def _is_new_edit(turn: Turn) -> bool:
    """Two edits of one file share a path, though neither repeats the other."""
    if not turn.event.planned:
        return False
    from uptake.core.ids import fingerprint
    from uptake.store import state

    mark, seen = fingerprint(ascii(turn.event.planned).encode()), state.get(turn.store, _EDITS, [])
    state.put(turn.store, _EDITS, [*seen[-_KEPT_EDITS:], mark])
    return mark not in seen


def _refuses(breach: Breach, earlier: list[Refusal], now: float, is_new_edit: bool) -> bool:
    from uptake.store.refusals import REFUSED

    _, check, what = breach
    if check.block or not earlier:
        return True
    # A client works through a batch one call at a time, so each refusal extends the wait.
    is_in_batch = now - earlier[-1].at < _AT_ONCE and all(each.outcome == REFUSED for each in earlier)
    return is_in_batch and (is_new_edit or all(each.text != what for each in earlier))


def _record(turn: Turn, breach: Breach, context: str, outcome: str) -> None:
    from uptake.core.ids import new_id
    from uptake.store import refusals

    lesson, _, what = breach
    refusal = refusals.Refusal(
        id=new_id(turn.now),
        lesson=lesson.id,
        handle=lesson.handle,
        session=turn.session,
        context=context,
        at=turn.now,
        outcome=outcome,
        text=what,
    )
    refusals.add(turn.store, refusal)


def _tell_person(turn: Turn, breach: Breach, is_refused: bool, times: int) -> None:
    from uptake.store import state

    lesson, check, what = breach
    about = f"{lesson.handle}, which refuses {describe(check)}"
    if not is_refused:
        text = f"uptake: the agent went ahead with `{what}` despite {about}."
    elif times % LOOP == 0:
        text = (
            f"uptake has refused the agent {times} times because of {about}. "
            f"`uptake enforce {lesson.handle} --off` removes the check, and `uptake pause` lifts them all."
        )
    else:
        return
    if turn.event.relayed:  # the agent says it at the end of the turn
        state.tell(turn.store, turn.session, text, turn.now)
        return
    turn.reply.to_person.append(text)
    # Nobody may be looking, so the first also waits for the end of a turn that somebody does see.
    if times == (LOOP if is_refused else 1) and (turn.event.subagent or not turn.event.attended):
        state.tell(turn.store, turn.session, text, turn.now)


def _reason(breach: Breach) -> str:
    from uptake.lessons import markup

    lesson, check, what = breach
    if len(note := markup.note(lesson)) > _LESSON_CHARS:
        note = f"The lesson is too long to include. `uptake show {lesson.handle}` has it."
    if check.block:
        way_out = "It is always refused. Do not work round it: follow the lesson, or ask the user."
    else:
        way_out = "Follow it. If it really does not apply, say why and repeat the call. The user is told."
    if check.run:
        way_out = (
            f"Run `{check.run}` alone or before `&&`. With a pipe, `;` or `||` after it, "
            f"its exit code is hidden and it does not count. {way_out}"
        )
    head = f"uptake refused this call, and none of it ran. The user's check forbids {describe(check)}: {what}"
    return "\n".join([markup.quoted(head), note, way_out])
