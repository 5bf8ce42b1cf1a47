"""Match frustrations against a folder of parked ideas."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from uptake.core.files import read_source
from uptake.project import Project
from uptake.store.signals import FRUSTRATION, Signal
from uptake.wrapup.keywords import telling_words
from uptake.wrapup.routes.destinations import configured, shown

_MOST_FILES = 500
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
    root = folder.resolve()
    files = [
        path.relative_to(root)
        for path in sorted(islice(root.rglob("*"), 10 * _MOST_FILES))
        if path.suffix.lower() in (".md", ".txt")
    ]
    ideas = {
        file: telling_words(f"{file.stem} {read_source(str(root), str(file)) or ''}"[:5000])
        for file in files[:_MOST_FILES]
    }
    found = []
    for signal in frustrations:
        said = telling_words(signal.text)
        best = max(ideas, key=lambda file: len(said.keys() & ideas[file]), default=None)
        enough = max(_SHARED_WORDS, _SHARED_PART * len(said))
        if best and len(shared := said.keys() & ideas[best]) >= enough:
            found.append(Idea(signal, shown(project, folder / best), sorted(said[stem] for stem in shared)))
    return found
