"""The offer that the user's hooks make in a new repository, and what a yes or a no to it does."""

from __future__ import annotations

import os
import time

from uptake.actions import bring_back
from uptake.actions.setup import set_up, take_down
from uptake.core import consent
from uptake.core.clients import BY_BACKEND, CLIENTS
from uptake.core.options import BUILTIN
from uptake.core.settings import FILE, load_settings
from uptake.install.disclosure import what_would_be_sent
from uptake.install.take_over import note_yes
from uptake.project import Project


def offer(project: Project, agent: str) -> str:
    """It writes nothing."""
    files = dict(project.settings_files)
    earlier, _ = bring_back.choose(project, None)
    if earlier and not os.path.exists(files["local"]):  # a yes brings back its settings too
        files["local"] = str(earlier.clone.folder / FILE)
    project.settings = load_settings(files)
    return (
        f"uptake can ask you one question about your agent's changes, and keep lessons, in {project.root}.\n"
        f"Until you say yes, it records and sends nothing here. After a yes:\n{_sends(project, agent)}"
    )


def turn_on(project: Project, agent: str, follows_offer: bool) -> str:
    """Unless the offer is just above, the person is told again what is sent."""
    if project.is_set_up:
        note_yes(project.repo, had_own=False)
        return "uptake is already on in this repository."
    earlier, _ = bring_back.choose(project, None)
    if earlier:
        bring_back.take(project, earlier, time.time())
    set_up(project, [], None, None, None, answered_in=agent)
    said = [f"uptake is on in {project.name}."]
    if not follows_offer:
        said.append(_sends(project, agent))
    if earlier:
        bring_back.resume_work(project)
        said.append(f"Your record is back: {earlier.contents}, from {earlier.clone.path}.")
    said.append("Work as usual. /uptake:quiz asks a question at any time, and /uptake:off turns uptake off.")
    return "\n".join(said)


def turn_off(project: Project) -> str:
    take_down(project)
    consent.write(project.repo, consent.NO)
    kept = " Your record stays; `uptake delete-data` deletes it." if project.has_store else ""
    way_back = "/uptake:on" if consent.clients() else "`uptake init`"
    return f"uptake is off in this repository, and will not ask again. {way_back} turns it on.{kept}"


def _sends(project: Project, agent: str) -> str:
    """For this client's sessions, which go to its own login unless the person has chosen otherwise."""
    settings, own = project.settings, CLIENTS[agent].backend
    chosen = settings["model.backend"]
    if "model.backend" in settings.origins and (chosen not in BY_BACKEND or settings["model.any_client"]):
        return what_would_be_sent(project, chosen)
    sends = what_would_be_sent(project, own or BUILTIN)
    if own and len(consent.clients()) > 1:
        sends += " Work in each other client goes to that client's own command and login."
    return sends
