"""Note what a tool may have changed. Only checksums are kept, so no code or command is stored."""

from __future__ import annotations

import os
import zlib

from uptake.core.notebooks import is_notebook, source_line
from uptake.core.plain_text import storable
from uptake.core.repo import find_repo
from uptake.store.change_log import Touch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from uptake.agents.event import Event
    from uptake.core.repo import Repo

_COMMAND_END = 50_000  # characters; what lies between the two ends is a file's text, and names no file
_READERS = frozenset(
    "cat cd diff echo file grep head ls printf pwd rg sleep stat tail tree true wc which".split()
)
# Other git commands only read, or bring in work that someone else did. A commit can run a formatter.
_GIT_WRITERS = frozenset(("am", "apply", "commit", "mv", "rm"))
_HARMLESS_REDIRECTIONS = ("2>&1", ">/dev/null", "> /dev/null")
_SEPARATORS = str.maketrans(dict.fromkeys(";&|(`", "\n"))
_WORD_BREAKS = str.maketrans(dict.fromkeys("'\"`/\\=<>|;&(),:", " "))


def line_mark(line: str) -> int:
    return zlib.crc32("".join(line.split()).encode(errors="replace"))


def word_marks(text: str) -> set[int]:
    return {line_mark(word) for word in text.translate(_WORD_BREAKS).split()}


def touches_of(event: Event, repo: Repo, now: float) -> list[Touch]:
    started, found = now - event.seconds, []
    for path, lines in (event.edits or {}).items():
        # A subagent may work in another worktree of the same repository.
        holder = _work_tree_with(os.path.realpath(path), repo)
        if holder and (relative := holder.relative(path)):
            if lines and is_notebook(path):  # most tools edit its JSON
                lines = [*lines, *map(source_line, lines)]
            marks = None if lines is None else sorted(set(map(line_mark, lines)))
            found.append(
                Touch(worktree=holder.root, started=started, at=now, path=storable(relative), marks=marks)
            )
    if event.command is not None and may_write(event.command):
        marks = sorted(
            word_marks(event.command[:_COMMAND_END])
            | word_marks(event.command[_COMMAND_END:][-_COMMAND_END:])
        )
        found.append(Touch(worktree=repo.root, started=started, at=now, path=None, marks=marks))
    return found


def _work_tree_with(path: str, repo: Repo) -> Repo | None:
    """One of this repository's, with the file in it or in one of its submodules."""
    holder = find_repo(os.path.dirname(path))
    while holder and holder.common != repo.common:
        above = os.path.dirname(holder.root)
        holder = find_repo(above) if above != holder.root else None
    return holder


def may_write(command: str) -> bool:
    """False only for a command that surely writes no code of its own."""
    for harmless in _HARMLESS_REDIRECTIONS:
        command = command.replace(harmless, " ")
    steps = [words for step in command.translate(_SEPARATORS).splitlines() if (words := step.split())]
    if ">" in command or not steps:
        return True
    return any(
        not _GIT_WRITERS.isdisjoint(words) if words[0] == "git" else words[0] not in _READERS
        for words in steps
    )
