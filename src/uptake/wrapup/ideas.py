"""Match frustrations against a folder of parked ideas."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from uptake.core.files import read_source
from uptake.core.paths import may_read
from uptake.project import Project
from uptake.store.signals import FRUSTRATION, Signal
from uptake.wrapup.keywords import telling_words
from uptake.wrapup.routes.destinations import configured, shown

_SHARED_WORDS, _SHARED_PART = 2, 0.3  # of the frustration's telling words


@dataclass(frozen=True)
class Idea:
    signal: Signal
    path: str
    words: list[str]


def parked_ideas(project: Project, signals: Sequence[Signal]) -> list[Idea]:
    frustrations = [signal for signal in signals if signal.kind == FRUSTRATION]
    folder = configured(project, "routes.ideas") if frustrations else None
    if folder is None or not folder.is_dir():
        return []
    root, ignore = folder.resolve(), project.settings["privacy.ignore"]
    notes = (path for path in sorted(root.rglob("*")) if path.suffix.lower() in (".md", ".txt"))
    files = [
        path.relative_to(root)
        for path in notes
        if may_read(project.repo.relative(str(path)) or path.relative_to(root).as_posix(), ignore)
    ]
    ideas = {
        file: telling_words(f"{file.stem} {read_source(str(root), str(file)) or ''}"[:5000]) for file in files
    }
    found = []
    for signal in frustrations:
        said = telling_words(signal.text)
        best = max(ideas, key=lambda file: len(said.keys() & ideas[file]), default=None)
        enough = max(_SHARED_WORDS, _SHARED_PART * len(said))
        if best and len(shared := said.keys() & ideas[best]) >= enough:
            found.append(Idea(signal, shown(project, folder / best), sorted(said[stem] for stem in shared)))
    return found
