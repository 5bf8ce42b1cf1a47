"""Work out which command a slash command stands for."""

from __future__ import annotations

from dataclasses import dataclass

from uptake.agents import adapter
from uptake.conversation import inbox
from uptake.conversation.slash_commands import take_arguments
from uptake.core import consent
from uptake.core.clients import CLIENTS
from uptake.core.errors import UptakeError
from uptake.install.command_files import load
from uptake.project import Project
from uptake.store import sessions

PREFIX = "/uptake:"


@dataclass(frozen=True)
class Expansion:
    arguments: list[str]
    prefix: str  # as the session's client spells it


def expand(project: Project, name: str, session: str, now: float) -> Expansion:
    """What the person typed after the command comes from the prompt hook, and is used once."""
    slash = next((slash for slash in load() if slash.name == name and slash.runs), None)
    if slash is None:
        raise UptakeError("not_found", f"There is no {PREFIX}{name}.", "Run `uptake init` again.")
    if consent.clients() and not project.is_set_up:  # every repository has the commands
        raise UptakeError("not_set_up", "It is off in this repository.", f"The user can type {PREFIX}on.")
    # Without the person's words, `--dry-run` would be a real run.
    inbox.catch_up_with(project.repo, project.store, project.settings, session)
    known = sessions.find(project.store, session)
    prefix = adapter(known.agent).SLASH if known and known.agent in CLIENTS else PREFIX
    return Expansion(
        slash.arguments(take_arguments(project.store, session, now), session, project.root), prefix
    )
