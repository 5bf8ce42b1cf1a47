"""Find hooks that cannot run, by reading files alone. `doctor` runs them, which tells more but is slow."""

from __future__ import annotations

import os
import re
from pathlib import Path

from uptake.agents import adapter
from uptake.agents.event import PROMPT
from uptake.core import consent
from uptake.core.clients import CLIENTS
from uptake.install import user_hook
from uptake.install.hook_commands import MARK
from uptake.install.installer import installer
from uptake.install.plan import InstallPlan, mentions

_PYTHON = re.compile(rf"""((?:'[^']*'|"'"|[^\s'"])+) -I (?:-c '[^']*' )?{re.escape(MARK)} """)


def lost_hooks(plan: InstallPlan, agents: list[str], rests_on: set[str]) -> str | None:
    """What is wrong, and the way out. Each file that the verdict rests on is added to `rests_on`."""
    rests_on.add(os.path.join(plan.repo.common, consent.NOTE))
    if consent.read(plan.repo) == (consent.YES, consent.TAKEN_DOWN) and not consent.clients():
        return None
    return next(filter(None, (_lost(plan, agent, rests_on) for agent in agents)), None)


def _lost(plan: InstallPlan, agent: str, rests_on: set[str]) -> str | None:
    client, title = installer(agent), CLIENTS[agent].title
    installed, files = client.installed_hooks(plan), client.hook_files(plan)
    event = next(event for event, moment in adapter(agent).MOMENTS.items() if moment == PROMPT)
    if event not in installed:
        rests_on.update(map(str, files))
        return _told(title, "are gone", for_user=consent.is_installed(agent))
    # The user's settings change often, and matter only if they have hooks of ours.
    ours = [file for file in files if mentions(file, "uptake") or file.is_relative_to(plan.repo.root)]
    rests_on.update(map(str, ours))
    command = installed[event][0]
    if for_user := user_hook.is_its_command(command):
        rests_on.add(consent.script_of(agent))
        python = user_hook.python_of(agent)
    elif found := _PYTHON.search(command):
        python = client.hook_shell().unquote(found[1])
    else:  # the person has rewritten it
        return None
    if python is None:
        return _told(title, "are gone", for_user)
    rests_on.add(python)
    if Path(python).is_absolute() and not os.path.exists(python):
        return _told(title, "start a Python that is gone", for_user)
    return None


def _told(title: str, fault: str, for_user: bool) -> str:
    fix = "`uptake init --global`" if for_user else "`uptake init` in the project"
    return f"uptake's hooks for {title} {fault}, so uptake does nothing in its sessions. Run {fix}."
