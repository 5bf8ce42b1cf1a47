"""The hook for every repository of the user's: a script that starts Python only where it has work."""

from __future__ import annotations

import os
import re
import shlex
from pathlib import Path

from uptake.agents import adapter
from uptake.core import consent
from uptake.core.consent import OFFERS, USER_WIDE
from uptake.core.files import read_whole
from uptake.install.hook_commands import MARK, hook_command, personal_marker, this_python
from uptake.install.plan import FilePlan
from uptake.install.shells import POSIX, Shell

SCRIPT = consent.SCRIPT


def install(
    plan: FilePlan, agent: str, shell: Shell, offer_at: str, launch_variable: str = ""
) -> dict[str, str]:
    """Moment -> the command for it.

    `offer_at` is the first moment at which the person reads a hook's message: a session's start, if that
    shows before they type, or else the end of a turn. `launch_variable` names the folder in which the session
    began, for a client that runs hooks elsewhere after a `cd`.
    """
    script = Path(consent.script_of(agent))
    facts = {
        "python": this_python(),
        "agent": agent,
        "offer_at": offer_at,
        "personal": personal_marker(),
    }
    lines = [f"{name}={shlex.quote(value)}" for name, value in facts.items()]
    lines.append(f"launched=${launch_variable}" if launch_variable else "launched=")
    template = Path(__file__).with_suffix(".sh").read_text("utf-8")
    plan.contents[script] = os.fsencode(template.replace("# {facts}", "\n".join(lines)))

    def command(moment: str) -> str:
        if shell is POSIX:
            return shell.command(["sh", script.as_posix(), moment])
        # PowerShell takes many times as long to start as Python does, so a script would save little.
        return hook_command(agent, shell, USER_WIDE, *([OFFERS] if moment == offer_at else []))

    return {moment: command(moment) for moment in adapter(agent).MOMENTS.values()}


def uninstall(plan: FilePlan, agent: str) -> None:
    plan.contents[Path(consent.script_of(agent))] = None


def is_installed(agent: str) -> bool:
    return consent.is_installed(agent)


def python_of(agent: str) -> str | None:
    """The interpreter that its script names. None if there is no script."""
    script = os.fsdecode(read_whole(Path(consent.script_of(agent))) or b"")
    found = re.search(r"^python=(.*)", script, re.MULTILINE)
    return POSIX.unquote(found[1]) if found else None


def is_its_command(command: str) -> bool:
    return bool(re.search(rf"/{re.escape(SCRIPT)}'? |{re.escape(MARK)} \w+ {USER_WIDE} ", command))
