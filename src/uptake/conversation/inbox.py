"""Events that arrived while the store could not be written. They are kept as files, and replayed."""

from __future__ import annotations

import json
import os
import time
import zlib

from uptake.agents.event import Event, Reply
from uptake.core.log import LogEntry, log
from uptake.core.spawn_worker import LINGER, wake
from uptake.store import database, jobs, mirror, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from uptake.core.repo import Repo
    from uptake.core.settings import Settings
    from uptake.store.database import Store

FOLDER = "inbox"
MAX_EVENTS = 500
MAX_FAILED = 50
_REPLAYED = "replayed"
_FAILED = ".failed"
_SECONDS = 0.5  # after which a replay starts on no further event
_ABANDONED = 3600
_SAID_CHARS = 20_000  # of the end of a reply, where the agent puts what it relays


def _names(repo: Repo, ending: str) -> list[str]:
    try:
        return sorted(name for name in os.listdir(repo.private(FOLDER)) if name.endswith(ending))
    except OSError:
        return []


def _ending(session: str | None) -> str:
    return ".json" if session is None else f"-{zlib.crc32(session.encode(errors='replace')):08x}.json"


def waiting(repo: Repo, session: str | None = None) -> list[str]:
    """Oldest first: all events, or those of one session."""
    return _names(repo, _ending(session))


def keep(repo: Repo, event: Event, provider: str, now: float) -> bool:
    """False if the inbox is full, or cannot be written either."""
    from uptake.core.files import write_whole
    from uptake.core.ids import new_id
    from uptake.core.plain_text import clean
    from uptake.store.questions import MAX_ANSWER_CHARS

    # Past the limit only what the person typed is kept, and past twice the limit nothing.
    if len(waiting(repo)) >= MAX_EVENTS * (2 if event.text else 1):
        return False
    edits = {p: lines and clean("\n".join(lines)).split("\n") for p, lines in (event.edits or {}).items()}
    redacted = {
        "text": clean(event.text)[: MAX_ANSWER_CHARS + 100],  # still too long, if it was
        "error": "",
        "said": event.said and clean(event.said[-_SAID_CHARS:]),
        "command": event.command and clean(event.command),
        "edits": edits,
    }
    item = {"event": vars(event) | redacted, "root": repo.root, "provider": provider, "at": now}
    name, data = new_id(now) + _ending(event.session), json.dumps(item).encode()
    # The twin comes first, or a quick replay could finish before it is there to be removed.
    twin = _twin(repo, name) if event.text or event.slash else None
    try:
        if twin:
            write_whole(twin, data, private=True)
    except OSError:
        pass  # the event is still saved in the clone
    try:
        write_whole(repo.private(FOLDER, name), data)
    except OSError:
        _remove_twin(repo, name)
        return False
    return True


def _twin(repo: Repo, name: str) -> str | None:
    """What the person typed also waits beside the durable copy, in case the clone goes first."""
    folder = mirror.folder_of(repo.home)
    return os.path.join(folder, FOLDER, name) if folder and os.path.isdir(folder) else None


def _remove_twin(repo: Repo, name: str) -> None:
    try:
        if twin := _twin(repo, name):
            os.unlink(twin)
    except OSError:
        pass  # it has none, or it goes when the copy catches up


def replay(repo: Repo, store: Store, settings: Settings, session: str | None = None) -> bool:
    """Handle the oldest waiting events, for a short while. Returns whether that was all of them.

    Each is handled once, whoever else is replaying.
    """
    deadline = time.monotonic() + _SECONDS
    for number, name in enumerate(waiting(repo, session)):
        from uptake.core.files import remove

        if number and time.monotonic() > deadline:
            return False
        path = repo.private(FOLDER, name)
        try:
            with store.writing():
                # Those whose files are still there, since whoever handled them was slow or was killed.
                done = [n for n in state.get(store, _REPLAYED, []) if os.path.exists(repo.private(FOLDER, n))]
                if name not in done and os.path.exists(path):
                    _replay(path, repo, store, settings)
                    state.put(store, _REPLAYED, [*done, name])
        except Exception as error:
            if database.is_failure(error) or database.is_passing(error):
                raise
            _set_aside(path, repo, error)
        _remove_twin(repo, name)
        remove(path)
    return True


def tidy(repo: Repo, now: float) -> None:
    """Remove the oldest events that could not be handled, and the drafts of hooks that were killed."""
    from uptake.core.files import DRAFT, remove
    from uptake.core.ids import new_id

    drafts = [name for name in _names(repo, DRAFT) if name < new_id(now - _ABANDONED)]
    for name in drafts + _names(repo, _FAILED)[:-MAX_FAILED]:
        remove(repo.private(FOLDER, name))


def _set_aside(path: str, repo: Repo, error: Exception) -> None:
    """One bad event must not hold up every later hook. It is kept, as it may be something typed."""
    kept = path + _FAILED
    try:
        os.replace(path, kept)
    except FileNotFoundError:
        return
    log(
        repo,
        LogEntry(at=time.time(), kind="job", name="inbox", outcome="bad_event", detail=f"{kept}: {error!r}"),
    )


def _replay(path: str, repo: Repo, store: Store, settings: Settings) -> None:
    from uptake.agents.turn import Turn
    from uptake.conversation.dispatch import handle
    from uptake.core.repo import Repo

    with open(path, "rb") as file:
        item = json.load(file)
    turn = Turn(
        repo=Repo(root=item["root"] if os.path.isdir(item["root"]) else repo.root, common=repo.common),
        store=store,
        settings=settings,
        event=Event(**item["event"]),
        reply=Reply(),
        provider=item["provider"],
        now=item["at"],
        live=False,
    )
    handle(turn)
    if turn.reply.to_person:
        state.tell(store, turn.session, "\n".join(turn.reply.to_person), turn.now)


def catch_up_with(repo: Repo, store: Store, settings: Settings, session: str) -> None:
    """Before what a session typed is read: its hook may have found the store held."""
    while not replay(repo, store, settings, session):
        pass


def wake_if_needed(repo: Repo, store: Store, provider: str, now: float) -> None:
    if waiting(repo) or jobs.next_job(store, provider, now, LINGER):
        wake(repo)
