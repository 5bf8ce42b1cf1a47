"""What the user's hooks do in a repository that has not said yes: offer once, and hear the answer.

Nothing here opens a store or writes a log, and no prompt is kept. Only the note in `core/consent.py` changes.
"""

from __future__ import annotations

import os
import sys

from uptake.agents.event import PROMPT, START, Event, Reply
from uptake.core import consent
from uptake.core.clients import CLIENTS
from uptake.core.consent import OFF, ON, OPEN, SHOWN, UNANSWERED, YES
from uptake.core.repo import Repo, find_repo

OFFER, TAKE_OVER = "offer", "take-over"
_WAIT = 12  # seconds; a client ends a hook after 15
_WORDS = {
    **dict.fromkeys(("yes", "y", "yes please"), YES),
    **dict.fromkeys(("no", "n", "no thanks", "no thank you"), OFF),
}
_IN_TERMINAL = "run `uptake init` in a terminal"
_WAS_FOR_US = (
    "That message was for uptake, a learning tool, which has dealt with it and has a result for the user. "
    'It is not about your work: unless you are asked to pass that result on, reply only "OK." '
    "Use no tool, and do not set uptake up yourself."
)


def meet(repo: Repo | None, event: Event, offers: bool, is_new: bool) -> Reply:
    """`offers` at the client's moment for that. `is_new` if the session starts with nothing said in it."""
    if repo is None:
        return _told("uptake works only in a git repository of your own.") if event.slash else Reply()
    state, session = consent.read(repo)
    follows_offer = state in (OPEN, SHOWN) and session == event.session
    if follows_offer:  # whatever comes next, the offer is no longer the last thing said
        consent.write(repo, UNANSWERED)
    if event.slash in (ON, OFF):
        return answer(repo, event, follows_offer)
    if event.slash:
        return _told(f"uptake is off in this repository. To turn it on, {_way_to_yes(event)}.")
    if not _is_person(event):
        return Reply()
    if follows_offer and event.moment == PROMPT and event.typed and _can_answer(event):
        return _hear(repo, event, is_clear=state == OPEN)
    if offers and not event.continued and state in ("", YES):  # a yes without a store went with it
        return _offer(repo, event, is_clear=event.moment == START and is_new and not event.relayed)
    return Reply()


def answer(repo: Repo, event: Event, follows_offer: bool = False) -> Reply:
    """Carry out `/uptake:on` or `/uptake:off`."""
    if not _is_person(event):
        return _told(f"Only you can turn uptake on or off: in a session of your own, or {_IN_TERMINAL}.")
    if event.slash == OFF:
        return _told(_ask_uptake(repo, event, OFF))
    if not _can_answer(event):
        return _told(f"uptake cannot tell that you typed this yourself, so {_IN_TERMINAL}.")
    # Nobody has been told yet what would be sent.
    if not consent.read(repo)[0] and consent.is_installed(event.agent):
        consent.write(repo, UNANSWERED)
        return _told(f"{_ask_uptake(repo, event, OFFER)}\nIf you agree, type /uptake:on once more.")
    return _told(_ask_uptake(repo, event, YES if follows_offer else ON))


def take_over(repo: Repo, event: Event) -> None:
    """A repository that was set up before the user's hooks were, and that `init --global` did not know of."""
    consent.write(repo, YES)
    _ask_uptake(repo, event, TAKE_OVER)


def _hear(repo: Repo, event: Event, is_clear: bool) -> Reply:
    """Unless `is_clear`, the agent has spoken too, and a yes may be meant for it."""
    meant = _WORDS.get(" ".join(event.text.lower().replace(",", " ").rstrip(".!").split()))
    if meant and is_clear:
        return _told(_ask_uptake(repo, event, meant))
    reply = Reply()
    if meant == YES:
        reply.to_person.append("uptake leaves that yes to your agent. If it was for uptake, type /uptake:on.")
    return reply


def _offer(repo: Repo, event: Event, is_clear: bool) -> Reply:
    # Written first: an offer that could not be remembered would be made in every session.
    consent.write(repo, OPEN if is_clear else SHOWN, event.session)
    if not _can_answer(event):
        how = f"To turn it on, {_IN_TERMINAL}."
    elif is_clear:
        how = "Turn it on here? Reply yes or no now, or type /uptake:on at any time."
    else:
        how = "To turn it on here, type /uptake:on. To keep it off, type /uptake:off."
    reply = Reply()
    reply.to_person.append(f"{_ask_uptake(repo, event, OFFER)}\n{how} It will not ask again.")
    return reply


def _is_person(event: Event) -> bool:
    return event.attended and not event.subagent


def _can_answer(event: Event) -> bool:
    """Not where a headless run, or a command that came with the clone, would look like the person's words."""
    client, folder = CLIENTS[event.agent], event.launch_folder or event.cwd
    repo = find_repo(folder)
    folders = (folder, repo.root) if repo else (folder,)
    expands = any(
        os.path.lexists(os.path.join(top, name)) for top in folders for name in client.expanded_commands
    )
    return not expands and (client.tells_attended or sys.platform == "linux")


def _way_to_yes(event: Event) -> str:
    return "type /uptake:on" if _can_answer(event) else _IN_TERMINAL


def _told(text: str) -> Reply:
    reply = Reply()
    reply.to_person.append(text)
    reply.to_agent.append(_WAS_FOR_US)
    return reply


def _ask_uptake(repo: Repo, event: Event, step: str) -> str:
    """In a process of its own, which may import anything, and goes on if a large record takes long."""
    import subprocess

    argv = [sys.executable, "-I", "-m", "uptake.hooks.set_up_here", step, event.agent, repo.root]
    quiet = subprocess.DEVNULL
    child = subprocess.Popen(argv, stdin=quiet, stdout=subprocess.PIPE, stderr=quiet, start_new_session=True)
    try:
        said = child.communicate(timeout=_WAIT)[0].decode(errors="replace").strip()
    except subprocess.TimeoutExpired:
        return "uptake is still at work on this. `uptake doctor` shows how it went."
    return said or "uptake could not do that. Run `uptake doctor` for the cause."
