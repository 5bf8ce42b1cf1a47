"""Tell when the agent only repeats what it was given. Counting that would let a lesson confirm itself."""

from __future__ import annotations

import re
from functools import cached_property
from pathlib import Path

from uptake.core.clients import CLIENTS, INSTRUCTION_FILES
from uptake.core.files import read_source
from uptake.lessons.search.matching import match
from uptake.project import Project
from uptake.store.signals import AGENT, Signal

_RUN = 4  # words in a row
_SHARED = 0.5


def _runs(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text.casefold())
    return {tuple(words[start : start + _RUN]) for start in range(max(1, len(words) - _RUN + 1))}


class Echoes:
    def __init__(self, project: Project) -> None:
        self.project = project

    @cached_property
    def _instructions(self) -> set[tuple[str, ...]]:
        root = Path(self.project.root)
        folders = [root / client.rules_folder for client in CLIENTS.values() if client.rules_folder]
        rules = [path.relative_to(root).as_posix() for folder in folders for path in folder.glob("*.md")]
        return _runs("\n".join(read_source(str(root), name) or "" for name in (*INSTRUCTION_FILES, *rules)))

    def holds(self, signal: Signal) -> bool:
        if signal.source != AGENT:
            return False
        said = _runs(signal.quote)
        given = [_runs(found.lesson.content) for found in match(self.project.stores, signal.quote)]
        return any(len(said & runs) >= _SHARED * min(len(said), len(runs)) for runs in given) or (
            len(said & self._instructions) >= _SHARED * len(said)
        )
