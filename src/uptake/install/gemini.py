"""Gemini CLI's hooks and slash commands."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit

from uptake.agents import gemini
from uptake.agents.event import BEFORE_TOOL, COMPACTING, PROMPT, RECEIPT, TOOL
from uptake.conversation import slash_output
from uptake.core.clients import CLIENTS
from uptake.core.repo import find_repo
from uptake.install import command_files
from uptake.install.command_files import SlashCommand
from uptake.install.hook_commands import uptake_command
from uptake.install.hook_places import HookPlaces, UserHooks
from uptake.install.hook_settings import HookSettings
from uptake.install.plan import FilePlan, InstallPlan, mentions
from uptake.install.shells import Shell, system_shell

NEXT_STEP = (
    "Start Gemini CLI here, and trust the folder when it asks (or later, with /permissions): until then it "
    "runs no hooks. To use it from subfolders, run `uptake init` once in one of them. "
    "/uptake:quiz asks a question at any time."
)

_SETTINGS = "settings.json"
_HOOK_NAME = "uptake"  # the client shows it beside each message, in place of the whole command
_TIMEOUT_MS = 15_000
_KEY_VARIABLE = "GEMINI_API_KEY"


def install(plan: InstallPlan) -> None:
    for_user = _needs_user_folder(plan)
    _places(plan).install(_groups, for_user)
    folder = _commands(_user_folder() if for_user else _project_folder(plan))
    _put_commands(plan, folder, command_files.load())
    plan.places.append(("Commands", f"{plan.shown(folder)}/"))
    if for_user:
        _put_commands(plan, _commands(_project_folder(plan)), [])
    if _hides_key(plan):
        plan.warnings.append(
            f"Gemini CLI's settings hide {_KEY_VARIABLE} from hooks, so uptake cannot use it in "
            f"the background. Put the key in {_user_folder() / '.env'}, or list it under "
            "security.environmentVariableRedaction.allowed."
        )


def uninstall(plan: InstallPlan) -> None:
    for folder in _places(plan).uninstall():
        _put_commands(plan, _commands(folder), [])


def installed_hooks(plan: InstallPlan) -> dict[str, list[str]]:
    return _places(plan).commands()


def hook_files(plan: InstallPlan) -> list[Path]:
    return _places(plan).files


def install_for_user(plan: FilePlan) -> None:
    _for_user().install(plan, _groups)
    _put_commands(plan, _commands(_user_folder()), command_files.load())
    plan.places.append(("Commands", f"{_commands(_user_folder())}/"))


def uninstall_for_user(plan: FilePlan) -> None:
    if _for_user().uninstall(plan):
        _put_commands(plan, _commands(_user_folder()), [])


def user_hooks() -> dict[str, list[str]]:
    return _for_user().commands()


def hook_shell() -> Shell:
    return system_shell()


def obstacle(plan: InstallPlan) -> str | None:
    for path, enabled in _stated(plan, "hooksConfig", "enabled")[:1]:
        if not enabled:
            return f"{path} sets hooksConfig.enabled to false."
    for path, names in _stated(plan, "hooksConfig", "disabled"):
        if isinstance(names, list) and _HOOK_NAME in names:
            return f'{path} lists "{_HOOK_NAME}" under hooksConfig.disabled.'
    return None


def distrust(plan: InstallPlan) -> str | None:
    if _needs_user_folder(plan) and not _places(plan).has_user_hooks() and not user_hooks():
        return "Gemini CLI does not load them in a subfolder or worktree until `uptake init` has moved them."
    checks = _setting(_user_folder() / _SETTINGS, "security", "folderTrust", "enabled") is not False
    if not checks or os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") == "true":
        return None
    file = Path(os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or _user_folder() / "trustedFolders.json")
    start = _start_folder(plan)
    rules = [
        (len(path), level)
        for path, level in HookSettings(file).document.items()
        if start.is_relative_to(os.path.realpath(Path(path).parent if level == "TRUST_PARENT" else path))
    ]
    _, level = max(rules, key=lambda rule: rule[0], default=(0, ""))
    return None if level in ("TRUST_FOLDER", "TRUST_PARENT") else "Gemini CLI does not trust this folder."


def _start_folder(plan: InstallPlan) -> Path:
    """The person likely starts the client where they run uptake."""
    here = find_repo(os.curdir)
    return Path.cwd() if here and here.common == plan.repo.common else Path(plan.repo.root)


def _project_folder(plan: InstallPlan) -> Path:
    return Path(plan.repo.root, ".gemini")


def _user_folder() -> Path:
    return Path(CLIENTS[gemini.NAME].user_folder())


def _commands(folder: Path) -> Path:
    return folder / "commands" / "uptake"


def _places(plan: InstallPlan) -> HookPlaces:
    return HookPlaces(plan, gemini.NAME, _project_folder(plan) / _SETTINGS, _user_folder() / _SETTINGS)


def _for_user() -> UserHooks:
    return UserHooks(gemini.NAME, _user_folder() / _SETTINGS)


def _needs_user_folder(plan: InstallPlan) -> bool:
    """The client reads a project's files only in the folder where it starts, and ours are not committed."""
    folder = _project_folder(plan)
    return folder != _user_folder() and (
        _start_folder(plan) != Path(plan.repo.root)
        or _places(plan).needs_user_folder(*_commands(folder).glob("*.toml"))
    )


def _setting(path: Path, *keys: str) -> Any:
    value = HookSettings(path).document
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _stated(plan: InstallPlan, *keys: str) -> list[tuple[Path, Any]]:
    """The files that have a setting, with their values. The first wins."""
    files = [folder / _SETTINGS for folder in (_project_folder(plan), _user_folder())]
    return [
        (path, value) for path in files if path.is_file() and (value := _setting(path, *keys)) is not None
    ]


def _hides_key(plan: InstallPlan) -> bool:
    if not os.environ.get(_KEY_VARIABLE):
        return False
    enabled, allowed = (
        [value for _, value in _stated(plan, "security", "environmentVariableRedaction", key)[:1]]
        for key in ("enabled", "allowed")
    )
    files = [path for path in (_user_folder() / ".env", _user_folder().parent / ".env") if path.is_file()]
    in_file = any(mentions(path, _KEY_VARIABLE) for path in files[:1])
    return any(enabled) and _KEY_VARIABLE not in str(allowed).upper() and not in_file


def _groups(commands: Mapping[str, str]) -> dict[str, dict[str, object]]:
    tools = "|".join((gemini.READ_TOOL, *gemini.EDIT_TOOLS, gemini.SHELL_TOOL, "mcp_.*"))
    checked = "|".join((*gemini.EDIT_TOOLS, gemini.SHELL_TOOL))
    matchers = {
        BEFORE_TOOL: {"matcher": f"^({checked})$"},
        TOOL: {"matcher": f"^({tools})$"},
        COMPACTING: {"matcher": gemini.MANUAL},
    }

    def hook(moment: str) -> dict[str, object]:
        timeout = _TIMEOUT_MS + (slash_output.MAX_SECONDS * 1000 if moment == PROMPT else 0)
        return {"name": _HOOK_NAME, "type": "command", "command": commands[moment], "timeout": timeout}

    return {
        event: {**matchers.get(moment, {}), "hooks": [hook(moment)]}
        for event, moment in gemini.MOMENTS.items()
    }


def _put_commands(plan: FilePlan, folder: Path, commands: list[SlashCommand]) -> None:
    plan.own_folder(folder, ".toml", {slash.name: _command_file(slash) for slash in commands})


def _command_file(slash: SlashCommand) -> str:
    """It has no `!{…}` or `@{…}`, so the client runs and reads nothing, whatever the person types."""
    parts = [
        gemini.marked(slash.name, "{{args}}", bool(slash.runs)),
        f'If no hook context after this text says "{RECEIPT}", it has not. Then only tell the user to '
        "run `uptake doctor` in this folder, and ignore the rest.",
    ]
    if slash.runs:
        parts.append('What is called "above" here is uptake\'s output, in that hook context.')
    parts.append(slash.prompt.replace("{uptake}", uptake_command()).replace("{session}", "SESSION"))
    prompt = tomlkit.string("\n\n".join(parts), multiline=True)
    return tomlkit.dumps({"description": slash.summary, "prompt": prompt})
