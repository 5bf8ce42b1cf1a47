"""Handle an event once, where a client runs both the user's hooks and a project's.

Which of them a client loads depends on its trust, its options and the folder, so none can be told to stand
back. Each appends a claim to the session's file, and the first claim to a kind of event holds. The user's
hooks have all that is unclaimed once they were heard at the start, so the project's can go at any time.
"""

from __future__ import annotations

import os
import time
import zlib

from uptake.agents.event import START
from uptake.core.consent import CLAIMS
from uptake.core.times import DAY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from uptake.agents.event import Event
    from uptake.core.repo import Repo

_USER, _PROJECT, _THE_REST = "user", "project", "*"
_SAME_START = 10  # seconds within which two hooks are told of one start


def is_mine(repo: Repo, event: Event, for_user: bool) -> bool:
    """If no claim can be kept, twice is better than never."""
    hook = _USER if for_user else _PROJECT
    path = repo.private(CLAIMS, f"{zlib.crc32(event.session.encode()):08x}")
    try:
        holder = None if event.moment == START else _holder(path, event.name)
        if holder is None:
            _claim(path, f"{event.moment} {event.name} {hook} {time.time():.0f}\n")
            holder = _holder(path, event.name)
    except (OSError, ValueError):
        return True
    if event.moment == START and holder == hook:
        _drop_old(repo.private(CLAIMS))
    return holder == hook


def _claim(path: str, line: str) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "ab", buffering=0) as file:
        file.write(line.encode())


def _holder(path: str, wanted: str) -> str | None:
    try:
        with open(path, "rb") as file:
            lines = file.read().decode().splitlines()
    except FileNotFoundError:
        return None
    claims: dict[str, tuple[str, int]] = {}
    for moment, name, hook, at in map(str.split, lines):
        if moment == START:  # a session may be resumed with other hooks than it had
            claims = {name: claim for name, claim in claims.items() if claim[1] > int(at) - _SAME_START}
            if hook == _USER:
                claims[_THE_REST] = hook, int(at)
        if moment == START or _THE_REST not in claims:
            claims.setdefault(name, (hook, int(at)))
    claim = claims.get(wanted) or claims.get(_THE_REST)
    return claim[0] if claim else None


def _drop_old(folder: str) -> None:
    try:
        for entry in os.scandir(folder):
            if entry.stat().st_mtime < time.time() - 7 * DAY:
                os.unlink(entry.path)
    except OSError:
        pass  # another session is at it too
