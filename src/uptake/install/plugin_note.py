"""What the Claude Code plugin needs to know of this machine. `plugin/run` reads it.

The first line says whose hooks serve the repository, so that only one set does. The second names Python, and
the third the file that is there when personal lessons have checks.
"""

from __future__ import annotations

import os
import sys
from dataclasses import dataclass
from pathlib import Path

from uptake.core.files import read_whole
from uptake.install.hook_commands import personal_marker
from uptake.install.plan import InstallPlan

FILE = "claude-plugin"
_PLUGIN, _SETTINGS = "plugin", "settings"


@dataclass(frozen=True)
class PluginNote:
    by_plugin: bool
    python: str


def read(plan: InstallPlan) -> PluginNote:
    hooks, _, python = os.fsdecode(read_whole(_path(plan)) or b"").partition("\n")
    return PluginNote(hooks == _PLUGIN, python.partition("\n")[0])


def write(plan: InstallPlan, by_plugin: bool) -> None:
    text = f"{_PLUGIN if by_plugin else _SETTINGS}\n{Path(sys.executable).as_posix()}\n{personal_marker()}\n"
    plan.contents[_path(plan)] = os.fsencode(text)


def remove(plan: InstallPlan) -> None:
    plan.contents[_path(plan)] = None


def _path(plan: InstallPlan) -> Path:
    return Path(plan.repo.private(FILE))
