"""Codex's hooks, skills and command server."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path

from uptake.agents import codex, codex_config
from uptake.agents.codex_config import table
from uptake.agents.event import BEFORE_TOOL, END, TOOL, TURN_END
from uptake.install import codex_server, codex_skills
from uptake.install.hook_places import HookPlaces, UserHooks
from uptake.install.hook_settings import HookSettings
from uptake.install.plan import FilePlan, InstallPlan
from uptake.install.shells import Shell, system_shell

NEXT_STEP = (
    "Start Codex here, trust the folder, and trust uptake's hooks when it asks you to review them (or later, "
    "with /hooks): until then it skips them. $uptake-quiz asks a question at any time."
)

_HOOKS = "hooks.json"
_TIMEOUT_SECONDS = 15
_END_SECONDS = 3  # the most that Codex allows; it is 1 unless stated


def install(plan: InstallPlan) -> None:
    places, own = _places(plan), _project_folder(plan)
    for_user = places.needs_user_folder(own / codex_config.FILE, *codex_skills.files(own))
    places.install(_groups, for_user)
    folder = _user_folder() if for_user else own
    codex_skills.install(plan, folder)
    codex_server.install(plan, folder)
    if folder != own:
        codex_skills.remove(plan, own)
        if not plan.is_tracked(own / codex_config.FILE):
            codex_server.remove(plan, own)


def uninstall(plan: InstallPlan) -> None:
    for folder in _places(plan).uninstall():
        codex_skills.remove(plan, folder)
        codex_server.remove(plan, folder)


def installed_hooks(plan: InstallPlan) -> dict[str, list[str]]:
    return _places(plan).commands()


def hook_files(plan: InstallPlan) -> list[Path]:
    return _places(plan).files


def install_for_user(plan: FilePlan) -> None:
    # Codex holds a session's start back until the first prompt, and the agent's work would bury an offer.
    _for_user().install(plan, _groups, offer_at=TURN_END)
    codex_skills.install(plan, _user_folder())
    codex_server.install(plan, _user_folder())


def uninstall_for_user(plan: FilePlan) -> None:
    if _for_user().uninstall(plan):
        codex_skills.remove(plan, _user_folder())
        codex_server.remove(plan, _user_folder())


def user_hooks() -> dict[str, list[str]]:
    return _for_user().commands()


def hook_shell() -> Shell:
    """That of the session, which on Windows is PowerShell."""
    return system_shell()


def obstacle(plan: InstallPlan) -> str | None:
    for path in (_project_folder(plan) / codex_config.FILE, codex_config.user_file()):
        if (enabled := table(codex_config.read(path), "features").get("hooks")) is not None:
            return None if enabled else f"{path} sets features.hooks to false."
    return None


def distrust(plan: InstallPlan) -> str | None:
    config = codex_config.read(codex_config.user_file())
    for_user = _places(plan).has_user_hooks() or bool(user_hooks())
    if not for_user and plan.has_worktrees:
        return "Codex does not load them in a linked worktree until `uptake init` has moved them."
    projects = table(config, "projects")
    levels = [
        table(projects, p).get("trust_level") for p in projects if os.path.realpath(p) == plan.repo.root
    ]
    if not for_user and "trusted" not in levels:
        return "Codex does not trust this folder yet."
    path = (_user_folder() if for_user else _project_folder(plan)) / _HOOKS
    ours, states = user_hooks() or installed_hooks(plan), table(config, "hooks", "state")
    # A review is kept under "FILE:event_name:GROUP:HOOK".
    reviews = {
        (os.path.realpath(file), place.replace("_", "")): table(states, key)
        for key in states
        for file, _, place in [key.rpartition(f"{_HOOKS}:")]
    }
    for event, commands in ours.items():
        group, hook = _position(HookSettings(path), event, commands[0])
        review = reviews.get((os.path.realpath(path.parent), f"{event.lower()}:{group}:{hook}"), {})
        if review.get("enabled") is False:
            return f"The {event} hook is switched off in Codex."
        if "trusted_hash" not in review:
            return f"Codex skips hooks that you have not reviewed, such as the one for {event}."
    return None


def _position(settings: HookSettings, event: str, command: str) -> tuple[int, int]:
    return next(
        (g, h)
        for g, group in enumerate(settings.document["hooks"][event])
        if isinstance(group, dict) and isinstance(group.get("hooks"), list)
        for h, hook in enumerate(group["hooks"])
        if isinstance(hook, dict) and hook.get("command") == command
    )


def _project_folder(plan: InstallPlan) -> Path:
    return Path(plan.repo.root, ".codex")


def _user_folder() -> Path:
    return codex_config.user_file().parent


def _places(plan: InstallPlan) -> HookPlaces:
    return HookPlaces(plan, codex.NAME, _project_folder(plan) / _HOOKS, _user_folder() / _HOOKS)


def _for_user() -> UserHooks:
    return UserHooks(codex.NAME, _user_folder() / _HOOKS)


def _groups(commands: Mapping[str, str]) -> dict[str, dict[str, object]]:
    def hook(moment: str) -> dict[str, object]:
        seconds = _END_SECONDS if moment == END else _TIMEOUT_SECONDS
        return {"type": "command", "command": commands[moment], "timeout": seconds}

    checked = f"{codex.EDIT_TOOL}|{codex.SHELL_TOOL}"
    matchers = {BEFORE_TOOL: {"matcher": checked}, TOOL: {"matcher": f"{checked}|mcp__.*"}}
    return {
        event: {**matchers.get(moment, {}), "hooks": [hook(moment)]}
        for event, moment in codex.MOMENTS.items()
    }
