"""Read one event, handle it and reply. A failure leaves a trace and never reaches the agent."""

from __future__ import annotations

import json
import os
import sqlite3
import sys
import time

from uptake.agents import adapter, event_from, is_duplicate, output_of
from uptake.agents.event import BEFORE_TOOL, PROBE, START, Event, Reply
from uptake.agents.turn import Turn
from uptake.core import consent
from uptake.core.errors import UptakeError
from uptake.core.log import LogEntry, log
from uptake.core.plain_text import inert, storable
from uptake.core.provider import NESTED, current_provider
from uptake.core.repo import Repo, find_repo
from uptake.core.times import DAY
from uptake.store import database, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_INPUT_BYTES = 16_000_000
_WITH_EARLIER_TALK = ("resume", "fork", "compact")  # how a session may start
_FIRST_BYTES = 1_000_000
_LOCK_WAIT = 0.35
_CHECK_WAIT = 3  # a check that gives up lets the mistake through, and cannot be made later
_BROKEN = "uptake is not working in this project. Run `uptake doctor` for the cause."
_SAVED = "It has saved this, and will reply after a turn."
_SAVED_FOR_LATER = "It has saved this, and will reply once it works again."
_NOT_SAVED = "It could not save this, so send it again later."


def run(args: list[str]) -> None:
    if NESTED in os.environ:
        return
    # The interpreter's start-up was all computation, so this is close to when the process began.
    began = time.perf_counter() - time.process_time()
    try:
        payload = json.loads(_input().decode(errors="replace").lstrip("\ufeff"))
        if payload.get("hook_event_name") == PROBE:
            print(json.dumps({PROBE: _probe(payload["cwd"])}), flush=True)
            return
        if event := event_from(args[0], payload):
            _validate(event)
    except Exception as error:
        if repo := _repo_with_store(os.getcwd()):
            cause = f"Not a JSON event of at most {MAX_INPUT_BYTES:,} bytes ({type(error).__name__})."
            log(
                repo, LogEntry(at=time.time(), kind="hook", name="unknown", outcome="bad_input", detail=cause)
            )
        return
    if not event:
        return
    for_user = args[1:2] == [consent.USER_WIDE]
    if for_user and not _has_said_yes(launched := _own_repo(event), event):
        if not event.borrowed:  # or it would come at another client's moment for an offer
            _say(event, _before_yes(payload, event, launched, consent.OFFERS in args))
        return
    repo = _repo_served(event)
    # One project's hook in the user's own settings fires in every project, and names the one that it serves.
    if not repo or (args[1:2] == ["--only"] and args[2] != repo.common) or is_duplicate(event, repo):
        return
    if for_user or consent.is_installed(args[0]):
        from uptake.hooks.once import is_mine

        if not is_mine(repo, event, for_user):
            return
    if event.slash in (consent.ON, consent.OFF):
        from uptake.hooks.first_session import answer

        _say(event, answer(repo, event))
        return
    entry = LogEntry(at=time.time(), kind="hook", name=event.name, session=event.session)
    reply = (_check_safely if event.moment == BEFORE_TOOL else _handle_safely)(repo, event, entry)
    if reply is None:
        return
    _say(event, reply)
    entry.ms = round((time.perf_counter() - began) * 1000, 1)
    log(repo, entry)
    if event.slash:
        log(
            repo,
            LogEntry(at=entry.at, kind="slash", name=event.slash[:30], ms=entry.ms, session=event.session),
        )


def _input() -> bytes:
    """The result of a notebook's edit ends with two copies of the whole file. They are left unread."""
    start = sys.stdin.buffer.read(_FIRST_BYTES)
    needed, copies, _ = start.partition(b',"original_file":')
    if copies and b'"tool_name":"NotebookEdit"' in needed:
        return needed + b"}}"
    return start + sys.stdin.buffer.read(MAX_INPUT_BYTES - len(start))


def _say(event: Event, reply: Reply) -> None:
    reply.to_person = [inert(text) for text in reply.to_person]
    if output := output_of(event, reply):
        print(output, flush=True)


def _before_yes(payload: dict[str, Any], event: Event, repo: Repo | None, offers: bool) -> Reply:
    from uptake.hooks.first_session import meet

    reply = meet(repo, event, offers, is_new=payload.get("source") not in _WITH_EARLIER_TALK)
    if repo and _has_said_yes(repo, event):
        # For uptake the session starts now, with its provider noted and its briefing given.
        client = adapter(event.agent)
        name = next(name for name, moment in client.MOMENTS.items() if moment == START)
        if start := client.parse(payload | {"hook_event_name": name}):
            entry = LogEntry(at=time.time(), kind="hook", name=name, session=event.session)
            briefing = _handle_safely(repo, start, entry) or Reply()
            log(repo, entry)
            reply.to_person += briefing.to_person
            reply.to_agent += briefing.to_agent
    return reply


def _own_repo(event: Event) -> Repo | None:
    """Where the session began. A `cd` into a repository that has said yes does not bring the session in."""
    repo = find_repo(event.launch_folder or event.cwd)
    return repo if repo and consent.is_own(repo) else None


def _has_said_yes(repo: Repo | None, event: Event) -> bool:
    if not repo or not database.was_created(repo.home):
        return False
    if said := consent.read(repo)[0]:
        return said == consent.YES
    if is_set_up := _probe(repo.root):
        from uptake.hooks.first_session import take_over

        take_over(repo, event)
    return is_set_up


def _validate(event: Event) -> None:
    """JSON can carry what no path, clock or store can. Raises ValueError."""
    if any(
        b"\0" in os.fsencode(path)
        for path in (event.cwd, event.folder or "", *event.reads, *(event.edits or ()))
    ):
        raise ValueError("A path has a NUL.")
    event.subagent = event.subagent and storable(event.subagent)
    if not 0 <= event.seconds <= DAY:  # or it is NaN
        event.seconds = DAY if event.seconds > 0 else 0


def _repo_with_store(folder: str | None) -> Repo | None:
    repo = find_repo(folder) if folder else None
    return repo if repo and database.was_created(repo.home) else None


def _repo_served(event: Event) -> Repo | None:
    """A submodule may have a store though nobody ran `init` there. That must not silence its parent."""
    inner = _repo_with_store(event.cwd)
    if inner and event.launch_folder in (None, event.cwd):
        return inner
    outer = _repo_with_store(event.launch_folder)
    if not inner or not outer or inner.common == outer.common:
        return inner or outer
    try:
        return inner if _probe(inner.root, _LOCK_WAIT) else outer
    except sqlite3.Error:
        return inner


def _probe(folder: str, wait: float = 5) -> bool:
    repo = _repo_with_store(folder)
    return bool(repo and state.set_up(database.connect(repo.private(database.FILE), wait)))


def _check_safely(repo: Repo, event: Event, entry: LogEntry) -> Reply | None:
    """Any failure lets the call through. The event never goes to the inbox: later is too late for it."""
    try:
        from uptake.conversation.refusing import check_call

        store = database.connect(repo.private(database.FILE), _CHECK_WAIT)
        if database.version_of(store) < database.VERSION or not state.set_up(store):
            return None
        # It has no settings: none bears on a check, and reading them would only take time.
        turn = Turn(repo=repo, store=store, event=event, reply=Reply(), provider="", now=entry.at)  # type: ignore[call-arg]
        check_call(turn)
        return turn.reply
    except (sqlite3.Error, UptakeError) as error:
        entry.outcome = error.code if isinstance(error, UptakeError) else "store_failed"
        entry.detail = f"The call went unchecked: {error}"
    except Exception:
        import traceback

        entry.outcome, entry.detail = "crashed", traceback.format_exc()
    return Reply()


def _handle_safely(repo: Repo, event: Event, entry: LogEntry) -> Reply | None:
    from uptake.conversation import inbox
    from uptake.core import spawn_worker

    provider, reply = current_provider(), Reply()
    try:
        return _handle(repo, event, provider, entry.at)
    except (sqlite3.Error, _Deferred) as error:
        kept, waits = inbox.keep(repo, event, provider, entry.at), isinstance(error, _Deferred)
        if waits or database.is_busy(error):
            entry.outcome = "deferred" if kept else "dropped"
            spawn_worker.wake(repo)
            if event.slash:
                reply.to_person.append(f"uptake is busy. {_SAVED if kept else _NOT_SAVED}")
            return reply
        entry.outcome, entry.detail = "store_failed", str(error)
        if event.slash:
            reply.to_person.append(f"{_BROKEN} {_SAVED_FOR_LATER if kept else _NOT_SAVED}")
            return reply
    except UptakeError as error:
        entry.outcome, entry.detail = error.code, str(error)
    except Exception:
        import traceback

        entry.outcome, entry.detail = "crashed", traceback.format_exc()
    if event.moment == START or event.slash:
        reply.to_person.append(_BROKEN)
    return reply


class _Deferred(Exception):
    """The worker has to go first: the store needs a migration, or the session has a backlog."""


def _handle(repo: Repo, event: Event, provider: str, now: float) -> Reply | None:
    from uptake.conversation import check_upkeep, inbox
    from uptake.conversation.dispatch import handle
    from uptake.core import spawn_worker
    from uptake.store import jobs
    from uptake.store.settings_cache import cached_settings

    store = database.connect(repo.private(database.FILE), _LOCK_WAIT)
    try:
        if database.version_of(store) < database.VERSION:
            raise _Deferred
        if not (set_up := state.set_up(store)):
            return None
        settings = cached_settings(store, repo, set_up["user_folder"])
        if store.total_changes:  # the settings were read anew, and jobs may have been waiting for that
            jobs.hurry(store, now)
        # A session's events keep their order, or an answer would go to a later question.
        if not inbox.replay(repo, store, settings, event.session):
            raise _Deferred
        turn = Turn(
            repo=repo, store=store, settings=settings, event=event, reply=Reply(), provider=provider, now=now
        )
        check_upkeep.keep_up(turn)
        handle(turn)
        try:
            inbox.wake_if_needed(repo, store, provider, time.time())
        except sqlite3.OperationalError:  # the event is stored, so it must not go to the inbox as well
            spawn_worker.wake(repo)
        if store.changes and store.changes.lags:
            spawn_worker.wake(repo)  # it brings the durable copy up to date, or tells the person why not
        return turn.reply
    finally:
        store.close()
