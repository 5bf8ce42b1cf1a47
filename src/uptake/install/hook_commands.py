"""The commands by which a client calls uptake."""

from __future__ import annotations

import shlex
import sys
from pathlib import Path

from uptake.agents import adapter
from uptake.agents.event import BEFORE_TOOL
from uptake.core.repo import Repo
from uptake.install.shells import POSIX, SHELLS, Shell
from uptake.project import user_data_folder
from uptake.store import checks, database

MARK = "-m uptake.hooks"  # by which every version knows a hook for ours
# Obeying the mark would load `runpy`, which slows every hook. After these words it is only an argument.
_START = ("-c", "import uptake.hooks.__main__")


def this_python() -> str:
    return Path(sys.executable).as_posix()


def python() -> str:
    """This interpreter, for a shell. `-I` keeps the project's own files and PYTHONPATH out of its imports."""
    return f"{shlex.quote(this_python())} -I"


def uptake_command() -> str:
    return f"{python()} -m uptake"


def hook_words(agent: str, *options: str, interpreter: str = "") -> list[str]:
    return [interpreter or this_python(), "-I", *_START, *MARK.split(), agent, *options]


def hook_command(agent: str, shell: Shell = POSIX, *options: str, interpreter: str = "") -> str:
    return shell.command(hook_words(agent, *options, interpreter=interpreter))


def own_commands(
    agent: str, repo: Repo, shell: Shell, only: bool = False, interpreter: str = ""
) -> dict[str, str]:
    """Moment -> the command of one repository's hook. With `only`, it does nothing in any other."""
    command = hook_command(agent, shell, *(("--only", repo.common) if only else ()), interpreter=interpreter)
    commands = dict.fromkeys(adapter(agent).MOMENTS.values(), command)
    return commands | {BEFORE_TOOL: unless_idle(repo, shell) + command}


def is_only_for(command: str, agent: str, repo: Repo) -> bool:
    """Whichever interpreter it names."""
    return any(f"{MARK} {agent} --only {shell.quote(repo.common)} " in command for shell in SHELLS)


def personal_marker() -> str:
    return Path(user_data_folder(), checks.MARKER).as_posix()


def unless_idle(repo: Repo, shell: Shell) -> str:
    """What precedes the command of the hook before a tool, so that it starts Python only if there are checks.

    A store that is not where it was has been moved with its clone, and may have some.
    """
    store, marker = (Path(repo.private(name)).as_posix() for name in (database.FILE, checks.MARKER))
    return shell.stop_if(store, [marker, personal_marker()])
