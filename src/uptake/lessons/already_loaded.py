"""Whether the client loads a lesson by itself, from a file that it was written to or came from."""

from __future__ import annotations

import os

from uptake.agents.instructions import loaded_part, loads, read
from uptake.core.clients import CLIENTS, INSTRUCTION_FILES
from uptake.store import followed, lessons, proposals

TYPE_CHECKING = False
if TYPE_CHECKING:
    from uptake.store.database import Store
    from uptake.store.followed import Holding
    from uptake.store.lessons import Lesson
    from uptake.store.proposals import Placement

MEMORY_LINES, MEMORY_BYTES = 200, 25_000  # what Claude Code loads of MEMORY.md


def mark(handle: str) -> str:
    """What follows a lesson's text in a file."""
    return f"<!-- {handle} -->"


def has_mark(path: str, handle: str) -> bool:
    return mark(handle).encode() in read(path)


def is_loaded(store: Store, handle: str, root: str, agent: str, with_files: bool = False) -> bool:
    """The file is read, since the text may have been deleted by hand or be on another branch."""
    if not (client := CLIENTS.get(agent)):  # as of a session that was imported
        return False
    lesson, placed = lessons.find(store, handle), proposals.marked(store, handle)
    if lesson and lesson.source == followed.MEMORY and client.has_memory:
        return True
    if lesson and any(
        agent in each.clients.split() and _still_has(root, each, lesson)
        for each in _nearest(followed.of(store, lesson), root)
    ):
        return True
    if lesson and not placed and lesson.source in (lessons.GIT, lessons.POSTGRES):
        # Its author's wrap-up may have written it to a file that everyone has.
        return any(
            _says(loaded_part(client, root, name), lesson) and loads(client, root, name)
            for name in INSTRUCTION_FILES
        )
    for placement in placed:
        if placement.loaded == proposals.ALWAYS:
            reaches = loads(client, root, placement.path)
        elif placement.loaded == proposals.WITH_FILES:
            reaches = with_files and bool(client.rules_folder)
        else:
            reaches = placement.loaded == proposals.MEMORY and client.has_memory
        if not reaches:
            continue
        if placement.loaded == proposals.ALWAYS:
            data = loaded_part(client, root, placement.path)
        else:
            data = read(os.path.join(root, placement.path))
        if placement.loaded == proposals.MEMORY:
            data = b"\n".join(data[:MEMORY_BYTES].split(b"\n")[:MEMORY_LINES])
        if mark(handle).encode() in data and (
            not lesson or _says(data, lesson) or not is_outdated(store, lesson, placement)
        ):
            return True
    return False


def is_withdrawn(store: Store, lesson: Lesson, root: str) -> bool:
    """Whether a file's rule is in another work tree only, or has gone since the worker last looked."""
    holdings = followed.of(store, lesson) if lesson.source == followed.INSTRUCTIONS else []
    return bool(holdings) and not any(_still_has(root, each, lesson) for each in _nearest(holdings, root))


def stamp(root: str, path: str) -> str:
    """Changes when the file does. Empty if there is none."""
    try:
        info = os.lstat(os.path.join(root, path))
    except OSError:
        return ""
    return f"{info.st_mtime_ns} {info.st_ctime_ns} {info.st_size}"


def _nearest(holdings: list[Holding], root: str) -> list[Holding]:
    """A new work tree has none of its own until the worker has read it."""
    return [each for each in holdings if each.worktree == root] or holdings


def _still_has(root: str, holding: Holding, lesson: Lesson) -> bool:
    if holding.worktree == root and holding.stamp == stamp(root, holding.path):
        return True
    there = _letters(read(os.path.join(root, holding.path)).decode(errors="replace"))
    # Line by line, since a rule may open with the line that introduces its list.
    return all(_letters(line) in there for line in lesson.content.split("\n"))


def is_outdated(store: Store, lesson: Lesson, placement: Placement) -> bool:
    """Whether it was reworded after it was written there, as by a pull."""
    then = [each for each in lessons.revisions(store, lesson) if each.id[:12] <= placement.id[:12]]
    return bool(then) and then[-1].fields["content"] != lesson.content


def _says(data: bytes, lesson: Lesson) -> bool:
    """Whether the text at its mark has the lesson's words, however they are wrapped, escaped or quoted."""
    above, found, below = data.partition(mark(lesson.handle).encode())
    if not found:
        return False
    # 0.1.0 put the mark after an entry's first line.
    rest = below.split(b"\n")[1:]
    end = next((n for n, line in enumerate(rest) if not line.startswith(b" ")), len(rest))
    near = above[-8 * (len(lesson.content) + len(lesson.context or "")) - 200 :]
    said = _letters(b"\n".join([near, *rest[:end]]).decode(errors="replace"))
    return said.endswith((_letters(lesson.content), _letters(f"{lesson.content}\n{lesson.context or ''}")))


def _letters(text: str) -> str:
    for added in ("&lt;!--", "<!-- markdownlint-disable-line -->"):
        text = text.replace(added, "")
    lines = (line.strip() for line in text.splitlines())
    prose = (line for line in lines if not (line.startswith("```") and line[3:].isalnum()))
    return "".join(filter(str.isalnum, "".join(prose)))
