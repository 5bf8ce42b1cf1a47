"""What the hooks for the user know of a repository before it has a store: whether it was asked, and said.

The note is one line in git's own folder, where no clone can bring it and `delete-data` leaves it. It only
lets a hook go on to look: the store alone says that a repository is set up. `install/user_hook.sh` reads it.
"""

from __future__ import annotations

import os

from uptake.core.clients import CLIENTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from uptake.core.repo import Repo

NOTE = "uptake-consent"
SCRIPT = "uptake-hook.sh"  # in the folder of each client that has hooks for the user
USER_WIDE, OFFERS = "--user", "--offer"  # a hook's options; the second at the moment for the offer
ON, OFF = "on", "off"  # the slash commands that answer

YES, NO = "yes", "no"
OPEN = "open"  # the offer is the last thing that was said in one session
UNANSWERED = "unanswered"


def script_of(agent: str) -> str:
    return os.path.join(CLIENTS[agent].user_folder(), SCRIPT)


def read(repo: Repo) -> tuple[str, str]:
    """The state, which is empty before the offer, and the session in which that was made."""
    try:
        with open(os.path.join(repo.common, NOTE), "rb") as file:
            state, _, session = file.readline(1000).decode(errors="replace").strip().partition(" ")
    except OSError:
        return "", ""
    return state, session


def write(repo: Repo, state: str, session: str = "") -> None:
    from uptake.core.files import write_whole

    write_whole(os.path.join(repo.common, NOTE), f"{state} {session}\n".encode(), private=True)
