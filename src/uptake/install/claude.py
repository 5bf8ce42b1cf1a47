"""Claude Code's hooks and slash commands."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from pathlib import Path

from uptake.agents import claude
from uptake.agents.claude_config import LOCAL_SETTINGS, SHARED_SETTINGS, user_file
from uptake.agents.event import BEFORE_TOOL, TOOL
from uptake.core.files import read_whole
from uptake.install import command_files, plugin_note, shells, user_hook
from uptake.install.command_files import SlashCommand, front_matter, quoted
from uptake.install.hook_commands import own_commands, python, uptake_command
from uptake.install.hook_places import HookPlaces, UserHooks
from uptake.install.hook_settings import HookSettings
from uptake.install.plan import FilePlan, InstallPlan
from uptake.install.shells import Shell

NEXT_STEP = (
    "Start a new Claude Code session here, and work as usual. /uptake:quiz asks a question at any time."
)

_COMMANDS = "commands/uptake"
_TIMEOUT_SECONDS = 15


def install(plan: InstallPlan) -> None:
    by_plugin = plugin_note.read(plan).by_plugin if plan.by_plugin is None else plan.by_plugin
    if by_plugin:
        _leave_to_plugin(plan)
    else:
        _add_files(plan)
    plugin_note.write(plan, by_plugin)


def _leave_to_plugin(plan: InstallPlan) -> None:
    _remove_files(plan)
    for path in plan.kept_in(_commands_folder(plan)):
        _repoint(plan, path)
    plan.places.append(("Hooks, commands", "from the Claude Code plugin"))
    if not _plugin_is_enabled(plan):
        plan.warnings.append(
            "Claude Code's settings do not enable the uptake plugin. Unless you use --plugin-dir, run "
            "`claude plugin marketplace add PATH_TO_UPTAKE` and `claude plugin install uptake@uptake`."
        )


def _plugin_is_enabled(plan: InstallPlan) -> bool:
    for path in _settings_files(plan):
        plugins = HookSettings(path).document.get("enabledPlugins")
        if isinstance(plugins, dict) and (ours := [n for n in plugins if n.startswith("uptake@")]):
            return any(plugins[name] for name in ours)
    return False


def _add_files(plan: InstallPlan) -> None:
    _places(plan).install(_groups_here)
    _add_commands(plan, _commands_folder(plan))


def _add_commands(plan: FilePlan, folder: Path) -> None:
    texts = {slash.name: command_file(slash, uptake_command()) for slash in command_files.load()}
    plan.own_folder(folder, ".md", texts)
    for path in plan.kept_in(folder):
        _repoint(plan, path)
    plan.places.append(("Commands", f"{plan.shown(folder)}/"))


def uninstall(plan: InstallPlan) -> None:
    _remove_files(plan)
    plugin_note.remove(plan)


def _remove_files(plan: InstallPlan) -> None:
    _places(plan).uninstall()
    folder = _commands_folder(plan)
    if folder != user_file(_COMMANDS) or not user_hook.is_installed(claude.NAME):
        plan.own_folder(folder, ".md", {})


def install_for_user(plan: FilePlan) -> None:
    _for_user().install(plan, _groups_here, launch_variable="CLAUDE_PROJECT_DIR")
    _add_commands(plan, user_file(_COMMANDS))


def uninstall_for_user(plan: FilePlan) -> None:
    if _for_user().uninstall(plan):
        plan.own_folder(user_file(_COMMANDS), ".md", {})


def user_hooks() -> dict[str, list[str]]:
    return _for_user().commands()


def hook_shell() -> Shell:
    """On Windows it is Git Bash, and PowerShell only without that."""
    has_bash = os.environ.get("CLAUDE_CODE_GIT_BASH_PATH") or shells.git_bash()
    return shells.POSIX if has_bash else shells.system_shell()


def installed_hooks(plan: InstallPlan) -> dict[str, list[str]]:
    note = plugin_note.read(plan)
    if not note.by_plugin:
        return _places(plan).commands()
    commands = own_commands(claude.NAME, plan.repo, shells.POSIX, interpreter=note.python)  # as `plugin/run`
    return {event: [commands[moment]] for event, moment in claude.MOMENTS.items()}


def hook_files(plan: InstallPlan) -> list[Path]:
    return [*_places(plan).files, Path(plan.repo.private(plugin_note.FILE))]


def obstacle(plan: InstallPlan) -> str | None:
    for path in _settings_files(plan):
        if (disabled := HookSettings(path).document.get("disableAllHooks")) is not None:
            return f"{path} sets disableAllHooks." if disabled else None
    return None


def distrust(plan: InstallPlan) -> str | None:
    return None  # it asks at its start


def _settings_files(plan: InstallPlan) -> tuple[Path, ...]:
    """Strongest first."""
    return Path(plan.repo.root, LOCAL_SETTINGS), Path(plan.repo.root, SHARED_SETTINGS), user_file()


def _places(plan: InstallPlan) -> HookPlaces:
    return HookPlaces(plan, claude.NAME, Path(plan.repo.root, LOCAL_SETTINGS), user_file(), hook_shell())


def _for_user() -> UserHooks:
    return UserHooks(claude.NAME, user_file(), hook_shell())


def _groups_here(commands: Mapping[str, str]) -> dict[str, dict[str, object]]:
    """On Windows, Copilot CLI would run these too, in PowerShell, and refuse each tool when they fail."""
    is_in_git_bash = shells.is_windows() and hook_shell() is shells.POSIX
    return hook_groups(commands, {"powershell": shells.POWERSHELL.nothing} if is_in_git_bash else {})


def hook_groups(
    commands: Mapping[str, str], more: Mapping[str, str] | None = None
) -> dict[str, dict[str, object]]:
    tools = "|".join(
        (claude.READ_TOOL, *claude.EDIT_TOOLS, claude.NOTEBOOK_TOOL, *claude.SHELL_TOOLS, "mcp__.*")
    )
    checked = "|".join((*claude.EDIT_TOOLS, claude.NOTEBOOK_TOOL, *claude.SHELL_TOOLS))
    matchers = {BEFORE_TOOL: {"matcher": checked}, TOOL: {"matcher": tools}}
    return {
        event: {
            **matchers.get(moment, {}),
            "hooks": [
                {"type": "command", "command": commands[moment], "timeout": _TIMEOUT_SECONDS, **(more or {})}
            ],
        }
        for event, moment in claude.MOMENTS.items()
    }


def _commands_folder(plan: InstallPlan) -> Path:
    folder = Path(plan.repo.root, ".claude", "commands", "uptake")
    return user_file(_COMMANDS) if plan.is_tracked(folder) else folder


def _repoint(plan: FilePlan, path: Path) -> None:
    """A command file keeps the person's edits, but must still call an interpreter that exists."""
    if path.is_symlink() or plan.is_tracked(path):
        return
    text = (read_whole(path) or b"").decode(errors="surrogateescape")
    if found := re.search(r"!`([^`\n]+ -I) -m uptake slash ", text):
        # In the front matter the path stands inside a quoted string.
        old, new = (quoted(f"Bash({call}")[:-1] for call in (found[1], python()))
        text = new.join(part.replace(found[1], python()) for part in text.split(old))
        plan.contents[path] = text.encode(errors="surrogateescape")


def command_file(slash: SlashCommand, uptake: str) -> str:
    """`uptake` is how a shell calls the command line."""
    session = "${CLAUDE_SESSION_ID}"
    allowed = [f"slash {slash.name}", *slash.may_run] if slash.runs else slash.may_run
    header = {
        "description": slash.description,
        "argument-hint": slash.hint,
        "allowed-tools": [f"Bash({uptake} {name}:*)" for name in allowed],
        "disable-model-invocation": True,
    }
    call = f"!`{uptake} slash {slash.name} {session}`"
    output = f"<uptake-output>\n{call}\n</uptake-output>\n\n" if slash.runs else ""
    prompt = slash.prompt.replace("{uptake}", uptake).replace("{session}", session)
    return f"{front_matter(header)}{output}{prompt}\n"
