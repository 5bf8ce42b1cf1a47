"""What the hooks for the user know of a repository before it has a store: whether it was asked, and said.

The note is one line in git's own folder, where no clone can bring it and `delete-data` leaves it. It only
lets a hook go on to look: the store alone says that a repository is set up. `install/user_hook.sh` reads it.
"""

from __future__ import annotations

import os
import sys

from uptake.core.clients import CLIENTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from uptake.core.repo import Repo

NOTE = "uptake-consent"
SCRIPT = "uptake-hook.sh"  # in the folder of each client that has hooks for the user
CLAIMS = "claims"  # in the private folder: see `hooks/once.py`
USER_WIDE, OFFERS = "--user", "--offer"  # a hook's options; the second at the moment for the offer
ON, OFF = "on", "off"  # the slash commands that answer

YES, NO = "yes", "no"
OPEN = "open"  # the offer is the only thing that has been said in one session
SHOWN = "shown"  # it is the last thing there, but the agent has spoken too
UNANSWERED = "unanswered"
HAD_OWN = "had-own"  # follows a yes, where the repository is to get its own hooks back one day
TAKEN_DOWN = "taken-down"  # follows a yes, where the person has since removed the hooks that served it


def script_of(agent: str) -> str:
    return os.path.join(CLIENTS[agent].user_folder(), SCRIPT)


def is_installed(agent: str) -> bool:
    """Whether this client has the user's hooks."""
    return os.path.isfile(script_of(agent))


def clients() -> list[str]:
    """Those that have the user's hooks."""
    return list(filter(is_installed, CLIENTS))


def read(repo: Repo) -> tuple[str, str]:
    """The state, which is empty before the offer, and what follows it: that offer's session, or a mark."""
    try:
        with open(os.path.join(repo.common, NOTE), "rb") as file:
            state, _, detail = file.readline(1000).decode(errors="replace").strip().partition(" ")
    except OSError:
        return "", ""
    return state, detail


def write(repo: Repo, state: str, detail: str = "") -> None:
    from uptake.core.files import write_whole

    write_whole(os.path.join(repo.common, NOTE), f"{state} {detail}\n".encode(), private=True)


def is_own(repo: Repo) -> bool:
    """Another user's repository, such as a `/tmp/.git`, could bring a yes and the settings to go with it."""
    return sys.platform == "win32" or os.stat(repo.common).st_uid == os.geteuid()
