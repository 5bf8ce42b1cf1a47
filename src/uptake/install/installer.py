"""One client's side of set-up: a module of this package, named after the client."""

from __future__ import annotations

from importlib import import_module
from typing import Protocol

from uptake.install.plan import InstallPlan


class Installer(Protocol):
    NEXT_STEP: str

    def install(self, plan: InstallPlan) -> None: ...

    def uninstall(self, plan: InstallPlan) -> None: ...

    def installed_hooks(self, plan: InstallPlan) -> dict[str, list[str]]: ...

    def obstacle(self, plan: InstallPlan) -> str | None:
        """What in the client's own settings keeps our hooks from running."""

    def distrust(self, plan: InstallPlan) -> str | None:
        """Why the client skips our hooks without a word, as far as its settings show."""


def installer(agent: str) -> Installer:
    return import_module(f"uptake.install.{agent}")
