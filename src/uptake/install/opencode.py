"""OpenCode's plugin, which stands for hooks and brings the slash commands.

It goes into the user's folder. In a project's, the client would fetch a `node_modules` beside it.
"""

from __future__ import annotations

import json
import os
import re
from pathlib import Path

from uptake.agents import opencode, opencode_database
from uptake.agents.event import BEFORE_TOOL, TURN_END
from uptake.agents.instructions import read
from uptake.conversation import slash_output
from uptake.core import consent
from uptake.core.clients import CLIENTS
from uptake.core.ids import fingerprint
from uptake.core.repo import Repo
from uptake.install import command_files, user_hook
from uptake.install.hook_commands import hook_words, personal_marker, unless_idle, uptake_command
from uptake.install.plan import FilePlan, InstallPlan, mentions
from uptake.install.shells import POSIX, Shell, system_shell
from uptake.store import checks

NEXT_STEP = "Start OpenCode here, or restart it if it is running. /uptake:quiz asks a question at any time."

_SOURCE = Path(__file__).with_name("opencode_plugin.js")
_SETTINGS = re.compile(r"^const SETTINGS = (\{(?:\}|.*?^\}))", re.MULTILINE | re.DOTALL)


def install(plan: InstallPlan) -> None:
    hooks = dict.fromkeys(opencode.MOMENTS, hook_words(opencode.NAME))
    _put(plan, _file(plan.repo), plan.repo.common, hooks)
    _remove_former(plan)
    _warn_if_npm_fails(plan)
    try:
        opencode_database.transcripts()
    except OSError as error:
        plan.warnings.append(
            f"OpenCode's sessions in {error.filename} cannot be read ({error.strerror}), so no notes are "
            "taken from them. Upgrade uptake: the client may have changed its format."
        )


def uninstall(plan: InstallPlan) -> None:
    plan.contents[_file(plan.repo)] = None
    _remove_former(plan)


def installed_hooks(plan: InstallPlan) -> dict[str, list[str]]:
    """What the plugin does, as a shell would spell it. `doctor` runs it, so it never comes from git."""
    file, guard = _file(plan.repo), unless_idle(plan.repo, hook_shell())
    own = {} if plan.is_tracked(file) else _commands_in(file, guard)
    return own or user_hooks()


def hook_files(plan: InstallPlan) -> list[Path]:
    return [_file(plan.repo), _user_file()]


def install_for_user(plan: FilePlan) -> None:
    # What is said at a session's start shows only once the person has typed.
    user_hook.install(plan, opencode.NAME, hook_shell(), offer_at=TURN_END)
    hooks = {event: _user_hook(moment) for event, moment in opencode.MOMENTS.items()}
    _put(plan, _user_file(), None, hooks)
    _warn_if_npm_fails(plan)


def uninstall_for_user(plan: FilePlan) -> None:
    user_hook.uninstall(plan, opencode.NAME)
    plan.contents[_user_file()] = None


def user_hooks() -> dict[str, list[str]]:
    return _commands_in(_user_file())


def hook_shell() -> Shell:
    """The plugin uses none, so any will do for `doctor`."""
    return system_shell()


def obstacle(plan: InstallPlan) -> str | None:
    is_pure = os.environ.get("OPENCODE_PURE", "").lower() in ("1", "true")
    return "OPENCODE_PURE is set, so it loads no plugin." if is_pure else None


def distrust(plan: InstallPlan) -> str | None:
    return None


def _warn_if_npm_fails(plan: FilePlan) -> None:
    """The client writes a .gitignore when it first starts, and then fetches a package that we do not use."""
    folder = Path(CLIENTS[opencode.NAME].user_folder())
    has_failed = mentions(folder / ".gitignore", "bun.lock") and not (folder / "node_modules").is_dir()
    if has_failed and not mentions(Path.home() / ".npmrc", "fetch-retries=0"):
        plan.warnings.append(
            f"OpenCode has not been able to fetch its own package into {folder}. With any plugin it waits "
            "for that at each start, for over a minute. Let it reach npm once, or put `fetch-retries=0` in "
            "~/.npmrc."
        )


def _user_file() -> Path:
    return Path(CLIENTS[opencode.NAME].user_folder(), "plugins", "uptake.js")


def _file(repo: Repo) -> Path:
    """Each repository has its own, since each may have its own installation of uptake."""
    return _user_file().with_stem(f"uptake-{fingerprint(os.fsencode(repo.common))}")


def _remove_former(plan: InstallPlan) -> None:
    if plan.moved_from:
        plan.contents[_file(plan.moved_from)] = None


def _user_hook(moment: str) -> list[str]:
    if hook_shell() is POSIX:
        return ["sh", consent.script_of(opencode.NAME), moment]
    return hook_words(opencode.NAME, consent.USER_WIDE, *([consent.OFFERS] if moment == TURN_END else []))


def _markers() -> list[str]:
    """The files by which the plugin knows that there are checks, from git's folder."""
    return [Repo(root="", common="").private(checks.MARKER), personal_marker()]


def _put(plan: FilePlan, file: Path, repository: str | None, hooks: dict[str, list[str]]) -> None:
    commands = {
        f"{opencode.SLASH[1:]}{slash.name}": {
            "description": slash.summary,
            "runs": bool(slash.runs),
            "prompt": slash.prompt.replace("{uptake}", uptake_command()),
        }
        for slash in command_files.load()
    }
    settings = {
        "repository": repository,
        "hooks": hooks,
        "markers": _markers(),
        "checked_tools": [opencode.SHELL_TOOL, opencode.PATCH_TOOL, *opencode.EDIT_TOOLS],
        "harmless_tools": opencode.HARMLESS_TOOLS,
        "session_variable": opencode.SESSION_VARIABLE,
        "command_seconds": slash_output.MAX_SECONDS,
        "commands": commands,
    }
    stated = f"const SETTINGS = {json.dumps(settings, indent=2)}"
    plan.contents[file] = _SETTINGS.sub(lambda _: stated, _SOURCE.read_text("utf-8")).encode()
    plan.places.append(("Plugin", plan.shown(file)))
    plan.hide(file)  # the repository may be the home folder


def _commands_in(file: Path, guard: str = "") -> dict[str, list[str]]:
    if not (found := _SETTINGS.search(read(str(file)).decode(errors="replace"))):
        return {}
    try:
        stated = json.loads(found[1])
        guards = {BEFORE_TOOL: guard} if stated["markers"] == _markers() else {}
        return {
            event: [guards.get(opencode.MOMENTS.get(event, ""), "") + hook_shell().command(words)]
            for event, words in stated["hooks"].items()
        }
    except (ValueError, LookupError, TypeError, AttributeError):
        return {}
