"""Find this repository's past sessions, by the folder that each transcript records."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from uptake.agents.protocols import Reader
from uptake.core.clients import CLIENTS
from uptake.core.git_refs import other_worktrees
from uptake.core.plain_text import storable
from uptake.core.provider import current_provider
from uptake.core.repo import Repo, find_repo
from uptake.project import Project
from uptake.store import sessions
from uptake.store.past_sessions import PastSession
from uptake.wrapup.signals import sources
from uptake.wrapup.signals.transcripts import ODD_ROW, READERS, opening_rows

# Our own calls run in a temporary folder, and TMPDIR may be inside the repository.
_OUR_OWN_CALL = re.compile(r"[\\/]uptake-[0-9a-f]{16}-")


def find(project: Project, since: float = 0) -> list[PastSession]:
    """Newest first, and without those that the hooks saw. Only the first rows of each file are read."""
    repo, provider = project.repo, current_provider()
    roots = [repo.root, *other_worktrees(repo.root)]
    found: dict[str, PastSession] = {}
    for agent, path in _transcripts():
        if (written := sources.written_at(path)) is None or written < since:
            continue
        try:
            id, folder = _origin(READERS[agent], Path(path), roots)
            if not (id and folder and (worktree := _worktree_of(folder, repo))):
                continue
            if sessions.find(project.store, id := storable(id)[:200]):
                continue
            size = sources.size(path)
        except OSError:  # it cannot be told whose it is
            continue
        # A client may leave a shorter copy behind when a session moves to another folder.
        if id not in found or found[id].size < size:
            found[id] = PastSession(
                id=id,
                agent=agent,
                seen_at=written,
                worktree=worktree,
                provider=provider,
                transcript=os.path.realpath(path),
                size=size,
            )
    return sorted(found.values(), key=lambda session: -session.seen_at)


def _transcripts() -> Iterator[tuple[str, str]]:
    for agent, reader in READERS.items():
        for pattern in reader.KEPT_IN:
            yield from ((agent, str(path)) for path in Path(CLIENTS[agent].user_folder()).glob(pattern))
    for agent, database in sources.DATABASES.items():
        with suppress(OSError):
            yield from ((agent, path) for path in database.transcripts())


def _origin(reader: Reader, path: Path, roots: Sequence[str]) -> tuple[str | None, str | None]:
    """The session, and the folder that it started in."""
    for row in opening_rows(str(path)):
        with suppress(*ODD_ROW):
            if (session := reader.session_of(row)) and (folder := reader.folder_of(row, path, roots)):
                return session, folder
    return None, None


def _worktree_of(folder: object, repo: Repo) -> str | None:
    """None for a folder of any other repository, even one that lies inside this one."""
    if not isinstance(folder, str) or not os.path.isabs(folder) or _OUR_OWN_CALL.search(folder):
        return None
    with suppress(OSError):
        if (there := find_repo(folder)) and there.common == repo.common:
            return there.root
    return None
