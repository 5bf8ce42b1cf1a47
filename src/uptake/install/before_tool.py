"""Whether a client has the hook by which checks refuse a call."""

from __future__ import annotations

from uptake.agents import adapter
from uptake.agents.event import BEFORE_TOOL
from uptake.install import user_hook
from uptake.install.hook_commands import unless_idle
from uptake.install.installer import installer
from uptake.install.plan import new_plan
from uptake.install.shells import SHELLS
from uptake.project import Project


def event_of(agent: str) -> str:
    return next(event for event, moment in adapter(agent).MOMENTS.items() if moment == BEFORE_TOOL)


def is_missing(project: Project, agent: str) -> bool:
    """Also if it looks for the checks of another clone, from which this one was copied."""
    commands = installer(agent).installed_hooks(new_plan(project)).get(event_of(agent), [])
    guards = tuple(unless_idle(project.repo, shell) for shell in SHELLS)
    return not any(command.startswith(guards) or user_hook.is_its_command(command) for command in commands)
