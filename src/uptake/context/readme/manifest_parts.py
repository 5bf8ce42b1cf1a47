"""What the readers of manifests share."""

from __future__ import annotations

import re
from posixpath import dirname
from typing import Any, NamedTuple

from uptake.code.naming import folders_above, join
from uptake.context.readme.facts import Command, EntryPoint, Manifest

FOR_DEVELOPERS = re.compile(r"dev|test|lint|doc(?!ker|x|ument[^a])|typ(?!er)|bench|\bci\b", re.IGNORECASE)


class File(NamedTuple):
    path: str
    text: str
    paths: frozenset[str]  # all of the workspace's
    above: list[Manifest]  # those of the same name in the folders above, nearest first
    warnings: list[str]

    def beside(self, *names: str) -> bool:
        return any(join(dirname(self.path), name) in self.paths for name in names)

    def locked_by(self, locks: dict[str, str]) -> str | None:
        found = (
            locks[name] for up in folders_above(self.path) for name in locks if join(up, name) in self.paths
        )
        return next(found, None)


def commands(tool: str, *pairs: tuple[str, str]) -> list[Command]:
    return [Command(f"{tool} {words}", does) for words, does in pairs]


def installed(scripts: dict[str, Any]) -> list[EntryPoint]:
    return [
        EntryPoint(target, f"The `{name}` command starts here.")
        for name, target in scripts.items()
        if isinstance(target, str)
    ]
