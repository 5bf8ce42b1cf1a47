"""One client's side of set-up: a module of this package, named after the client."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from typing import Protocol

from uptake.install.plan import FilePlan, InstallPlan
from uptake.install.shells import Shell


class Installer(Protocol):
    NEXT_STEP: str

    def install(self, plan: InstallPlan) -> None: ...

    def uninstall(self, plan: InstallPlan) -> None: ...

    def installed_hooks(self, plan: InstallPlan) -> dict[str, list[str]]:
        """Event -> our commands that serve this repository: its own, or else those for the user."""

    def hook_files(self, plan: InstallPlan) -> list[Path]:
        """Those that `installed_hooks` reads."""

    def install_for_user(self, plan: FilePlan) -> None:
        """Hooks and commands for every repository. `install` is then no longer called."""

    def uninstall_for_user(self, plan: FilePlan) -> None: ...

    def user_hooks(self) -> dict[str, list[str]]:
        """Event -> the commands that `install_for_user` wrote."""

    def hook_shell(self) -> Shell:
        """The one in which the client runs a hook's command on this machine."""

    def obstacle(self, plan: InstallPlan) -> str | None:
        """What in the client's own settings keeps our hooks from running."""

    def distrust(self, plan: InstallPlan) -> str | None:
        """Why the client skips our hooks without a word, as far as its settings show."""


def installer(agent: str) -> Installer:
    return import_module(f"uptake.install.{agent}")
