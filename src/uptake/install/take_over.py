"""Leave a repository to the user's hooks and commands, in place of its own.

Two sets of hooks would only be slow, but Codex runs neither of two skills that have the same name.
"""

from __future__ import annotations

import shutil

from uptake.core import consent
from uptake.core.clients import CLIENTS
from uptake.core.repo import Repo
from uptake.install import plugin_note
from uptake.install.installer import installer
from uptake.install.plan import InstallPlan


def clients_to_take(plan: InstallPlan) -> list[str]:
    """Not one whose plugin the person has chosen for this repository."""
    by_plugin = plugin_note.read(plan).by_plugin if plan.by_plugin is None else plan.by_plugin
    served = consent.clients() if consent.is_own(plan.repo) else []
    return [agent for agent in served if not (by_plugin and CLIENTS[agent].has_plugin)]


def remove_own(plan: InstallPlan, agent: str) -> bool:
    """Whether the repository had anything of its own."""
    before = plan.changes()
    installer(agent).uninstall(plan)
    if CLIENTS[agent].has_plugin:  # the plugin's commands may be the ones that the client finds
        plugin_note.write(plan, by_plugin=False)
    return any(path not in before and path.name != plugin_note.FILE for path in plan.changes())


def note_yes(repo: Repo, had_own: bool) -> None:
    had_own = had_own or consent.read(repo) == (consent.YES, consent.HAD_OWN)
    consent.write(repo, consent.YES, consent.HAD_OWN if had_own else "")


def drop_claims(repo: Repo) -> None:
    """A running session may have left its events to hooks that are now gone."""
    shutil.rmtree(repo.private(consent.CLAIMS), ignore_errors=True)


def take_over(repo: Repo) -> list[str]:
    """The files that changed. Nothing that git tracks does, since nobody has asked for that here."""
    plan = InstallPlan(Repo(root=repo.main_root, common=repo.common))
    had_own = [agent for agent in clients_to_take(plan) if remove_own(plan, agent)]
    if not had_own or consent.read(repo)[0] == consent.NO or any(map(plan.is_tracked, plan.changes())):
        return []
    changed = list(map(str, plan.changes()))
    note_yes(repo, had_own=True)
    plan.apply()
    return changed
