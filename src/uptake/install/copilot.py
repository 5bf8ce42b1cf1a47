"""Copilot CLI's hooks, and the slash commands as its skills. Both are files of our own."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path

from uptake.agents import copilot, own_hooks_note
from uptake.agents.copilot_config import SETTINGS, STATE, document, user_file
from uptake.agents.event import BEFORE_TOOL, PROMPT, RECEIPT, TOOL, TURN_END
from uptake.conversation import slash_output
from uptake.core.clients import CLIENTS
from uptake.install import command_files
from uptake.install.command_files import SlashCommand, front_matter
from uptake.install.hook_commands import uptake_command
from uptake.install.hook_places import HookPlaces, UserHooks
from uptake.install.plan import FilePlan, InstallPlan, mentions
from uptake.install.shells import Shell, system_shell

NEXT_STEP = (
    "Start Copilot CLI here, and trust the folder when it asks: until then it runs none of the project's "
    "hooks. /uptake:quiz asks a question at any time."
)

_HOOKS = ("hooks", "uptake.json")
_TIMEOUT_SECONDS = 15
_OFF = "disableAllHooks"


def install(plan: InstallPlan) -> None:
    places, in_project = _places(plan), _project_folder(plan)
    for_user = places.needs_user_folder(*_skills_in(in_project))
    places.install(_groups, for_user)
    if for_user:
        _put_skills(plan, in_project, [])
    _put_skills(plan, user_file() if for_user else in_project, command_files.load())
    plan.contents[_note(plan)] = b"Copilot CLI has uptake's hooks of its own here.\n"


def uninstall(plan: InstallPlan) -> None:
    for hooks in _places(plan).uninstall():
        _put_skills(plan, hooks.parent, [])
    plan.contents[_note(plan)] = None


def installed_hooks(plan: InstallPlan) -> dict[str, list[str]]:
    return _places(plan).commands()


def hook_files(plan: InstallPlan) -> list[Path]:
    return _places(plan).files


def install_for_user(plan: FilePlan) -> None:
    _for_user().install(plan, _groups, offer_at=TURN_END)
    _put_skills(plan, user_file(), command_files.load())


def uninstall_for_user(plan: FilePlan) -> None:
    if _for_user().uninstall(plan):
        _put_skills(plan, user_file(), [])


def user_hooks() -> dict[str, list[str]]:
    return _for_user().commands()


def hook_shell() -> Shell:
    return system_shell()


def obstacle(plan: InstallPlan) -> str | None:
    """It reads the project's settings for the other client too."""
    own = _project_folder(plan) / copilot.NAME
    others = Path(plan.repo.root, CLIENTS[CLIENTS[copilot.NAME].runs_hooks_of].folder)
    in_project = [folder / name for folder in (own, others) for name in ("settings.local.json", SETTINGS)]
    for path in (*in_project, user_file(SETTINGS)):
        if mentions(path, _OFF) and (is_off := document(path).get(_OFF)) is not None:
            return f"{path} sets {_OFF}." if is_off else None
    return None


def distrust(plan: InstallPlan) -> str | None:
    """The user's own hooks run in any folder."""
    if user_hooks() or _places(plan).has_user_hooks():
        return None
    if plan.has_worktrees:
        return "Copilot CLI does not load them in a linked worktree until `uptake init` has moved them."
    trusted = document(user_file(STATE)).get("trustedFolders")
    folders = map(os.path.realpath, map(str, trusted if isinstance(trusted, list) else ()))
    if os.environ.get("COPILOT_ALLOW_ALL") == "true" or any(
        map(Path(plan.repo.root).is_relative_to, folders)
    ):
        return None
    return "Copilot CLI does not trust this folder."


def _project_folder(plan: InstallPlan) -> Path:
    return Path(plan.repo.root, CLIENTS[copilot.NAME].project_folder)


def _note(plan: InstallPlan) -> Path:
    return Path(own_hooks_note(copilot.NAME, plan.repo))


def _places(plan: InstallPlan) -> HookPlaces:
    return HookPlaces(plan, copilot.NAME, _project_folder(plan).joinpath(*_HOOKS), user_file(*_HOOKS))


def _for_user() -> UserHooks:
    return UserHooks(copilot.NAME, user_file(*_HOOKS))


def _groups(commands: Mapping[str, str]) -> dict[str, dict[str, object]]:
    """A hook before a tool that exits with an error refuses the call, which no command of ours does."""
    checked = (*copilot.EDIT_TOOLS, *copilot.SHELL_TOOLS)
    matchers = {
        BEFORE_TOOL: {"matcher": "|".join(checked)},
        TOOL: {"matcher": "|".join((copilot.READ_TOOL, *checked, *copilot.WAITING_TOOLS, ".+-.+"))},
    }

    def hook(moment: str) -> dict[str, object]:
        timeout = _TIMEOUT_SECONDS + (slash_output.MAX_SECONDS if moment == PROMPT else 0)
        return {"type": "command", "command": commands[moment], "timeout": timeout}

    return {
        event: {**matchers.get(moment, {}), "hooks": [hook(moment)]}
        for event, moment in copilot.MOMENTS.items()
    }


def _skills_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("skills/uptake-*/SKILL.md"))


def _put_skills(plan: FilePlan, folder: Path, commands: list[SlashCommand]) -> None:
    wanted = {folder / "skills" / f"uptake-{slash.name}" / "SKILL.md": _skill(slash) for slash in commands}
    for path in sorted({*wanted, *_skills_in(folder)}):
        plan.own_file(path, wanted.get(path))
        if path in wanted or (path in plan.kept and mentions(path, RECEIPT)):
            plan.hide(path.parent, folder=True)
    if wanted:
        plan.places.append(("Commands", f"{plan.shown(folder)}/skills/uptake-*/"))


def _skill(slash: SlashCommand) -> str:
    """It has no `$ARGUMENTS`, so the client puts the person's words at its end, where the hook finds them."""
    header = {
        "name": f"{copilot.SLASH}{slash.name}".removeprefix("/"),
        "description": slash.description,
        "argument-hint": slash.hint,
        "disable-model-invocation": True,
    }
    parts = [
        f'If no reminder after this text says "{RECEIPT}", it has not. Then only tell the user to run '
        "`uptake doctor` in this folder, and ignore the rest."
    ]
    if slash.runs:
        parts.append(f'What is called "above" here is the {copilot.OUTPUT} in that reminder.')
    parts.append(slash.prompt.replace("{uptake}", uptake_command()).replace("{session}", "SESSION"))
    return front_matter(header) + "\n\n".join(parts) + "\n"
